"""Where pi keeps its transcripts: --FOLDER-WITH-DASHES--/TIME_ID.jsonl, or all in a folder that the user chose."""

import os
import re

from warmstart.adapters.locating import Locator, Trail
from warmstart.launcher.files import stems


class Logs(Locator):
    # A resumed session gets its marker wherever the file had got to.
    marker_within = 256 << 20

    def transcripts(self, trail: Trail) -> list[str]:
        # The extension reports paths, and the command line an id. A log is not written before its first message.
        if paths := [path for path in trail.reported if os.path.isabs(path)]:
            return list(dict.fromkeys(filter(os.path.isfile, paths)))
        return self.bound(_under(trail.logs, trail.directory), trail)

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        paths = _under(self.spec.logs_folder(), root)
        return [path for path in paths if not session or self.is_of(path.lower(), session)]

    def is_of(self, path: str, session: str) -> bool:
        return os.path.basename(path).partition("_")[2] == f"{session}.jsonl"


def _under(logs: str, directory: str) -> list[str]:
    """Transcripts of sessions in `directory` or below. Folder names are lossy, so there may be others too."""
    prefix = "--" + re.sub(r"[/\\:]", "-", directory.removeprefix("/"))
    folders = [logs, *(f"{logs}/{name}" for name in stems(logs) if name.startswith(prefix))]
    return sorted(f"{folder}/{stem}.jsonl" for folder in folders for stem in stems(folder, ".jsonl"))
