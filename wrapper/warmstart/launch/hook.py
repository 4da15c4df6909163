"""Answers a CLI's hook: binds a session that starts and gives it what it lacks, and opens the history to the agent."""

from __future__ import annotations

import os
import sys

from warmstart import adapters
from warmstart.store import launches
from warmstart.system import quick_json
from warmstart.system.errorlog import log_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.home import Home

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
        call = adapter.read_hook(payload)
        # A CLI that a tool call starts inherits our hook. Ours is the one that reported first.
        if launch.values("process")[:1] not in ([], [call.process]):
            return
        is_first = not launch.values("process")
        launch.note(transcript=call.transcript, process=call.process)
        text, notice = "", launch.header.get("notice") if is_first else ""
        if call.cause != "other":
            from warmstart.launch.reminders import reminder

            text = reminder(home, launch, call, is_first)
        if text or notice:
            os.write(1, (adapter.answer_hook(text) if text else adapter.announce(f"warmstart: {notice}")).encode())
    except BrokenPipeError:
        pass  # The CLI ended before it had our answer.
    except Exception as error:
        log_error(home, "answering a hook", error)
