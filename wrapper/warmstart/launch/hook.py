"""Answers a CLI's hook: binds a session that starts and gives it what it lacks, and opens the history to the agent."""

from __future__ import annotations

import os
import sys

from warmstart import adapters
from warmstart.store import hook_history, launches
from warmstart.system import quick_json
from warmstart.system.errorlog import log_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import Adapter, HookCall
    from warmstart.home import Home
    from warmstart.store.launches import Launch

HISTORY_IS_READ_ONLY = "This is warmstart's history of the project. It is for reading only."


def main(home: Home, words: list[str]) -> None:
    try:
        launch = launches.enclosing()
        if not launch or launch.header["cli"] != words[0]:
            return
        adapter = adapters.load(words[0])
        payload = quick_json.loads(sys.stdin.buffer.read())
        if access := adapter.read_access(payload):
            from warmstart.store import history

            # Of any other path we say nothing, so the CLI asks the user as it would without us.
            if access.paths and all(history.holds(launch.project_folder, path) for path in access.paths):
                os.write(1, adapter.answer_access(not access.writes, HISTORY_IS_READ_ONLY).encode())
            return
        _start_session(home, launch, adapter, adapter.read_hook(payload))
    except BrokenPipeError:
        pass  # The CLI ended before it had our answer.
    except Exception as error:
        log_error(home, "answering a hook", error)


def _start_session(home: Home, launch: Launch, adapter: Adapter, call: HookCall) -> None:
    # A CLI that a tool call starts inherits our hook. Ours is the one that reported first.
    if launch.values("process")[:1] not in ([], [call.process]):
        return
    is_first = not launch.values("process")
    launch.note(transcript=call.transcript, process=call.process)
    by_hook = launch.header.get("by_hook")
    texts = []
    if by_hook and call.cause != "resume":  # A resumed conversation still has the briefing that it began with.
        with open(launches.pointed_briefing_path(launch.project_folder, launch.id), "rb") as file:
            texts.append(file.read().decode(errors="replace"))
    if call.cause != "other":
        from warmstart.launch.reminders import reminder

        texts.append(reminder(home, launch, call, is_first))
    text = "\n".join(filter(None, texts))
    notice = launch.header.get("notice") if is_first else ""
    if text or notice:
        with open(1, "wb", closefd=False) as output:
            output.write(adapter.answer_hook(text, f"warmstart: {notice}" if notice else "").encode())
    if by_hook:
        launch.note(hook_answered=True)
        hook_history.note_run(home, adapter)
