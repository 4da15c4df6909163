"""The plugin through which Copilot CLI reports its sessions, and has the later ones briefed.

It reads our file of instructions whenever it creates a session, before any hook runs (1.0.102). So the file can serve
only the launch's first session, which is called its holder. At the holder's first prompt the file is emptied: the
holder keeps the text, and a later session gets a fresh briefing from the hook, as a message.

A compaction drops that message, and after `/cd` the holder reads the empty file. Either loss is made good at the
session's next prompt.

It approves no tool call: its approval would override a rule that denies the call, and an organisation's rules may come
from a server, where we cannot see them.
"""

import json
import os
from pathlib import Path
from typing import Any

from warmstart.adapters.copilot.spec import COMPACTED, FOLDER, HOLDER, INSTRUCTIONS, NOBODY, SPEC
from warmstart.adapters.hooks import Cause, Hook, HookCall
from warmstart.adapters.readers import string

# This runs often, so it starts Python only when it may have something to do.
ON_PROMPT = f"""\
call=$(cat)
session=
place=
{{ read -r session; read -r place; }} <"${FOLDER}/{HOLDER}"
case $call in
    *"$session"*"$place"* | *"$place"*"$session"*) has_moved= ;;
    *"$session"*) has_moved=1 ;;
    *) has_moved= ;;
esac
[ "$has_moved" ] || [ -s "${FOLDER}/{COMPACTED}" ] || exit 0
printf %s "$call" | /bin/sh "${{0%/*}}/hook.sh"
"""
_SCRIPTS = {
    "sessionStart": "hook.sh",
    "preCompact": "hook.sh",
    "userPromptSubmitted": "prompt.sh",
}


class OwnHook(Hook):
    def files(self, folder: str, script: str) -> dict[str, str]:
        # A hook that fails would disturb the session, so each succeeds even if its script is gone.
        hooks = {
            event: [{"type": "command", "bash": f'/bin/sh "$COPILOT_PLUGIN_ROOT/{name}" 2>/dev/null; exit 0'}]
            for event, name in _SCRIPTS.items()
        }
        return {
            f"{folder}/plugin.json": json.dumps({"name": "warmstart", "hooks": "hooks.json"}),
            f"{folder}/hooks.json": json.dumps({"version": 1, "hooks": hooks}),
            f"{folder}/hook.sh": script,
            f"{folder}/prompt.sh": ON_PROMPT,
        }

    def read(self, payload: dict[str, Any]) -> HookCall | None:
        if payload.get("agentId"):  # A subagent's.
            return None
        folder = Path(os.environ[FOLDER])
        session = str(payload["sessionId"])
        directory = string(payload.get("cwd"))
        if "source" in payload:
            cause: Cause | None = _on_start(folder, session, directory, payload["source"] == "resume")
        elif "prompt" in payload:
            cause = _on_prompt(folder, session, directory)
        else:
            _on_compaction(folder, session)
            return None
        if not cause:
            return None
        return HookCall(f"{_logs_folder()}/{session}/events.jsonl", session, cause, directory, self.process(payload))

    def answer(self, text: str, notice: str) -> str:
        """It has no field for a line that only the person sees."""
        return json.dumps({"additionalContext": text} if text else {})


def _on_start(folder: Path, session: str, directory: str, is_resumed: bool) -> Cause:
    holder = _lines(folder / HOLDER)
    if not holder:
        (folder / HOLDER).write_text(f"{session}\n{_place(directory)}\n", encoding="utf-8")
        if (folder / INSTRUCTIONS).exists():
            (folder / INSTRUCTIONS).write_text("")
        return "start"  # Even if it is resumed, since the file has given it the handoff.
    if holder[0] == session:  # It was loaded again, as by `/restart`, and has read the empty file.
        (folder / HOLDER).write_text(NOBODY)
    return "resume" if is_resumed else "clear"


def _on_compaction(folder: Path, session: str) -> None:
    if _lines(folder / HOLDER)[:1] != [session]:
        with (folder / COMPACTED).open("a", encoding="utf-8") as file:
            file.write(f"{session}\n")


def _on_prompt(folder: Path, session: str, directory: str) -> Cause | None:
    holder = _lines(folder / HOLDER)
    if holder[:1] == [session] and holder[1:] != [_place(directory)]:
        (folder / HOLDER).write_text(NOBODY)
        return "resume"
    compacted = _lines(folder / COMPACTED)
    if session not in compacted:
        return None
    (folder / COMPACTED).write_text("".join(f"{other}\n" for other in compacted if other != session), encoding="utf-8")
    return "compact"


def _place(directory: str) -> str:
    """The directory as it stands in a call's JSON, for the shell to look for."""
    return f'"cwd":{json.dumps(directory, ensure_ascii=False)}'


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def _logs_folder() -> str:
    """A plugin's data is in the CLI's own folder, even where a flag has moved that."""
    own_folder = os.environ.get("COPILOT_PLUGIN_DATA", "").rpartition("/plugin-data/")[0]
    return f"{own_folder}/{SPEC.logs_below}" if own_folder else SPEC.logs_folder()
