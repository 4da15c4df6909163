"""Where Gemini CLI keeps its transcripts: tmp/PROJECT/chats/session-TIME-<start of the id>.jsonl, or once .json."""

import os
from typing import Any

from msgspec.structs import replace

from warmstart.adapters.gemini import folders
from warmstart.adapters.gemini.marked import is_marked
from warmstart.adapters.locating import Locator, ProcessWatch, Trail
from warmstart.adapters.readers import Head, string
from warmstart.adapters.routes import logged

_CLOCK_SLACK = 60
_HASH_LENGTH = 64


class Logs(Locator):
    def transcripts(self, trail: Trail) -> list[str]:
        found = []
        for path in self._under(trail.logs, ""):
            if folders.modified(path) < trail.at - _CLOCK_SLACK:
                continue
            if any(self.is_of(path, session) for session in trail.reported) or is_marked(path, trail.marker):
                found.append(path)
        return found

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        paths = self._under(self.spec.logs_folder(), root)
        return [path for path in paths if not session or self.is_of(path, session)]

    def is_of(self, path: str, session: str) -> bool:
        return path == session or os.path.splitext(path)[0].endswith(f"-{session[:8]}")

    def completed(self, head: Head, path: str) -> Head:
        if head.session and head.cwd:
            return head
        header = next(logged(path, dict[str, Any]), {})
        project = os.path.dirname(os.path.dirname(path))
        cwd = head.cwd or folders.recorded_for(project, string(header.get("projectHash")))
        return replace(
            head, cwd=cwd, session=head.session or os.path.basename(path).partition(".")[0].rpartition("-")[2]
        )

    def watch(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.gemini.new_logs import NewLogs  # It loads psutil, which commands do without.

        return NewLogs(pid, self.spec.logs_folder())

    def _under(self, logs: str, root: str) -> list[str]:
        """One file for each session, also from Seatbelt. With `root`, none that is known to be from elsewhere."""
        by_name = {}
        # An upgrade copies a folder that is named by a hash, and a resume copies a .json file. The copy goes on.
        for project in sorted(
            folders.projects(logs), key=lambda project: len(os.path.basename(project)) != _HASH_LENGTH
        ):
            if root and (owner := folders.owner_of(project)) and not f"{owner}/".startswith(os.path.join(root, "")):
                continue
            for name in folders.names_in(f"{project}/chats"):
                stem, suffix = os.path.splitext(name)
                if suffix in (".json", ".jsonl"):
                    by_name[stem] = f"{project}/chats/{name}"
        return [by_name[stem] for stem in sorted(by_name)]
