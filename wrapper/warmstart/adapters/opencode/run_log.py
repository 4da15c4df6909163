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
    run, is_loading, _ = before.rpartition(b"\n")[2].partition(b" run=")[2].partition(b" message=loading ")
    if not (found and is_loading):
        return []
    loops = after.split(b" run=%s message=loop session.id=" % run)[1:]
    return list(dict.fromkeys(text[:80].split()[0].decode(errors="replace") for text in loops if text.strip()))
