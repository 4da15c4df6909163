"""Makes and extends session records from transcripts."""

import os

from msgspec.structs import replace

from warmstart.adapters.transcripts import Reading, Transcript, TranscriptError, identify
from warmstart.handoff.fold import Session
from warmstart.handoff.record import Record
from warmstart.handoff.recording import extend
from warmstart.store import sessions
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.workstreams import Workstream


def read(transcript: Transcript, origin: Origin, before: StoredSession | None = None) -> StoredSession:
    """Reads only what `before` has not seen."""
    reading = Reading(transcript, before.cursor if before else None)
    record = before.record if before and not reading.restarted else Record()
    events = (replace(event, at=event.at + origin.shift) for event in reading) if origin.shift else reading
    record = extend(record, events, os.fsencode(origin.root).decode(errors="replace"))
    return StoredSession(origin, record, reading.cursor)


def all_sessions(workstream: Workstream) -> list[Session]:
    """A damaged record is made again, if its transcript is still there. Needs the project's lock."""
    found = ((key, sessions.load(workstream, key) or _rebuilt(workstream, key)) for key in sessions.keys(workstream))
    return [stored.for_fold(key) for key, stored in found if stored]


def _rebuilt(workstream: Workstream, key: str) -> StoredSession | None:
    if not (origin := sessions.origin_of(workstream, key)):
        return None
    try:
        stored = read(identify(origin.transcript), origin)
    except TranscriptError:
        return None
    sessions.save(workstream, key, stored)
    return stored
