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
    """In place, since a copy would lack the write-ahead log. All that is read is of one moment."""
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", LOCK_PATIENCE, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        is_unknown = str(error).startswith("no such")
        problem = f"{path} is in an unknown format ({error})" if is_unknown else f"cannot read {path}: {error}"
        fix = "If a newer OpenCode wrote it, upgrade warmstart." if is_unknown else "Once it opens, run: agent import"
        raise TranscriptError(problem, fix) from None


def addresses(path: str, session: str = "") -> list[str]:
    """Of every session, or of the one with that id in any letter case."""
    if not os.path.isfile(path):
        return []
    with opened(path) as database:
        found = database.execute("SELECT id FROM session WHERE parent_id IS NULL").fetchall()
    return [f"{path}#{one}" for (one,) in found if session in ("", str(one).lower())]
