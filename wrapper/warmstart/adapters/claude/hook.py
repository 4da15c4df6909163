"""The plugin through which Claude Code reports its sessions, and is briefed."""

import json
import os
from typing import Any

from warmstart.adapters.claude.spec import LAYERS_SCRIPT, SPEC
from warmstart.adapters.hooks import FileAccess, Hook
from warmstart.adapters.shell_reads import LOOKUPS, paths_read, program_looking_up

READING = ("Read", "Grep", "Glob")
WRITING = ("Edit", "Write")
# Only calls that match one of these start the hook, so other tool calls cost nothing.
ON_HISTORY = {**dict.fromkeys((*READING, *WRITING), "//**/store/*/workstreams/*/**"), "Bash": "*/store/*/workstreams/*"}
# Each hook has its own limit of length, so the user's layers get a second one. It starts Python only if there are any.
LAYERS_HOOK = """\
journal=${WARMSTART_LAUNCH-}
name=${journal##*/}
[ -f "${journal%/launches/*}/briefings/${name%.jsonl}-layers.warmstart.md" ] || exit 0
exec /bin/sh "${0%/*}/hook.sh" layers
"""


class OwnHook(Hook):
    def files(self, folder: str, script: str) -> dict[str, str]:
        run = _command("hook.sh")
        on_history = [
            {"matcher": tool, "hooks": [run | {"if": f"{tool}({rule})"}]} for tool, rule in ON_HISTORY.items()
        ]
        lookups = [f"Bash({program} {command}*)" for program in ("agent", "warmstart") for command in LOOKUPS]
        on_history += [{"matcher": "Bash", "hooks": [run | {"if": rule}]} for rule in lookups]
        hooks = {"SessionStart": [{"hooks": [_command(LAYERS_SCRIPT), run]}], "PreToolUse": on_history}
        return {
            f"{folder}/.claude-plugin/plugin.json": json.dumps({"name": "warmstart"}),
            f"{folder}/hook.sh": script,
            f"{folder}/{LAYERS_SCRIPT}": LAYERS_HOOK,
            f"{folder}/hooks/hooks.json": json.dumps({"hooks": hooks}),
        }

    def process(self, payload: dict[str, Any]) -> str:
        return os.environ.get("CLAUDE_PID") or os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")

    def answer(self, text: str, notice: str) -> str:
        if len(text) > SPEC.hook_limit:
            # Whole lines go from the middle, since the last ones give the next step and the history's path.
            first_lines = text[: SPEC.hook_limit - 1500].rpartition("\n")[0]
            last_lines = text[-1400:].partition("\n")[2]
            text = f"{first_lines}\n[…]\n{last_lines}"
        return super().answer(text, notice)

    def read_access(self, payload: dict[str, Any]) -> FileAccess | None:
        if payload.get("hook_event_name") != "PreToolUse":
            return None
        tool = payload["tool_name"]
        given = payload["tool_input"]
        if tool == "Bash":  # Some builds have no other tool to search with (2.1.358).
            return FileAccess(
                paths_read(given["command"]), writes=False, lookup_by=program_looking_up(given["command"])
            )
        path = given.get("file_path") or given.get("path") or "."
        if tool == "Glob":
            pattern = given.get("pattern", "")
            # A pattern with ".." or braces can match outside `path`, so it counts as reading everything.
            path = "/" if ".." in pattern or "{" in pattern else os.path.join(path, pattern)
        return FileAccess([os.path.join(payload.get("cwd", ""), path)], writes=tool not in READING)


def _command(script: str) -> dict[str, str]:
    return {"type": "command", "command": f'/bin/sh "${{CLAUDE_PLUGIN_ROOT}}/{script}"'}
