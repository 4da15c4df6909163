"""A CLI's hook. The default speaks the JSON of a SessionStart hook, which several CLIs share."""

import json
from typing import Any, Literal

from msgspec import Struct

from warmstart import adapters

Cause = Literal["start", "clear", "resume", "compact"]
_CAUSES: dict[str, Cause] = {"resume": "resume", "fork": "resume", "compact": "compact", "clear": "clear"}


class HookCall(Struct, frozen=True):
    """A CLI's report that a conversation begins, or begins again."""

    transcript: str
    session: str
    cause: Cause
    directory: str
    process: str
    """Tells the CLI that we started from one that its agent started."""


class FileAccess(Struct, frozen=True):
    """A CLI's report that the agent is about to read or write files or folders."""

    paths: list[str]
    """Empty if they are unknown."""
    writes: bool
    lookup_by: str = ""
    """The program, if it is a command that only searches, shows or lists our store."""


class Hook:
    """A CLI that needs more has a `hook.py`, with a subclass named `OwnHook`."""

    def files(self, folder: str, script: str) -> dict[str, str]:
        """What setup writes, by path. `script` runs our side of the hook."""
        return {f"{folder}/hook.sh": script}

    def read(self, payload: dict[str, Any]) -> HookCall | None:
        """None if no conversation begins with this call."""
        return HookCall(
            transcript=str(payload["transcript_path"] or ""),
            session=str(payload["session_id"]),
            cause=_CAUSES.get(payload.get("source", ""), "start"),
            directory=str(payload.get("cwd") or ""),
            process=self.process(payload),
        )

    def process(self, payload: dict[str, Any]) -> str:
        """The default is for a hook that a CLI started by a tool call does not inherit."""
        return "launched"

    def answer(self, text: str, notice: str) -> str:
        """The output that adds `text` to the conversation, and shows `notice` to the person alone."""
        output: dict[str, object] = {}
        if text:
            output["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": text}
        if notice:
            output["systemMessage"] = notice
        return json.dumps(output)

    def read_access(self, payload: dict[str, Any]) -> FileAccess | None:
        """The access that a call asks about. None if the hook was called for something else."""
        return None

    def answer_access(self, allowed: bool, reason: str) -> str:
        """The output that allows or refuses an access, without asking the user."""
        decision = {"permissionDecision": "allow" if allowed else "deny", "permissionDecisionReason": reason}
        return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}})


def hook_of(cli: str) -> Hook:
    kind: type[Hook] = adapters.part(cli, "hook").OwnHook if adapters.has_part(cli, "hook") else Hook
    return kind()
