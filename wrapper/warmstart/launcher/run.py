"""Runs a launch. Whatever fails before the CLI starts, it starts anyway. A begun session is never run twice."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.errors import UsageError, describe
from warmstart.launcher import files, journal, prepared
from warmstart.launcher.program import NOT_FOUND, become, find
from warmstart.launcher.request import Request, is_bypassed
from warmstart.launcher.start import Start
from warmstart.launcher.terminal import signals, tty
from warmstart.messages import inert, say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from warmstart.home import Home
    from warmstart.launcher.spec import Invocation
    from warmstart.launcher.terminal.direct import Direct
    from warmstart.launcher.terminal.relay import Relay

BAD_USAGE = 2


def main(home: Home, words: list[str]) -> None:
    """For shims/cli.sh: the CLI's name, its real path, a mode or nothing, and the user's arguments."""
    launch(home, Request(words[0], words[1], words[2], words[3:]))


def launch(home: Home, request: Request) -> NoReturn:
    signals.reset_handlers()  # Ctrl-C ends us now as it would end the CLI, without a traceback.
    request.real = request.real or find(request.cli)
    if not request.real:
        hint = adapters.load(request.cli).install_hint
        _refuse(home, f"{request.cli} is not installed, or not on PATH\n  Install it:  {hint}", NOT_FOUND)
    started = None
    try:
        if not is_bypassed():
            started = _start(home, request)
    except UsageError as error:
        _refuse(home, str(error), BAD_USAGE)
    except Exception as error:
        say(f"{describe(error)}; starting without a handoff.")
        if not isinstance(error, prepared.UnplannedError):
            home.log_error("preparing a launch", error)
    if started:
        _stay_until_the_end(home, request, *started)
    become(request.real, request.args, {})


def _start(home: Home, request: Request) -> tuple[Start, int, Relay | Direct] | None:
    """Also returns the journal's lock and the running CLI. None for what passes through."""
    invocation = request.invocation(home)
    if _passes_through(request, invocation):
        return None
    order = request.order(home, invocation)
    plan = prepared.plan_for(home, order)
    if plan["passes_through"]:
        for warning in plan["warnings"]:
            say(warning)
        return None
    start = Start(home, request, plan)
    try:
        lock = start.record()
    except OSError as error:
        if not plan["header"]["version"]:
            raise
        from warmstart.running.unrecorded import run_unrecorded

        run_unrecorded(home, request, order, error)
    _say_notices(home, plan["project_folder"])
    for warning in start.warnings:
        say(home.as_installed(warning))
    if start.line and not plan["is_quiet"]:
        say(start.line)

    def become_cli() -> NoReturn:
        become(request.real, start.command.args, {**start.command.env, journal.VARIABLE: start.journal}, request.args)

    if invocation.kind == "session" and tty.can_relay():
        from warmstart.launcher.terminal.relay import Relay

        return start, lock, Relay(become_cli)
    from warmstart.launcher.terminal.direct import Direct

    return start, lock, Direct(become_cli)


def _passes_through(request: Request, invocation: Invocation) -> bool:
    if invocation.kind == "other":
        return True
    if not request.is_bare:
        return False
    return invocation.kind == "scripted" or not tty.can_relay() or bool(journal.enclosing())


def _stay_until_the_end(home: Home, request: Request, start: Start, lock: int, runner: Relay | Direct) -> NoReturn:
    companion = None
    try:
        from warmstart.launcher.companion import Companion

        companion = Companion(home, request, start, lock, runner)
    except Exception as error:  # The next launch catches up.
        home.log_error("watching a session", error)
    status = runner.wait(companion.on_activity if companion else lambda: None)
    is_refused = False
    try:
        output = runner.opening_output if os.WEXITSTATUS(status) else None
        if output or request.just_refused:
            from warmstart.running import refusal

            is_refused = refusal.judge(home, request, start, output)
        if companion:
            companion.finish()
        _say_notices(home, start.plan["project_folder"])
    except Exception as error:
        home.log_error("saving the handoff", error)
    if is_refused:
        os.close(lock)
        launch(home, request)
    signals.end_like(status)


def _say_notices(home: Home, project_folder: str) -> None:
    if files.stems(f"{project_folder}/notices"):
        from warmstart.store import notices

        for line in notices.take(project_folder):
            say(home.as_installed(line))


def _refuse(home: Home, message: str, status: int) -> NoReturn:
    os.write(2, f"warmstart: {inert(home.as_installed(message))}\n".encode())
    os._exit(status)
