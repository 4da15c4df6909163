"""The session that a running Claude Code has open. With its hooks off, only this finds a resumed one."""

import json
import os
from pathlib import Path

import psutil

from warmstart.adapters.locating import ProcessWatch


class LiveSession(ProcessWatch):
    def __init__(self, pid: int, logs: str) -> None:
        self.pid = pid
        self.logs = Path(logs)

    def transcripts(self) -> list[str]:
        """The path lacks the project's folder, which is unknown here. `locate` finds the file by its name."""
        path = self.logs.with_name("sessions") / f"{self.pid}.json"
        try:
            # A kill leaves the file behind, and its pid can be used again.
            is_current = path.stat().st_mtime > psutil.Process(self.pid).create_time() - 2
            session = json.loads(path.read_bytes())["sessionId"]
        except (OSError, ValueError, LookupError, TypeError, psutil.Error):
            return []
        return [f"{self.logs}/{os.path.basename(str(session))}.jsonl"] if is_current else []
