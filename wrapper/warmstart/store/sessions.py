"""Session records on disk, each with the place where reading its transcript stopped."""

import os
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from warmstart.adapters.routes import Route
from warmstart.adapters.transcripts import Cursor
from warmstart.handoff.session.record import Record, Session, Step
from warmstart.handoff.session.sightings import with_sightings
from warmstart.handoff.session.summary import Attempt, with_summary
from warmstart.store import format_1
from warmstart.store.workstreams import LATEST_SESSIONS, Workstream
from warmstart.system import files, typed
from warmstart.text.nested import map_strings
from warmstart.text.redact import clean


class Origin(Struct, frozen=True):
    """All that is needed, beside the transcript, to make a session's record."""

    cli: str
    source: str
    transcript: str
    root: str
    mode: str
    deliberate: bool
    shift: float = 0.0
    forced: bool = False
    """A variable turned us on for its launch, whatever the settings file says."""
    author: str = ""
    """Set if the session was pulled from another machine."""
    sender: str = ""
    """That machine's id for the workstream. Earlier releases sent none."""
    is_own: bool = False
    """It was pulled, and its author has the user's own name."""
    is_withdrawn: bool = False

    @property
    def title(self) -> str:
        return f"{self.source}, by {self.author}" if self.author else self.source


class StoredSession(Struct, frozen=True):
    origin: Origin
    record: Record
    cursor: Cursor
    format: int = files.FORMAT
    seen: tuple[Step, ...] = ()
    """What git showed. It is kept apart, since the record is made again when its transcript is rewritten."""
    attempts: tuple[Attempt, ...] = ()
    """The requests for a model's summary."""
    route: Route | None = None
    """Where all of its requests went. None if some were made without us."""

    def for_fold(self, key: str) -> Session:
        record = with_summary(with_sightings(self.record, self.seen), self.attempts)
        origin = self.origin
        author = "" if origin.is_own else origin.author
        return Session(key, origin.title, record, origin.mode, origin.deliberate, author, origin.is_withdrawn)


def path_of(workstream: Workstream, key: str) -> str:
    return f"{workstream.folder}/sessions/{key}.json"


def load(workstream: Workstream, key: str) -> StoredSession | None:
    stored = typed.read(path_of(workstream, key), StoredSession)
    if stored and stored.format == 1:
        cursor = replace(stored.cursor, state=map_strings(clean, stored.cursor.state))
        return replace(stored, record=format_1.upgraded(stored.record), cursor=cursor, format=files.FORMAT)
    return stored


def save(workstream: Workstream, key: str, session: StoredSession) -> None:
    typed.write(path_of(workstream, key), session)
    times = {"started": session.record.started, "ended": session.record.ended}
    workstream.sessions = _latest(workstream.sessions | {key: msgspec.to_builtins(session.origin) | times})


def hand_over(source: Workstream, target: Workstream, key: str) -> None:
    """One rename moves it, so after a kill it is in exactly one of the two."""
    if about := source.sessions.pop(key, None):
        target.sessions = _latest(target.sessions | {key: about})
    source.save()
    files.remove(f"{source.history_folder}/{key}.md")
    files.make_folder(f"{target.folder}/sessions")
    os.rename(path_of(source, key), path_of(target, key))
    target.save()


def _latest(known: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return dict(sorted(known.items(), key=lambda pair: pair[1]["ended"])[-LATEST_SESSIONS:])


def origin_of(workstream: Workstream, key: str) -> Origin | None:
    """The copy in the workstream's file, for when the session's own is damaged."""
    try:
        return msgspec.convert(workstream.sessions.get(key), Origin)
    except msgspec.ValidationError:
        return None
