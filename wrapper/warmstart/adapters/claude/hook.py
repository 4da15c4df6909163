"""The per-launch plugin through which Claude Code reports its sessions. It changes no argument and no setting."""

from __future__ import annotations

import os

from warmstart.adapters import session_start
from warmstart.adapters.contract import FileAccess, HookCall
from warmstart.system.quick_json import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLUGIN_DIRS = "CLAUDE_CODE_PLUGIN_DIRS"
# Past 10,000 characters the model gets a short preview instead.
MAX_CONTEXT = 9900
READING = ("Read", "Grep", "Glob")
WRITING = ("Edit", "Write")
# Only calls that match one of these start the hook, so other tool calls cost nothing.
ON_HISTORY = {**dict.fromkeys((*READING, *WRITING), "//**/store/*/workstreams/*/**"), "Bash": "*/store/*/workstreams/*"}


def plugin_files(folder: str, hook_script: str) -> dict[str, str]:
    run = {"type": "command", "command": '/bin/sh "${CLAUDE_PLUGIN_ROOT}/hook.sh"'}
    on_history = [{"matcher": tool, "hooks": [run | {"if": f"{tool}({rule})"}]} for tool, rule in ON_HISTORY.items()]
    hooks = {"SessionStart": [{"hooks": [run]}], "PreToolUse": on_history}
    return {
        f"{folder}/.claude-plugin/plugin.json": dumps({"name": "warmstart"}).decode(),
        f"{folder}/hooks/hooks.json": dumps({"hooks": hooks}).decode(),
        f"{folder}/hook.sh": hook_script,
    }


def environment(folder: str) -> dict[str, str]:
    others = [path for path in os.environ.get(PLUGIN_DIRS, "").split(":") if path and path != folder]
    return {PLUGIN_DIRS: ":".join([*others, folder])}


def read(payload: dict[str, Any]) -> HookCall:
    process = os.environ.get("CLAUDE_PID") or os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
    return session_start.read(payload, process)


def answer(text: str, notice: str) -> str:
    if len(text) > MAX_CONTEXT:
        # Whole lines go from the middle, since the last ones give the next step and the history's path.
        first_lines = text[: MAX_CONTEXT - 1500].rpartition("\n")[0]
        last_lines = text[-1400:].partition("\n")[2]
        text = f"{first_lines}\n[…]\n{last_lines}"
    return session_start.answer(text, notice)


def read_access(payload: dict[str, Any]) -> FileAccess | None:
    if payload.get("hook_event_name") != "PreToolUse":
        return None
    tool = payload["tool_name"]
    given = payload["tool_input"]
    if tool == "Bash":  # Some builds have no other tool to search with (2.1.358).
        from warmstart.adapters.shell_reads import paths_read

        return FileAccess(paths_read(given["command"]), writes=False)
    path = given.get("file_path") or given.get("path") or "."
    if tool == "Glob":
        pattern = given.get("pattern", "")
        # A pattern with ".." or braces can match outside `path`, so it counts as reading everything.
        path = "/" if ".." in pattern or "{" in pattern else os.path.join(path, pattern)
    return FileAccess([os.path.join(payload.get("cwd", ""), path)], writes=tool not in READING)


def answer_access(allowed: bool, reason: str) -> str:
    decision = {"permissionDecision": "allow" if allowed else "deny", "permissionDecisionReason": reason}
    return dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}).decode()
