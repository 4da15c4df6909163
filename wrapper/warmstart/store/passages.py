"""The full-text index of the sessions' passages. It is derived, and made again if it has another layout."""

import contextlib
import sqlite3
from functools import cache

from msgspec import Struct

from warmstart.errors import WarmstartError
from warmstart.store import database, sessions
from warmstart.text.searching import searchable

# `shown` is the text as it was written, where that differs from its `words`.
_TABLE = (
    "CREATE VIRTUAL TABLE passages USING fts5(words, request, files, shown UNINDEXED, speaker UNINDEXED, at UNINDEXED,"
    " tokenize = 'porter unicode61')"
)
# A passage's row id is its session's id times this, plus its own number.
_PER_SESSION = 1 << 24
# A word of the request that a passage answers counts for less than a word of its own.
_RANK = "bm25(passages, 1, 0.6, 0.2)"
_OTHER_PYTHON = "Install warmstart with another Python:  PYTHON=/path/to/python3 ./install.sh"


class Found(Struct, frozen=True):
    workstream: str
    session: str
    at: float
    """That of its turn."""
    speaker: str
    text: str
    request: str
    score: float
    """The lowest is the best."""


@cache
def is_supported() -> bool:
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        return ("ENABLE_FTS5",) in connection.execute("PRAGMA compile_options").fetchall()


def ensure_supported() -> None:
    if not is_supported():
        raise WarmstartError("this Python's SQLite lacks FTS5, which the search index needs", _OTHER_PYTHON)


def is_behind(project_folder: str) -> bool:
    if _layout(project_folder) != _TABLE:
        return bool(database.rows(project_folder, "SELECT 1 FROM sessions LIMIT 1"))
    return bool(database.rows(project_folder, "SELECT 1 FROM unindexed LIMIT 1"))


def update(project_folder: str) -> None:
    """Needs a transaction. Without FTS5 the sessions wait for a Python that has it."""
    from warmstart.handoff.session.passages import passages_of  # A search, which should be quick, does without it.

    if not is_supported():
        return
    if _layout(project_folder) != _TABLE:
        database.change(project_folder, "DROP TABLE IF EXISTS passages")
        database.change(project_folder, _TABLE)
        database.change(project_folder, "INSERT INTO unindexed SELECT id FROM sessions")
    waiting = "SELECT DISTINCT session, key FROM unindexed LEFT JOIN sessions ON sessions.id = session"
    insertion = "INSERT INTO passages (rowid, words, request, files, shown, speaker, at) VALUES (?, ?, ?, ?, ?, ?, ?)"
    for row in database.rows(project_folder, waiting):
        first = row["session"] * _PER_SESSION
        last = first + _PER_SESSION - 1
        database.change(project_folder, "DELETE FROM passages WHERE rowid BETWEEN ? AND ?", first, last)
        stored = sessions.load(project_folder, row["key"])
        turns = stored.record.turns if stored else ()
        found = ((turn.at, passage) for turn in turns for passage in passages_of(turn))
        for row_id, (at, passage) in enumerate(found, first):
            words = searchable(passage.text)
            shown = "" if words == passage.text else passage.text
            indexed = (words, searchable(passage.request), searchable(passage.files))
            database.change(project_folder, insertion, row_id, *indexed, shown, passage.speaker, at)
    database.change(project_folder, "DELETE FROM unindexed")


def purge(project_folder: str) -> None:
    """FTS5 keeps the words of deleted rows until its index is merged. Needs a transaction."""
    if is_supported():
        update(project_folder)
        database.change(project_folder, "INSERT INTO passages (passages) VALUES ('optimize')")
    elif _layout(project_folder):
        raise WarmstartError(
            "this Python's SQLite lacks FTS5, so it cannot take text out of the search index", _OTHER_PYTHON
        )


def best(project_folder: str, phrases: list[str], most: int) -> list[Found]:
    """Those with any of the phrases, the best first."""
    return _matches(project_folder, " OR ".join(map(_quoted, phrases)), _RANK, most)


def latest_with_file(project_folder: str, path: str, most: int) -> list[Found]:
    """Those of turns that changed a file whose path has the words of `path`, in their order."""
    return _matches(project_folder, f"files: {_quoted(searchable(path))}", "-at", most)


def _matches(project_folder: str, expression: str, score: str, most: int) -> list[Found]:
    if _layout(project_folder) != _TABLE:
        return []
    query = f"""
        SELECT workstream, key AS session, at, speaker, request, score,
            CASE shown WHEN '' THEN words ELSE shown END AS text
        FROM (SELECT rowid AS passage, {score} AS score FROM passages(?) ORDER BY score, rowid DESC LIMIT ?)
        JOIN passages ON passages.rowid = passage JOIN sessions ON sessions.id = passage / ?
        ORDER BY score, passage DESC
    """
    return [Found(**row) for row in database.rows(project_folder, query, expression, most, _PER_SESSION)]


def _quoted(phrase: str) -> str:
    """So that it is text, and never an operator."""
    return '"' + phrase.replace('"', '""').replace("\0", " ") + '"'


def _layout(project_folder: str) -> str:
    rows = database.rows(project_folder, "SELECT sql FROM sqlite_master WHERE name = 'passages'")
    return str(rows[0]["sql"]) if rows else ""
