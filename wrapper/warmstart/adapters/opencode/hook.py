"""The plugins through which OpenCode reports its sessions, and has the briefing of a new one made."""

from pathlib import Path
from typing import Any

from warmstart.adapters.hooks import FileAccess, Hook
from warmstart.adapters.opencode.v2.spec import PLUGIN_FOLDER
from warmstart.adapters.readers import mapping, string
from warmstart.adapters.shell_reads import program_looking_up


class OwnHook(Hook):
    def files(self, folder: str, script: str) -> dict[str, str]:
        """Both versions' plugins, since the user can change versions without running setup."""
        here = Path(__file__).parent
        return {
            f"{folder}/hook.sh": script,
            f"{folder}/waits.js": (here / "waits.js").read_text(encoding="utf-8"),
            f"{folder}/plugin.js": (here / "plugin.js").read_text(encoding="utf-8"),
            f"{folder}/{PLUGIN_FOLDER}/index.js": (here / "v2/plugin.js").read_text(encoding="utf-8"),
        }

    def process(self, payload: dict[str, Any]) -> str:
        return str(payload["process"])

    def read_access(self, payload: dict[str, Any]) -> FileAccess | None:
        """Only version 2's plugin asks. It names the path that a tool would read, or a command."""
        if not (access := mapping(payload.get("access"))):
            return None
        if path := string(access.get("path")):
            return FileAccess([path], writes=False)
        return FileAccess([], writes=False, lookup_by=program_looking_up(string(access.get("command"))))
