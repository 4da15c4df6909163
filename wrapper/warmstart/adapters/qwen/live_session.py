"""The session that a running Qwen Code has open, from the note that it keeps under its pid."""

import contextlib
import json
from pathlib import Path

import psutil

from warmstart.adapters.locating import ProcessWatch
from warmstart.adapters.readers import mapping, string

# Qwen Code starts itself again twice, and a version manager or an update adds to that.
_DEEPEST = 6


class LiveSession(ProcessWatch):
    def __init__(self, pid: int, notes: str) -> None:
        self.pid = pid
        self.notes = Path(notes)
        self._writer: psutil.Process | None = None

    def transcripts(self) -> list[str]:
        if not (self._writer and self._writer.is_running()):
            self._writer = self._nearest_writer()
        session = self._session_of(self._writer) if self._writer else ""
        return [session] if session else []

    def _nearest_writer(self) -> psutil.Process | None:
        """Any below it is a Qwen Code that the agent started."""
        with contextlib.suppress(psutil.Error):
            generation = [psutil.Process(self.pid)]
            for _ in range(_DEEPEST):
                for process in generation:
                    if self._session_of(process):
                        return process
                generation = [child for process in generation for child in process.children()]
        return None

    def _session_of(self, process: psutil.Process) -> str:
        path = self.notes / f"{process.pid}.json"
        try:
            # A kill leaves the file behind, and its pid can be used again.
            if path.stat().st_mtime < process.create_time() - 2:
                return ""
            return string(mapping(json.loads(path.read_bytes())).get("sessionId"))
        except (OSError, ValueError, RecursionError, psutil.Error):
            return ""
