"""Reads the JSON files of formats 1 and 2.

Format 1 kept notes, answers and task lists as strings, and its releases knew fewer kinds of secret.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from warmstart.handoff.events import Todo
from warmstart.handoff.session.record import Step
from warmstart.handoff.session.steps import without_reasoning
from warmstart.store.sessions import StoredSession
from warmstart.system import documents
from warmstart.text.nested import map_strings
from warmstart.text.redact import clean

T = TypeVar("T")

_NO_PEOPLES_TEXT = ("root", "sessions", "session", "name", "branch")
_TODO_STATUSES = ("pending", "in_progress", "completed")


def document(path: Path, shape: Mapping[str, object]) -> Any:
    """None if the file is missing, or damaged and now set aside."""
    found = documents.read(str(path), shape)
    if found and found["format"] == 1:
        return map_strings(clean, found, _NO_PEOPLES_TEXT)
    return found


def typed(path: Path, kind: type[T]) -> T | None:
    return _converted(documents.read(str(path), {}), kind, path)


def session(path: Path) -> StoredSession | None:
    found = documents.read(str(path), {})
    stored = _converted(found, StoredSession, path)
    if not stored or found["format"] > 1:
        return stored
    turns = [
        replace(turn, text=clean(turn.text), steps=tuple(map(typed_step, turn.steps))) for turn in stored.record.turns
    ]
    cursor = replace(stored.cursor, state=map_strings(clean, stored.cursor.state))
    return replace(stored, record=replace(stored.record, turns=tuple(turns)), cursor=cursor)


def typed_step(step: Step) -> Step:
    """From a step of format 1."""
    text = clean(step.text)
    if step.kind in ("note", "answer"):
        topic, _, text = text.partition(": " if step.kind == "note" else "\n")
        return replace(step, topic=topic, text=text)
    if step.kind == "todos":
        lines = (line.partition(" ") for line in text.split("\n"))
        # A long list was cut, perhaps within a line.
        whole = [{"status": status, "text": task} for status, _, task in lines if status in _TODO_STATUSES]
        return replace(step, text="", todos=msgspec.convert(whole, tuple[Todo, ...]))
    if step.kind in ("conclusion", "narration"):
        text = without_reasoning(text)
    return replace(step, text=text)


def _converted(found: Any, kind: type[T], path: Path) -> T | None:
    if found is None:
        return None
    try:
        return msgspec.convert(found, kind)
    except msgspec.ValidationError:
        documents.set_aside(str(path))
        return None
