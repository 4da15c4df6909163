"""Finds a launch's sessions in OpenCode's database. A transcript's address is `PATH#SESSION`."""

import os

from warmstart.adapters.locating import Locator, Trail
from warmstart.adapters.opencode.database import addresses
from warmstart.launcher import files

_MOST_BYTES = 8 << 20


class Logs(Locator):
    def transcripts(self, trail: Trail) -> list[str]:
        sessions = dict.fromkeys([*trail.reported, *_logged_sessions(trail.logs, trail.marker)])
        return [f"{trail.logs}#{session}" for session in sessions] if os.path.isfile(trail.logs) else []

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        return addresses(self.spec.logs_folder(), session)

    def owns(self, address: str) -> bool:
        return "#ses_" in address or address.endswith(".db")

    def revision(self, address: str) -> int:
        database = address.rpartition("#")[0]
        return files.stamp(database) + files.stamp(f"{database}-wal")


def _logged_sessions(database: str, marker: str) -> list[str]:
    """For where our plugin cannot be loaded. OpenCode logs each config file, and ours has the marker in its name."""
    try:
        with open(f"{os.path.dirname(database)}/log/opencode.log", "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _MOST_BYTES))
            log = file.read()
    except OSError:
        return []
    before, found, after = log.partition(f"/{marker}.warmstart.json".encode())
    # The first run to load it is ours. A later one was started by a tool call.
    line = before.rpartition(b"\n")[2]
    run, is_loading, _ = line.partition(b" run=")[2].partition(b" message=loading ")
    if not (found and is_loading):
        return []
    # That run logs "loop" lines as it works on a session. Each piece of the split begins with a session's id.
    pieces = after.split(b" run=%s message=loop session.id=" % run)[1:]
    sessions = [piece[:80].split()[0].decode(errors="replace") for piece in pieces if piece.strip()]
    return list(dict.fromkeys(sessions))
