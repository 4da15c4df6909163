"""OpenCode's SQLite database, opened read-only. A transcript's address is `PATH#SESSION`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from warmstart.adapters.jsonl.logfile import TranscriptError

LOCK_PATIENCE = 1.0


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Opens the file itself, since a copy would lack the write-ahead log. All queries share one transaction."""
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", LOCK_PATIENCE, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        if str(error).startswith("no such"):  # A table or a column.
            raise TranscriptError(
                f"{path} is in an unknown format ({error})", "If a newer OpenCode wrote it, upgrade warmstart."
            ) from None
        raise TranscriptError(f"cannot read {path}: {error}", "Once it opens, run: agent import") from None


def addresses(path: str, session: str = "") -> list[str]:
    """The address of the session whose id in lower case is `session`, or of every session if that is empty."""
    if not os.path.isfile(path):
        return []
    with opened(path) as database:
        rows = database.execute("SELECT id FROM session WHERE parent_id IS NULL").fetchall()
    return [f"{path}#{session_id}" for (session_id,) in rows if session in ("", str(session_id).lower())]
