"""A session in a database. Version 2 copies version 1's sessions to its own tables, and either can then add to one."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.jsonl.logfile import TranscriptError
from warmstart.adapters.opencode.database import opened, table_names, unknown_format
from warmstart.adapters.opencode.stored import Row, Stored
from warmstart.adapters.readers import mapping, string

_SESSIONS: dict[Literal[1, 2], str] = {1: "session", 2: "session_v2"}
_MESSAGES = {1: "message", 2: "session_message"}
_PARTS = {1: "part", 2: "session_part"}
_SESSION_QUERIES = {
    1: "SELECT directory, time_created, parent_id, permission, title, revert, TRUE FROM session WHERE id = ?",
    2: "SELECT directory, time_created, parent_id, permission, title, revert, agent FROM session_v2 WHERE id = ?",
}
_ROWS_QUERY_1 = """
    SELECT message.id, message.data, part.data FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_ROWS_QUERY_2 = "SELECT id, data, type FROM session_message WHERE session_id = ? ORDER BY seq"
_PARTS_QUERY_2 = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"
# A launch's instructions are among the last that were stored.
_MARKED_QUERY = """
    SELECT session.id, session.agent FROM session_v2 AS session
    JOIN instruction_state AS state ON state.session_id = session.id
    JOIN (SELECT hash, value FROM instruction_blob ORDER BY rowid DESC LIMIT 200) AS blob
    WHERE session.parent_id IS NULL AND session.time_updated >= ?1
    AND instr(state.current_values, blob.hash) AND instr(blob.value, ?2) ORDER BY session.time_created
"""
_ANY = Decoder[Any]()


class Tables:
    """One session, from the version that worked on it last."""

    def __init__(self, database: sqlite3.Connection, path: str, session: str) -> None:
        self._database = database
        self._session = session
        self._names = table_names(database)
        copies = list(filter(None, map(self._copy, _versions(self._names, path))))
        if not copies:
            raise TranscriptError(
                f"there is no session {path}#{session}", "It was deleted, or a newer OpenCode keeps it elsewhere."
            )
        # On a tie the original is taken, since the copy has lost each error's status.
        self.stored = max(copies, key=self._progress)

    def revision(self) -> str:
        changes: list[object] = [self.stored]
        for table in (_MESSAGES[self.stored.version], _PARTS[self.stored.version]):
            if table in self._names:
                changes.append(self._one(f"SELECT count(*), total(time_updated) FROM {table} WHERE session_id = ?"))
        return repr(changes)

    def rows(self) -> Iterator[Row]:
        return self._rows_1() if self.stored.version == 1 else self._rows_2()

    def _rows_1(self) -> Iterator[Row]:
        joined = self._database.execute(_ROWS_QUERY_1, [self._session])
        for (message_id, data), rows in groupby(joined, key=lambda row: row[:2]):
            yield Row(string(message_id), string(data), (string(row[2]) for row in rows if row[2] is not None))

    def _rows_2(self) -> Iterator[Row]:
        for message_id, data, kind in self._database.execute(_ROWS_QUERY_2, [self._session]):
            parts = self._database.execute(_PARTS_QUERY_2, [message_id]) if _PARTS[2] in self._names else ()
            yield Row(string(message_id), string(data), [string(part) for (part,) in parts], string(kind))

    def _copy(self, version: Literal[1, 2]) -> Stored | None:
        if not (row := self._one(_SESSION_QUERIES[version])):
            return None
        directory, created, parent, permission, title, revert, agent = row
        return Stored(
            version=version,
            id=self._session,
            directory=string(directory),
            created=created,
            title=string(title),
            is_subagent=bool(parent),
            denies_questions='"permission":"question"' in string(permission),
            has_agent=bool(agent),
            undone_from=mapping(decode_part(_ANY, string(revert))).get("messageID"),
        )

    def _progress(self, copy: Stored) -> tuple[float, bool]:
        """When its last message began, and whether it has an undo since."""
        (latest,) = self._one(f"SELECT max(time_created) FROM {_MESSAGES[copy.version]} WHERE session_id = ?")
        return latest if isinstance(latest, int | float) else 0, copy.undone_from is not None

    def _one(self, query: str) -> Any:
        return self._database.execute(query, [self._session]).fetchone()


def session_ids(path: str) -> list[str]:
    """Each once, and without those of subagents."""
    with opened(path) as database:
        found = []
        for version in _versions(table_names(database), path):
            found += database.execute(f"SELECT id FROM {_SESSIONS[version]} WHERE parent_id IS NULL").fetchall()
    return list(dict.fromkeys(session for (session,) in found if string(session)))


def marked_sessions(path: str, marker: str, since: float) -> list[str]:
    """Version 2 stores a session's instructions. These are the sessions whose instructions have the marker."""
    with opened(path) as database:
        if not {"instruction_state", "instruction_blob"} <= table_names(database):
            return []
        rows = database.execute(_MARKED_QUERY, [since * 1000, marker]).fetchall()
    # A later one without an agent is an `opencode run` that a tool call started.
    return [string(session) for index, (session, agent) in enumerate(rows) if agent or index == 0]


def _versions(names: set[str], path: str) -> list[Literal[1, 2]]:
    """The versions that have tables here. A database that has just been made has none at all."""
    versions = [version for version, table in _SESSIONS.items() if table in names]
    if names and not versions:
        raise unknown_format(path, "no table of sessions")
    return versions
