"""Finds a launch's sessions where our plugin cannot be loaded.

OpenCode's own log names each config file that a run loads, and ours has the launch's marker in its name.
"""

import os

_MOST_BYTES = 8 << 20


def sessions_of(database: str, marker: str) -> list[str]:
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
