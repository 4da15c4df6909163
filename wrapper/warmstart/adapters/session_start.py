"""The JSON of a SessionStart hook, which several CLIs share."""

from __future__ import annotations

from warmstart.adapters.contract import HookCall
from warmstart.system.quick_json import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CAUSES = {"resume": "resume", "fork": "resume", "compact": "compact", "clear": "clear"}


def read(payload: dict[str, Any], process: str) -> HookCall:
    cause = CAUSES.get(payload.get("source", ""), "other")
    return HookCall(str(payload["transcript_path"] or ""), str(payload["session_id"]), cause, process)


def answer(text: str, notice: str) -> str:
    output: dict[str, object] = {}
    if text:
        output["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": text}
    if notice:
        output["systemMessage"] = notice
    return dumps(output).decode()
