"""Answers a CLI's hook: binds a conversation that starts and briefs it, and opens the history to the agent."""

import contextlib
import shutil
from collections.abc import Callable
from typing import Any

from warmstart import adapters
from warmstart.adapters.hooks import FileAccess, Hook, HookCall, hook_of
from warmstart.home import Home
from warmstart.running.session_start import begin_session, layers_now
from warmstart.store import history, hook_history, launches
from warmstart.store.launches import Launch

HISTORY_IS_READ_ONLY = "This is warmstart's history of the project. It is for reading only."


def answer(
    home: Home, words: list[str], payload: dict[str, Any], deadline: float, write: Callable[[str], object]
) -> None:
    """`words` are the CLI's name, and then "layers" for the hook that gives the user's own files."""
    launch = launches.enclosing()
    if not launch or launch.header.cli != words[0]:
        return
    hook = hook_of(words[0])
    if access := hook.read_access(payload):
        write(_answer_access(home, launch, hook, access))
        return
    if not (call := hook.read(payload)):
        return
    # A CLI that a tool call starts inherits our hook. Ours is the one that reported first.
    if launch.values("process")[:1] not in ([], [call.process]):
        return
    if words[1:] == ["layers"]:
        write(_answer_layers(home, launch, hook, call))
        return
    write(_answer_start(home, launch, hook, call, deadline))
    launch.note(hook_answered=True)
    with contextlib.suppress(OSError):
        hook_history.note_run(home, adapters.load(words[0]))


def _answer_access(home: Home, launch: Launch, hook: Hook, access: FileAccess) -> str:
    """Of any other path we say nothing, so the CLI asks the user as it would without us."""
    # Another program can have the name `agent`.
    if access.lookup_by and shutil.which(access.lookup_by) == f"{home.bin}/{access.lookup_by}":
        return hook.answer_access(True, HISTORY_IS_READ_ONLY)
    if access.paths and all(history.holds(launch.project_folder, path) for path in access.paths):
        return hook.answer_access(not access.writes, HISTORY_IS_READ_ONLY)
    return ""


def _answer_layers(home: Home, launch: Launch, hook: Hook, call: HookCall) -> str:
    if call.cause == "resume":  # The conversation still has those that it began with.
        return ""
    text = layers_now(home, launch, call)
    return hook.answer(text, "") if text else ""


def _answer_start(home: Home, launch: Launch, hook: Hook, call: HookCall, deadline: float) -> str:
    is_first = not launch.values("process")
    launch.note(transcript=call.transcript, process=call.process)
    text, notice = begin_session(home, launch, call, is_first, deadline)
    return hook.answer(text, f"warmstart: {notice}" if notice else "") if text or notice else ""
