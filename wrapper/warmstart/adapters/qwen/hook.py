"""The hook through which Qwen Code reports its sessions, is briefed, and may look into the history."""

import json
import os
from typing import Any

from warmstart.adapters.hooks import FileAccess, Hook, HookCall
from warmstart.adapters.readers import mapping, string
from warmstart.adapters.shell_reads import paths_read, program_looking_up

ESCAPED = "Qwen Code has escaped every angle bracket below. Read &lt; and &gt; as the plain signs, in commands too."


class OwnHook(Hook):
    def read(self, payload: dict[str, Any]) -> HookCall | None:
        return super().read(payload | {"source": "fork"} if payload.get("source") == "branch" else payload)

    def process(self, payload: dict[str, Any]) -> str:
        """Each Qwen Code sets the first variable anew. Without it, the second still marks one that a tool started."""
        return f"{os.environ.get('QWEN_CODE_LAUNCHER_PID', '')}:{os.environ.get('QWEN_CODE', '')}"

    def answer(self, text: str, notice: str) -> str:
        """Qwen Code shows no message from this hook (0.24.4)."""
        return super().answer(f"{ESCAPED}\n{text}" if text else "", "")

    def read_access(self, payload: dict[str, Any]) -> FileAccess | None:
        if payload.get("hook_event_name") != "PermissionRequest":
            return None
        given = mapping(payload.get("tool_input"))
        if payload.get("tool_name") == "run_shell_command":
            command = string(given.get("command"))
            return FileAccess(paths_read(command), writes=False, lookup_by=program_looking_up(command))
        path = string(given.get("file_path") or given.get("path"))
        is_reading = payload.get("tool_name") in ("read_file", "grep_search", "list_directory")
        # A pattern with ".." or braces can match outside `path`.
        is_confined = not any(sign in string(given.get("glob")) for sign in ("..", "{"))
        return FileAccess([path] if is_reading and is_confined and os.path.isabs(path) else [], writes=False)

    def answer_access(self, allowed: bool, reason: str) -> str:
        decision = {"behavior": "allow" if allowed else "deny", "message": reason}
        return json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
