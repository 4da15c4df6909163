"""Notes a running Gemini CLI's logs while they still have our marker.

Another launch in the same folder deletes a log in which nothing is said yet. The session then writes on under the same
name, but without the context that had the marker (0.72.0).
"""

import os

import psutil

from warmstart.adapters.gemini import folders
from warmstart.adapters.gemini.marked import is_marked
from warmstart.adapters.locating import ProcessWatch
from warmstart.launcher import files, journal

_CONTEXT_BYTES = 1 << 20
_CLOCK_SLACK = 60


class NewLogs(ProcessWatch):
    def __init__(self, pid: int, logs: str) -> None:
        self.pid = pid
        self.logs = logs
        self.owners: dict[str, str] = {}
        """The directory of each project's folder."""
        self.stamps: dict[str, int] = {}
        """Of each log, when it was last looked at."""
        self.ours: list[str] = []

    def transcripts(self) -> list[str]:
        try:
            process = psutil.Process(self.pid)
            marker = os.path.basename(process.environ().get(journal.VARIABLE, "")).partition(".")[0]
            since = process.create_time() - _CLOCK_SLACK
            directory = process.cwd()
        except psutil.Error:
            return self.ours
        if not marker:  # The process has not become the CLI yet.
            return self.ours
        for path in self._logs_of(directory):
            stamp = files.stamp(path)
            if path in self.ours or stamp == self.stamps.get(path):
                continue
            self.stamps[path] = stamp
            if folders.modified(path) >= since and is_marked(path, marker, _CONTEXT_BYTES):
                self.ours.append(path)
        return self.ours

    def _logs_of(self, directory: str) -> list[str]:
        paths = []
        for project in folders.projects(self.logs):
            if not self.owners.get(project):
                self.owners[project] = folders.owner_of(project)
            if self.owners[project] == directory:
                names = folders.names_in(f"{project}/chats")
                paths += [f"{project}/chats/{name}" for name in names if name.endswith(".jsonl")]
        return paths
