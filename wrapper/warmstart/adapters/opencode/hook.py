"""The plugin through which OpenCode reports its sessions, and has the briefing of a new one made."""

from pathlib import Path
from typing import Any

from warmstart.adapters.hooks import Hook


class OwnHook(Hook):
    def files(self, folder: str, script: str) -> dict[str, str]:
        plugin = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        return {f"{folder}/hook.sh": script, f"{folder}/plugin.js": plugin}

    def process(self, payload: dict[str, Any]) -> str:
        return str(payload["process"])
