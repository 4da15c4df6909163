"""Finds a launch's sessions in OpenCode's databases. A transcript's address is `PATH#SESSION`."""

import os
import sys

from warmstart.adapters.jsonl.logfile import TranscriptError
from warmstart.adapters.locating import Locator, Trail
from warmstart.adapters.opencode import database, waits
from warmstart.adapters.opencode.export import is_export
from warmstart.adapters.opencode.tables import marked_sessions, session_ids
from warmstart.launcher import files
from warmstart.messages import inert

_MOST_BYTES = 8 << 20


class Logs(Locator):
    def transcripts(self, trail: Trail) -> list[str]:
        paths = database.of_all_channels(trail.logs)
        if not paths:
            return []
        sessions = dict.fromkeys([*trail.reported, *_logged_sessions(trail.logs, trail.marker), *_marked(paths, trail)])
        return [f"{_holder(paths, session)}#{session}" for session in sessions]

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        """A session that was copied to another channel's database is given once."""
        addresses: dict[str, str] = {}
        errors = []
        for path in database.of_all_channels(self.spec.logs_folder()):
            try:
                for found in session_ids(path):
                    addresses.setdefault(found, f"{path}#{found}")
            except TranscriptError as error:
                errors.append(error)
        if errors and not addresses:
            raise errors[0]
        for unread in errors:
            print(inert(f"Left out: {unread.problem}"), file=sys.stderr)
        return [address for found, address in addresses.items() if session in ("", found.lower())]

    def owns(self, address: str) -> bool:
        return "#ses_" in address or address.endswith(".db") or is_export(address)

    def revision(self, address: str) -> int:
        if os.path.isfile(address):
            return files.stamp(address)
        path, _, session = address.rpartition("#")
        return database.revision(path) + files.stamp(waits.path_of(session))


def _holder(paths: list[str], session: str) -> str:
    """The database that has the session. Failing that, one that cannot be read, so that its reading says why."""
    unreadable = []
    for path in paths if len(paths) > 1 else ():
        try:
            if session in session_ids(path):
                return path
        except TranscriptError:
            unreadable.append(path)
    return (unreadable or paths)[0]


def _marked(paths: list[str], trail: Trail) -> list[str]:
    """For where version 2 did not load our plugin."""
    found = []
    for path in paths:
        try:
            if database.last_written(path) >= trail.at:
                found += marked_sessions(path, trail.marker, trail.at)
        except TranscriptError:
            continue  # A session that was reported names the cause when it is read.
    return found


def _logged_sessions(path: str, marker: str) -> list[str]:
    """For where version 1 cannot load our plugin. It logs each config file, and ours has the marker in its name."""
    try:
        with open(f"{os.path.dirname(path)}/log/opencode.log", "rb") as file:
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
