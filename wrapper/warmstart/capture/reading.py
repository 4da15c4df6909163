"""Makes and extends session records from transcripts."""

import os
from math import inf

from msgspec.structs import replace

from warmstart import adapters
from warmstart.adapters.locating import locator
from warmstart.adapters.transcripts import Cursor, Reading, Transcript, TranscriptError, identify
from warmstart.capture.screening import screened
from warmstart.handoff.session.record import DEFAULT_MODE, Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.store import sessions
from warmstart.store.project import Project
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.workstream import Workstream
from warmstart.system.checkout import locate
from warmstart.text.nested import map_strings
from warmstart.text.redactor import Redactor

_ROUNDING = 0.001


def read(
    project: Project, transcript: Transcript, origin: Origin, before: StoredSession | None, redactor: Redactor
) -> StoredSession:
    """Reads only what `before` has not seen. Raises TurnedOffError."""
    has_cursor = before is not None and bool(before.cursor.offset or before.cursor.state)
    reading = Reading(transcript, before.cursor if before and has_cursor else None)
    record = before.record if before and has_cursor and not reading.restarted else Record()
    shifted = (replace(event, at=event.at + origin.shift) for event in reading) if origin.shift else reading
    events = screened(project, transcript.cwd or origin.root, shifted, origin.forced)
    record = extend(record, events, os.fsencode(origin.root).decode(errors="replace"), redactor)
    cursor = replace(reading.cursor, state=map_strings(project.erased.scrubbed, reading.cursor.state))
    if redactor.values:
        # We keep nothing by which to know them again, so the next reading finds them afresh, from the start.
        cursor = Cursor(damaged=cursor.damaged)
    if not before:
        return StoredSession(origin, record, cursor)
    is_from_the_start = reading.restarted or not has_cursor
    has_no_news = record.ended - origin.shift <= before.record.ended - before.origin.shift + _ROUNDING
    is_shorter = _size(record) < _size(before.record)
    if is_from_the_start and has_no_news and is_shorter and os.path.isfile(transcript.path):
        return before  # The file has lost its end, and our record is the better one.
    # A summary of turns that were taken back would tell of them still.
    gone = min({turn.at for turn in before.record.turns} - {turn.at for turn in record.turns}, default=inf)
    attempts = tuple(replace(tried, summary=None) if tried.covers >= gone else tried for tried in before.attempts)
    route = before.route if record.ended == before.record.ended else None  # Only a launch knows where new turns went.
    return StoredSession(origin, record, cursor, seen=before.seen, attempts=attempts, route=route)


def _size(record: Record) -> tuple[int, int]:
    """Its turns, and the steps of the last."""
    return len(record.turns), sum(len(turn.steps) for turn in record.turns[-1:])


def unlaunched_origin(transcript: Transcript, root: str) -> Origin:
    """For a session of which we have no launch."""
    return Origin(transcript.cli, adapters.load(transcript.cli).title, transcript.path, root, DEFAULT_MODE, False)


def stored_session(project: Project, workstream: Workstream, key: str) -> Session | None:
    """A damaged record is made again, if its transcript is still there. Needs a transaction."""
    stored = sessions.load(project.folder, key) or _rebuilt(project, workstream, key)
    return stored.for_fold(key) if stored else None


def _rebuilt(project: Project, workstream: Workstream, key: str) -> StoredSession | None:
    """The log may have been moved or compressed since, and the note of its origin may be lost too."""
    about = sessions.about(project.folder, key)
    origin = about.origin if about else None
    cli, _, session = key.partition("-")
    try:
        if origin and any(map(os.path.isfile, (origin.transcript, origin.transcript.rpartition("#")[0]))):
            paths = [origin.transcript]
        else:
            paths = locator(cli).past_transcripts(session=session) if cli in adapters.names() else []
        if not paths:
            return None
        transcript = identify(paths[0])
        origin = origin or unlaunched_origin(transcript, locate(transcript.cwd).root)
        stored = read(project, transcript, replace(origin, transcript=transcript.path), None, Redactor())
    except TranscriptError:
        return None
    sessions.save(workstream, key, stored)
    return stored
