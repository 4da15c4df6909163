"""Reads an OpenCode session. Its rows change in place, so one that has changed is read again from its start.

An address is `DATABASE#SESSION`, or the path of an export.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from warmstart.adapters.jsonl.logfile import TranscriptError
from warmstart.adapters.opencode import waits
from warmstart.adapters.opencode.conversation import Conversation
from warmstart.adapters.opencode.database import opened
from warmstart.adapters.opencode.export import Export, is_export
from warmstart.adapters.opencode.messages import Conversation1
from warmstart.adapters.opencode.tables import Tables
from warmstart.adapters.opencode.v2.messages import Conversation2, first_directory, is_scripted
from warmstart.adapters.readers import Batch, Head, text_key
from warmstart.handoff.events import Event, Place, Prompt, Remark

VERSION = 4
_UNTITLED = "New session - "


def head(address: str) -> Head:
    with _session_at(address) as session:
        return _head(session)


def read(address: str, state: dict[str, Any]) -> Batch | None:
    with _session_at(address) as session:
        stored = session.stored
        noted = waits.noted(stored.id)
        new_state = {"revision": text_key(repr([VERSION, session.revision(), noted]))}
        if new_state == state:
            return None
        conversation = _conversation(session, noted)
        rows = takewhile(lambda row: row.id != stored.undone_from, session.rows())
        events = [event for row in rows for event in conversation.events(row)]
    if not events and (conversation.has_unknown_kind or conversation.damaged):
        raise TranscriptError(
            f"{address} has messages that are damaged or in an unknown format",
            "If OpenCode is newer, upgrade warmstart.",
        )
    damaged = conversation.damaged
    if not stored.started:
        damaged += 1  # The session's own row has no usable time.
    return Batch(_with_place_and_title(events, conversation.head.cwd, stored.title), new_state, True, damaged)


def models_used(address: str) -> list[str]:
    """PROVIDER/MODEL for each of the session's replies, in order."""
    with _session_at(address) as session:
        conversation = _conversation(session, {})
        for row in session.rows():
            list(conversation.events(row))
    return conversation.models


@contextmanager
def _session_at(address: str) -> Iterator[Tables | Export]:
    if os.path.isfile(address) and is_export(address):
        yield Export(address)
        return
    path, mark, session = address.rpartition("#ses_")
    if not mark:
        raise TranscriptError(f"{address} is a database of many sessions", f"Name one, as in {address}#ses_…")
    with opened(path) as database:
        yield Tables(database, path, f"ses_{session}")


def _head(session: Tables | Export) -> Head:
    stored = session.stored
    # Version 1's `opencode run` has nobody to ask, so it sets a permission for the question tool.
    scripted = stored.denies_questions or (stored.version == 2 and is_scripted(session.rows(), stored.has_agent))
    return Head(stored.id, stored.directory, stored.started, stored.is_subagent, scripted and not stored.is_subagent)


def _conversation(session: Tables | Export, noted: dict[str, waits.Wait]) -> Conversation:
    if session.stored.version == 1:
        return Conversation1(_head(session), noted)
    began_in = first_directory(session.rows()) or session.stored.directory
    return Conversation2(replace(_head(session), cwd=began_in), noted)


def _with_place_and_title(events: list[Event], cwd: str, title: str) -> list[Event]:
    if not events:
        return []
    first, *rest = events
    opening: list[Event] = [Place(first.at, cwd), first]
    if isinstance(first, Prompt) and title and not title.startswith(_UNTITLED):
        opening.append(Remark(first.at, "title", title))
    return opening + rest
