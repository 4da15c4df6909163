"""The full-text index. A passage is one request, with the replies to it and the files that were changed."""

import contextlib
import sqlite3
from functools import cache

from warmstart.errors import WarmstartError
from warmstart.store import database, sessions
from warmstart.text.patterns import deferred

_TABLE = "CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(request, reply, files, at UNINDEXED)"
# A passage's row id is its session's id times this, plus the number of its turn.
_TURNS = 1 << 24
# These scripts have no spaces, so each character is indexed as a word.
_UNSPACED = deferred("([\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff])")
_MOST_MATCHES = 200


@cache
def is_supported() -> bool:
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        return ("ENABLE_FTS5",) in connection.execute("PRAGMA compile_options").fetchall()


def update(project_folder: str) -> None:
    """Needs a transaction. Without FTS5 the sessions wait for a Python that has it."""
    if not is_supported():
        return
    database.change(project_folder, _TABLE)
    waiting = "SELECT DISTINCT session, key FROM unindexed LEFT JOIN sessions ON sessions.id = session"
    for row in database.rows(project_folder, waiting):
        first = row["session"] * _TURNS
        database.change(project_folder, "DELETE FROM passages WHERE rowid BETWEEN ? AND ?", first, first + _TURNS - 1)
        stored = sessions.load(project_folder, row["key"])
        for number, turn in enumerate(stored.record.turns if stored else ()):
            reply = "\n".join(step.text for step in turn.of_kind("conclusion", "plan", "finding", "note"))
            paths = "\n".join(step.text for step in turn.of_kind("changed", "deleted"))
            values = (first + number, _spaced(turn.text), _spaced(reply), _spaced(paths), turn.at)
            insertion = "INSERT INTO passages (rowid, request, reply, files, at) VALUES (?, ?, ?, ?, ?)"
            database.change(project_folder, insertion, *values)
    database.change(project_folder, "DELETE FROM unindexed")


def purge(project_folder: str) -> None:
    """FTS5 keeps the words of deleted rows until its index is merged. Needs a transaction."""
    if is_supported():
        update(project_folder)
        database.change(project_folder, "INSERT INTO passages (passages) VALUES ('optimize')")
    elif _exists(project_folder):
        raise WarmstartError(
            "this Python's SQLite lacks FTS5, so it cannot take text out of the search index",
            "Install warmstart with another Python:  PYTHON=/path/to/python3 ./install.sh",
        )


def best_workstreams(project_folder: str, words: list[str]) -> list[str]:
    """The ids of those with a passage that holds all the words, the best match first."""
    if not (words and is_supported() and _exists(project_folder)):
        return []
    phrases = " ".join('"' + _spaced(word).replace('"', '""') + '"' for word in words)
    query = """
        SELECT workstream FROM (SELECT rowid AS passage, rank FROM passages(?) ORDER BY rank LIMIT ?)
        JOIN sessions ON sessions.id = passage / ? ORDER BY rank
    """
    found = database.rows(project_folder, query, phrases, _MOST_MATCHES, _TURNS)
    return list(dict.fromkeys(row["workstream"] for row in found))


def _exists(project_folder: str) -> bool:
    return bool(database.rows(project_folder, "SELECT 1 FROM sqlite_master WHERE name = 'passages'"))


def _spaced(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED.sub(r" \1 ", text.encode(errors="replace").decode())
