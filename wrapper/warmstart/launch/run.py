"""Runs a launch. Whatever fails before the CLI starts, it starts anyway; once it has, it is never started again."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.adapters.program import Program, find
from warmstart.capture.catch_up import remove_files
from warmstart.errors import UsageError, WarmstartError, describe
from warmstart.launch import nesting
from warmstart.launch.lines import start_line
from warmstart.launch.opening import open_project
from warmstart.launch.plan import Plan, plan_for
from warmstart.launch.request import Request
from warmstart.messages import inert, say
from warmstart.store import launches, notices
from warmstart.store.project import Project
from warmstart.system.errorlog import log_error
from warmstart.terminal import signals, tty
from warmstart.terminal.direct import Direct
from warmstart.terminal.process_name import ProcessName
from warmstart.terminal.relay import Relay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from warmstart.adapters.contract import CommandLine, Invocation
    from warmstart.home import Home
    from warmstart.store.launches import Launch
    from warmstart.store.workstream import Workstream

UNRECORDED = "{}; this session has its handoff, but will not be saved. To bring it in later:  agent import"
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
    try:
        project.create()
    except OSError:
        if not project.prepared.latest:
            raise
    plan = plan_for(project, request, invocation)
    if plan.workstream and plan.workstream.done:
        _reopen(plan.project, plan.workstream)
    request.cli = plan.adapter.name
    invocation = invocation or _classify(home, request)
    if _passes_through(home, request, invocation):
        return None
    command = plan.command_line(_program(home, request), invocation)
    is_silent = project.settings.quiet or not command.is_briefed
    notice = "" if is_silent else inert(home.as_installed(start_line(plan, invocation)))
    try:
        record = plan.record(invocation, command, notice)
    except OSError as error:
        if not plan.handoff:
            raise
        _run_unrecorded(plan, invocation, error)
    for line in filter(None, [*notices.take(plan.project.folder), *plan.warnings, notice]):
        say(home.as_installed(line))
    runner = Relay if invocation.kind == "session" and tty.can_relay() else Direct
    return plan, record, runner(lambda: _become_session(request, command, record))


def _run_unrecorded(plan: Plan, invocation: Invocation, problem: OSError) -> NoReturn:
    """The store is read-only or its disk is full, so the briefing goes in a temporary folder."""
    import shutil
    import tempfile

    home, request = plan.project.home, plan.request
    plan.files_folder = tempfile.mkdtemp(prefix="warmstart-")
    try:
        command = plan.command_line(_program(home, request), invocation)
        plan.write_files()
        say(home.as_installed(UNRECORDED.format(describe(problem))))
        runner = Direct(lambda: _become(request.real, command.args, command.env, request.args))
        status = runner.wait(lambda: None)
    finally:
        remove_files(list(plan.files))
        shutil.rmtree(plan.files_folder, ignore_errors=True)
    signals.end_like(status)


def _reopen(project: Project, workstream: Workstream) -> None:
    from warmstart.capture.amend import set_done

    try:
        set_done(project, workstream, False)
    except (OSError, WarmstartError):
        pass  # The session's capture opens it too.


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
