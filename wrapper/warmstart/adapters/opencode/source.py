"""Reads an OpenCode session. Its rows change in place, so one that has changed is read again from its start."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.jsonl.logfile import TranscriptError
from warmstart.adapters.opencode.database import opened
from warmstart.adapters.opencode.messages import Conversation, Message, Part
from warmstart.adapters.readers import Head, mapping, string, text_key
from warmstart.handoff.events import Event, Place, Prompt, Remark

VERSION = 2
_SESSION = "SELECT directory, time_created, parent_id, permission, title, revert FROM session WHERE id = ?"
_CHANGES = """
    SELECT count(*), total(time_updated) FROM message WHERE session_id = ?1
    UNION ALL SELECT count(*), total(time_updated) FROM part WHERE session_id = ?1
"""
_ROWS = """
    SELECT message.id, message.data, part.data FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_MESSAGES = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created, id"
_MESSAGE, _PART, _ANY = Decoder(Message), Decoder(Part), Decoder[Any]()
_UNTITLED = "New session - "


def head(address: str) -> Head:
    path, session = _split(address)
    with opened(path) as database:
        return _head(session, _row(database, address))


def read(address: str, cursor: dict[str, Any]) -> tuple[Iterable[Event], dict[str, Any], bool]:
    path, session = _split(address)
    with opened(path) as database:
        row = _row(database, address)
        now = {"revision": text_key(repr([VERSION, row, database.execute(_CHANGES, [session]).fetchall()]))}
        if now == cursor:
            return [], cursor, False
        about, title = _head(session, row), string(row[4])
        # An undo keeps its rows until the next prompt.
        undone_from = mapping(decode_part(_ANY, string(row[5]))).get("messageID")
        conversation = Conversation(about)
        events = list(conversation.events(_messages(database.execute(_ROWS, [session]), undone_from, conversation)))
    if conversation.has_unknown and not events:
        raise TranscriptError(
            f"{address} has messages in an unknown format", "If OpenCode is newer, upgrade warmstart."
        )
    if events and isinstance(events[0], Prompt) and not title.startswith(_UNTITLED):
        events.insert(1, Remark(events[0].at, "title", title))
    return [Place(events[0].at, about.cwd), *events] if events else [], now, True


def models_used(address: str) -> list[str]:
    """PROVIDER/MODEL for each of the session's replies, in order."""
    path, session = _split(address)
    with opened(path) as database:
        rows = database.execute(_MESSAGES, [session]).fetchall()
    messages = [mapping(decode_part(_ANY, string(data))) for (data,) in rows]
    return [f"{one['providerID']}/{one.get('modelID')}" for one in messages if one.get("providerID")]


def _split(address: str) -> tuple[str, str]:
    path, mark, session = address.rpartition("#ses_")
    if not mark:
        raise TranscriptError(f"{address} is a database of many sessions", f"Name one, as in {address}#ses_…")
    return path, f"ses_{session}"


def _row(database: sqlite3.Connection, address: str) -> Any:
    if not (row := database.execute(_SESSION, [_split(address)[1]]).fetchone()):
        raise TranscriptError(
            f"there is no session {address}", "It was deleted, or a newer OpenCode keeps it elsewhere."
        )
    return row


def _head(session: str, row: Any) -> Head:
    directory, created, parent, permissions, *_ = row
    is_scripted = '"permission":"question"' in string(permissions)  # `run` has nobody to ask.
    started = created / 1000 if isinstance(created, int) else 0.0
    return Head(session, string(directory), started, bool(parent), is_scripted and not parent)


def _messages(rows: Iterable[Any], until: object, conversation: Conversation) -> Iterator[tuple[Message, list[Part]]]:
    for (message_id, data), group in groupby(rows, key=lambda row: row[:2]):
        if message_id == until:
            return
        if (message := decode_part(_MESSAGE, string(data))) and message.role in ("user", "assistant"):
            yield message, list(filter(None, (decode_part(_PART, string(row[2])) for row in group)))
        else:
            conversation.has_unknown = True
