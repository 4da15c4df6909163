"""Session records, each with the place where reading its transcript stopped. A change needs a transaction."""

import msgspec
from msgspec import Struct

from warmstart.adapters.routes import Route
from warmstart.adapters.transcripts import Cursor
from warmstart.handoff.session.record import Record, Session, Step
from warmstart.handoff.session.sightings import with_sightings
from warmstart.handoff.session.summary import Attempt, with_summary
from warmstart.launcher import files
from warmstart.store import database
from warmstart.store.workstream import Workstream

LATEST = 25
_UPSERT = """
    INSERT INTO sessions (key, workstream, revision, started, ended, origin, content) VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET (workstream, revision, started, ended, origin, content) =
        (excluded.workstream, excluded.revision, excluded.started, excluded.ended, excluded.origin, excluded.content)
"""


class Origin(Struct, frozen=True):
    """All that is needed, beside the transcript, to make a session's record."""

    cli: str
    source: str
    transcript: str
    root: str
    mode: str
    deliberate: bool
    """It continues its workstream whatever it says, since the user or the placing chose that one."""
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
    package: str = ""
    """The package of a monorepo in which it began, relative to `root`."""

    @property
    def title(self) -> str:
        return f"{self.source}, by {self.author}" if self.author else self.source


class About(Struct, frozen=True):
    """What is known of a session without reading its record."""

    origin: Origin
    started: float
    ended: float


class StoredSession(Struct, frozen=True):
    origin: Origin
    record: Record
    cursor: Cursor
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


def load(project_folder: str, key: str) -> StoredSession | None:
    """None if there is none, or if it must be read from its transcript again."""
    rows = database.rows(project_folder, "SELECT origin, content FROM sessions WHERE key = ? AND content NOTNULL", key)
    try:
        return msgspec.json.decode(_joined(**rows[0]), type=StoredSession) if rows else None
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError):
        return None


def save(workstream: Workstream, key: str, session: StoredSession) -> None:
    """If another workstream had it, it moves here with its stops."""
    content = msgspec.structs.asdict(session)
    origin = msgspec.json.encode(content.pop("origin"))
    record = session.record
    values = (key, workstream.id, files.new_id(), record.started, record.ended, origin, msgspec.json.encode(content))
    database.change(workstream.project_folder, _UPSERT, *values)


def add_unread(workstream: Workstream, key: str, about: About | None) -> None:
    """For a session whose record is lost. It is read from its transcript when it is next needed."""
    known = (about.started, about.ended, msgspec.json.encode(about.origin)) if about else (0, 0, None)
    database.change(workstream.project_folder, _UPSERT, key, workstream.id, files.new_id(), *known, None)


def move(target: Workstream, key: str) -> None:
    database.change(target.project_folder, "UPDATE sessions SET workstream = ? WHERE key = ?", target.id, key)


def delete(project_folder: str, key: str) -> None:
    database.change(project_folder, "DELETE FROM sessions WHERE key = ?", key)


def revisions(workstream: Workstream) -> dict[str, str]:
    """By key, in the keys' order."""
    query = "SELECT key, revision FROM sessions INDEXED BY sessions_by_end WHERE workstream = ?"
    rows = database.rows(workstream.project_folder, query, workstream.id)
    return dict(sorted((row["key"], row["revision"]) for row in rows))


def keys(workstream: Workstream) -> list[str]:
    return list(revisions(workstream))


def latest_keys(project_folder: str, most: int) -> list[str]:
    """Of the whole project, the latest first."""
    query = "SELECT key FROM sessions ORDER BY ended DESC LIMIT ?"
    return [row["key"] for row in database.rows(project_folder, query, most)]


def owners(project_folder: str) -> dict[str, str]:
    """Each session's workstream, by key. The session that ended last comes last."""
    rows = database.rows(project_folder, "SELECT key, workstream FROM sessions ORDER BY ended, key")
    return {row["key"]: row["workstream"] for row in rows}


def latest(workstream: Workstream, most: int = LATEST) -> dict[str, About]:
    """By key. The one that ended last comes last. A negative `most` gives all."""
    query = "SELECT key, started, ended, origin FROM sessions WHERE workstream = ? AND origin NOTNULL"
    rows = database.rows(workstream.project_folder, f"{query} ORDER BY ended DESC LIMIT ?", workstream.id, most)
    return {row["key"]: _about(workstream.project_folder, row) for row in reversed(rows)}


def last(workstream: Workstream) -> About | None:
    return next(iter(latest(workstream, 1).values()), None)


def about(project_folder: str, key: str) -> About | None:
    query = "SELECT started, ended, origin FROM sessions WHERE key = ? AND origin NOTNULL"
    rows = database.rows(project_folder, query, key)
    return _about(project_folder, rows[0]) if rows else None


def has_news_for(workstream: Workstream, key: str) -> bool:
    """Whether other sessions or edits have added anything since that session began."""
    known = latest(workstream)
    started = known.pop(key).started if key in known else 0
    return workstream.edited > started or any(other.ended > started for other in known.values())


def _about(project_folder: str, row: database.Row) -> About:
    return About(database.decoded(project_folder, row["origin"], Origin), row["started"], row["ended"])


def _joined(origin: bytes, content: bytes) -> bytes:
    """The two columns as one JSON object."""
    return b'{"origin":' + origin + b"," + content[1:]
