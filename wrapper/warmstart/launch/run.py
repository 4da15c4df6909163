"""Runs a launch. Whatever fails before the CLI starts, it starts anyway; once it has, it is never started again."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.adapters.program import Program, find
from warmstart.capture.catch_up import catch_up, is_behind
from warmstart.errors import UsageError, describe
from warmstart.launch import nesting
from warmstart.launch.background import BackgroundJob
from warmstart.launch.lines import start_line
from warmstart.launch.plan import Plan
from warmstart.launch.request import Request
from warmstart.messages import inert, say
from warmstart.store import launches, notices
from warmstart.store.project import Project
from warmstart.system.errorlog import log_error
from warmstart.system.lock import BusyError
from warmstart.terminal import signals, tty
from warmstart.terminal.direct import Direct
from warmstart.terminal.process_name import ProcessName
from warmstart.terminal.relay import Relay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from warmstart.adapters.contract import CommandLine, Invocation
    from warmstart.home import Home
    from warmstart.store.launches import Launch

CATCH_UP_PATIENCE = 2.0
BEHIND = "another session is still being saved, so the handoff may be behind."
NOT_FOUND, NOT_RUNNABLE, BAD_USAGE = 127, 126, 2
# shims/cli.sh breaks loops between shims by this variable.
LAST_SHIM_PID = "WARMSTART_SHIM_PID"


def main(home: Home, words: list[str]) -> None:
    """For shims/cli.sh: the CLI's name, its real path, a mode or nothing, and the user's arguments."""
    launch(home, Request(words[0], words[1], words[2], words[3:]))


def launch(home: Home, request: Request) -> NoReturn:
    signals.reset_handlers()  # Ctrl-C ends us now as it would end the CLI, without a traceback.
    try:
        started = None if is_bypassed() else _start(home, request)
    except UsageError as error:
        _refuse(home, str(error), BAD_USAGE)
    except Exception as error:
        log_error(home, "preparing a launch", error)
        say(f"{describe(error)}; starting without a handoff.")
        started = None
    if started:
        _accompany(*started)
    _become(_program(home, request).path, request.args, {})


def is_bypassed() -> bool:
    return os.environ.get("WARMSTART", "").lower() in ("off", "0", "false", "no")


def open_project(home: Home, directory: str = "") -> Project:
    """The project, with what earlier and running sessions have left, as far as it can be had in time."""
    project = nesting.ensure_in_reach(Project(home, directory or None))
    if project.settings.enabled and is_behind(project):
        job = BackgroundJob(home, "catching up", lambda report: _catch_up_unless_busy(project, report))
        if (problem := job.result(CATCH_UP_PATIENCE + 0.2)) != "":
            say(home.as_installed(problem or BEHIND))
    return project


def _catch_up_unless_busy(project: Project, report: Callable[[str], object]) -> None:
    try:
        catch_up(project, CATCH_UP_PATIENCE)
    except BusyError:
        report(BEHIND)


def _start(home: Home, request: Request) -> tuple[Plan, Launch, Relay | Direct] | None:
    """None for what passes through."""
    invocation = _classify(home, request) if request.cli else None
    if invocation and _passes_through(home, request, invocation):
        return None
    project = open_project(home, invocation.directory if invocation else "")
    if not project.settings.enabled:
        if not request.is_bare:
            say(f"turned off for {project.checkout.directory}; starting without a handoff.")
        return None
    project.create()
    plan = _plan(project, request, invocation)
    request.cli = plan.adapter.name
    invocation = invocation or _classify(home, request)
    if _passes_through(home, request, invocation):
        return None
    command = plan.command_line(_program(home, request), invocation)
    is_silent = project.settings.quiet or not command.is_briefed
    notice = "" if is_silent else inert(home.as_installed(start_line(plan, invocation)))
    record = plan.record(invocation, command, notice)
    for line in filter(None, [*notices.take(plan.project.folder), *plan.warnings, notice]):
        say(home.as_installed(line))
    runner = Relay if invocation.kind == "session" and tty.can_relay() else Direct
    return plan, record, runner(lambda: _become_session(request, command, record))


def _plan(project: Project, request: Request, invocation: Invocation | None) -> Plan:
    plan = Plan(project, request, invocation)
    if plan.workstream and plan.workstream.done:
        from warmstart.capture.amend import set_done

        set_done(project, plan.workstream, False)
    elif (
        not (plan.workstream or project.checkout.common_dir)
        and request.new is None
        and os.path.isdir(below := project.last_work_below)
        and not launches.enclosing()
    ):
        # Whoever starts in the folder above their repositories expects to go on where they were.
        inner = open_project(project.home, below)
        if inner.settings.enabled and (continued := Plan(inner, request)).workstream:
            return continued
    return plan


def _classify(home: Home, request: Request) -> Invocation:
    return adapters.load(request.cli).classify(request.args, _program(home, request))


def _passes_through(home: Home, request: Request, invocation: Invocation) -> bool:
    if invocation.kind == "other" or not request.is_bare:
        return invocation.kind == "other"
    return invocation.kind == "scripted" or not tty.can_relay() or nesting.is_inside_a_session(home)


def _program(home: Home, request: Request) -> Program:
    cli = request.cli or adapters.DEFAULT
    request.real = request.real or find(cli)
    if not request.real:
        _refuse(
            home, f"{cli} is not installed, or not on PATH\n  Install it:  {adapters.load(cli).install_hint}", NOT_FOUND
        )
    return Program(cli, request.real, home.cache)


def _refuse(home: Home, message: str, status: int) -> NoReturn:
    os.write(2, f"warmstart: {inert(home.as_installed(message))}\n".encode())
    os._exit(status)


def _accompany(plan: Plan, record: Launch, runner: Relay | Direct) -> NoReturn:
    home, watcher, switch = plan.project.home, None, None
    try:
        from warmstart.launch.watcher import Watcher

        watcher = Watcher(plan, record, runner.pid, isinstance(runner, Relay))
        if watcher.offers and isinstance(runner, Relay):
            from warmstart.launch.switching import Switch

            switch = Switch(plan.project, runner, watcher.offers)
    except Exception as error:  # The next launch catches up.
        log_error(home, "watching a session", error)
    name = ProcessName(plan.adapter.name)

    def on_activity() -> None:
        name.take()
        if watcher:
            watcher.nudge()

    status = runner.wait(on_activity)
    try:
        line = watcher.finish() if watcher else ""
        if switch and switch.accepted:
            say(switch.accepted["line"])
            switch.carry_out()
        for said in filter(None, [line, *notices.take(plan.project.folder)]):
            say(home.as_installed(said))
    except Exception as error:
        log_error(home, "saving the handoff", error)
    signals.end_like(status)


def _become_session(request: Request, command: CommandLine, record: Launch) -> NoReturn:
    _become(request.real, command.args, {**command.env, launches.VARIABLE: record.path}, request.args)


def _become(real: str, args: list[str], extra: dict[str, str], plain_args: list[str] | None = None) -> NoReturn:
    """`plain_args` are for when the system refuses ours as too long."""
    signals.undo_python_defaults()
    env = {**os.environ, **extra}
    if LAST_SHIM_PID in env:
        env[LAST_SHIM_PID] = str(os.getpid())
    try:
        os.execve(real, [real, *args], env)
    except OSError as error:
        import errno

        if error.errno == errno.E2BIG and plain_args is not None:
            say("the arguments are too long to add a briefing; starting without a handoff.")
            _become(real, plain_args, extra)
        if error.errno == errno.ENOEXEC:  # A script without "#!", which a shell would run itself.
            _become("/bin/sh", [real, *args], extra)
        os.write(2, os.fsencode(f"{real}: {error.strerror}\n"))
        os._exit(NOT_FOUND if error.errno == errno.ENOENT else NOT_RUNNABLE)
