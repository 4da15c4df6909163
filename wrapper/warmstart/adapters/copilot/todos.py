"""Copilot CLI's task list is an SQL table, and the log has only the queries. They are run again on a copy of it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from msgspec import Struct, field

from warmstart.adapters.readers import MAX_TODOS, todo
from warmstart.handoff.events import Todos

_TABLE = "CREATE TABLE todos (id UNIQUE, title, description, status DEFAULT 'pending', created_at, updated_at)"
_ROWS = f"""
    SELECT CAST(id AS TEXT), CAST(title AS TEXT), substr(ifnull(description, ''), 1, 2000), ifnull(status, '')
    FROM todos WHERE id IS NOT NULL AND title IS NOT NULL ORDER BY rowid LIMIT {MAX_TODOS}
"""
_CHANGE = re.compile(r"""(?i)\b(?:into|update(?:\s+or\s+\w+)?|delete\s+from|table(?:\s+if\s+exists)?)\s+["`]?todos\b""")
# Everything up to a semicolon that is outside strings and comments.
_STATEMENT = re.compile(r"""(?s)(?:[^;'"/-]++|'[^']*+'|"[^"]*+"|--[^\n]*+|/\*.*?(?:\*/|\Z)|[^;])++""")
_ON_THE_TABLE = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_READ)
_FUNCTIONS = "coalesce current_timestamp date datetime glob ifnull like lower replace strftime trim upper".split()
_MOST_STEPS = 200_000
_LONGEST_VALUE = 200_000


class TodoTable(Struct):
    rows: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    """Each task's title, description and status, by its id."""

    def apply(self, query: str, at: float) -> Iterator[Todos]:
        """For a query that succeeded in the CLI."""
        if not _CHANGE.search(query):
            return
        before = self.rows
        try:
            self.rows = self._after(query)
        except (sqlite3.Error, ValueError, MemoryError):
            # It needs something that the copy lacks, such as another table. No list is better than a stale one.
            self.rows = {}
        if self.rows != before:
            statuses = {"done": "completed", "in_progress": "in_progress"}
            yield Todos(at, tuple(todo(title, statuses.get(status)) for title, _, status in self.rows.values()))

    def _after(self, query: str) -> dict[str, tuple[str, str, str]]:
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
            database.execute(_TABLE)
            rows = [(key, *row) for key, row in self.rows.items()]
            database.executemany("INSERT INTO todos (id, title, description, status) VALUES (?, ?, ?, ?)", rows)
            database.set_authorizer(_authorise)
            database.set_progress_handler(lambda: 1, _MOST_STEPS)
            for statement in _STATEMENT.findall(query):
                if _CHANGE.search(statement):
                    database.execute(statement).fetchall()
            database.set_authorizer(None)
            return {key: (title, str(text), str(status)) for key, title, text, status in database.execute(_ROWS)}


def _authorise(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    """A model wrote the query, so it may touch nothing but the copy."""
    if action == sqlite3.SQLITE_FUNCTION:
        is_allowed = (name or "").lower() in _FUNCTIONS
    else:
        is_allowed = action == sqlite3.SQLITE_SELECT or (action in _ON_THE_TABLE and table == "todos")
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY
