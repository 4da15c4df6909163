"""Session records on disk, each with the place where reading its transcript stopped."""

import msgspec
from msgspec import Struct

from warmstart.adapters.transcripts import Cursor
from warmstart.handoff.session.record import Record
from warmstart.handoff.state.fold import Session
from warmstart.store.workstreams import Workstream
from warmstart.system import files, typed


class Origin(Struct, frozen=True):
    """All that is needed, beside the transcript, to make a session's record."""

    cli: str
    source: str
    transcript: str
    root: str
    mode: str
    deliberate: bool
    shift: float = 0.0


class StoredSession(Struct, frozen=True):
    origin: Origin
    record: Record
    cursor: Cursor
    format: int = files.FORMAT

    def for_fold(self, key: str) -> Session:
        return Session(key, self.origin.source, self.record, self.origin.mode, self.origin.deliberate)


def keys(workstream: Workstream) -> list[str]:
    return sorted({*workstream.sessions, *files.stems(f"{workstream.folder}/sessions", ".json")})


def load(workstream: Workstream, key: str) -> StoredSession | None:
    return typed.read(f"{workstream.folder}/sessions/{key}.json", StoredSession)


def save(workstream: Workstream, key: str, session: StoredSession) -> None:
    typed.write(f"{workstream.folder}/sessions/{key}.json", session)
    times = {"started": session.record.started, "ended": session.record.ended}
    workstream.sessions[key] = msgspec.to_builtins(session.origin) | times


def origin_of(workstream: Workstream, key: str) -> Origin | None:
    """The copy in the workstream's file, for when the session's own is damaged."""
    try:
        return msgspec.convert(workstream.sessions.get(key), Origin)
    except msgspec.ValidationError:
        return None
