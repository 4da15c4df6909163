"""The extension through which pi reports its sessions, and is briefed."""

from pathlib import Path
from typing import Any

from warmstart.adapters.hooks import Hook
from warmstart.adapters.pi.spec import EXTENSION


class OwnHook(Hook):
    def files(self, folder: str, script: str) -> dict[str, str]:
        extension = Path(__file__).with_name(EXTENSION).read_text(encoding="utf-8")
        return {f"{folder}/hook.sh": script, f"{folder}/{EXTENSION}": extension}

    def process(self, payload: dict[str, Any]) -> str:
        return str(payload["process"])
