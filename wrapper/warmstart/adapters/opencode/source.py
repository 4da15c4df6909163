"""Reads an OpenCode session. Its rows change in place, so one that has changed is read again from its start."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.jsonl.logfile import TranscriptError
from warmstart.adapters.opencode.database import opened
from warmstart.adapters.opencode.messages import LATEST_TIME, Conversation, Message, Part
from warmstart.adapters.readers import Batch, Head, mapping, string, text_key
from warmstart.handoff.events import Event, Place, Prompt, Remark

VERSION = 2
_SESSION_QUERY = "SELECT directory, time_created, parent_id, permission, title, revert FROM session WHERE id = ?"
_CHANGES_QUERY = """
    SELECT count(*), total(time_updated) FROM message WHERE session_id = ?1
    UNION ALL SELECT count(*), total(time_updated) FROM part WHERE session_id = ?1
"""
_PARTS_QUERY = """
    SELECT message.id, message.data, part.data FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_MESSAGES_QUERY = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created, id"
_MESSAGE = Decoder(Message)
_PART = Decoder(Part)
_ANY = Decoder[Any]()
_UNTITLED = "New session - "


class _SessionRow(NamedTuple):
    """SQLite does not enforce a column's type, so any field may hold anything."""

    directory: object
    time_created: object
    parent_id: object
    permission: object
    title: object
    revert: object


class _Messages:
    """Decodes the rows of `_PARTS_QUERY` into messages with their parts, and counts the rows that it cannot use."""

    def __init__(self, rows: Iterable[Any], undone_from: object) -> None:
        self._rows = rows
        self._undone_from = undone_from
        self.damaged = 0
        self.has_unknown_role = False

    def __iter__(self) -> Iterator[tuple[Message, list[Part]]]:
        for (message_id, data), rows in groupby(self._rows, key=lambda row: row[:2]):
            if message_id == self._undone_from:
                return
            message = decode_part(_MESSAGE, string(data))
            if message is None:
                self.damaged += 1
            elif message.role in ("user", "assistant"):
                yield message, self._parts(rows)
            else:
                self.has_unknown_role = True

    def _parts(self, rows: Iterable[Any]) -> list[Part]:
        parts = []
        for _, _, data in rows:
            if data is None:  # The message has no parts yet.
                continue
            if part := decode_part(_PART, string(data)):
                parts.append(part)
            else:
                self.damaged += 1
        return parts


def head(address: str) -> Head:
    path, session = _split(address)
    with opened(path) as database:
        return _head(session, _session_row(database, address))


def read(address: str, state: dict[str, Any]) -> Batch | None:
    path, session = _split(address)
    with opened(path) as database:
        row = _session_row(database, address)
        changes = database.execute(_CHANGES_QUERY, [session]).fetchall()
        new_state = {"revision": text_key(repr([VERSION, tuple(row), changes]))}
        if new_state == state:
            return None
        about = _head(session, row)
        # After an undo, the undone rows stay until the next prompt. `revert` names the first of them.
        undone_from = mapping(decode_part(_ANY, string(row.revert))).get("messageID")
        messages = _Messages(database.execute(_PARTS_QUERY, [session]), undone_from)
        events = list(Conversation(about).events(messages))
    if not events and (messages.has_unknown_role or messages.damaged):
        raise TranscriptError(
            f"{address} has messages that are damaged or in an unknown format",
            "If OpenCode is newer, upgrade warmstart.",
        )
    damaged = messages.damaged
    if not about.started:
        damaged += 1  # The session's own row has no usable time.
    return Batch(_with_place_and_title(events, about.cwd, string(row.title)), new_state, True, damaged)


def models_used(address: str) -> list[str]:
    """PROVIDER/MODEL for each of the session's replies, in order."""
    path, session = _split(address)
    with opened(path) as database:
        rows = database.execute(_MESSAGES_QUERY, [session]).fetchall()
    models = []
    for (data,) in rows:
        message = mapping(decode_part(_ANY, string(data)))
        if message.get("providerID"):
            models.append(f"{message['providerID']}/{message.get('modelID')}")
    return models


def _split(address: str) -> tuple[str, str]:
    """The database's path, and the session's id."""
    path, mark, session = address.rpartition("#ses_")
    if not mark:
        raise TranscriptError(f"{address} is a database of many sessions", f"Name one, as in {address}#ses_…")
    return path, f"ses_{session}"


def _session_row(database: sqlite3.Connection, address: str) -> _SessionRow:
    _, session = _split(address)
    row = database.execute(_SESSION_QUERY, [session]).fetchone()
    if not row:
        raise TranscriptError(
            f"there is no session {address}", "It was deleted, or a newer OpenCode keeps it elsewhere."
        )
    return _SessionRow(*row)


def _head(session: str, row: _SessionRow) -> Head:
    started = 0.0
    if isinstance(row.time_created, int) and 0 <= row.time_created <= LATEST_TIME:
        started = row.time_created / 1000
    is_subagent = bool(row.parent_id)
    # `opencode run` has nobody to ask, so it sets a permission for the question tool.
    is_scripted = not is_subagent and '"permission":"question"' in string(row.permission)
    return Head(session, string(row.directory), started, is_subagent, is_scripted)


def _with_place_and_title(events: list[Event], cwd: str, title: str) -> list[Event]:
    if not events:
        return []
    first, *rest = events
    opening: list[Event] = [Place(first.at, cwd), first]
    if isinstance(first, Prompt) and not title.startswith(_UNTITLED):
        opening.append(Remark(first.at, "title", title))
    return opening + rest
