"""A workstream as it travels: a flat set of JSON files. Each machine that pushes replaces only its own."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from warmstart.errors import WarmstartError
from warmstart.handoff.session.record import Record, Step
from warmstart.handoff.session.summary import Attempt
from warmstart.handoff.state.edits import Edit
from warmstart.store.edits import PULLED_HANDOFF
from warmstart.store.project import Project
from warmstart.text.nested import map_strings
from warmstart.text.redact import clean

# Format 2 had only sessions and edits, with no senders.
FORMAT = 3
_ABOUT = "workstream.json"
_FILE = re.compile(
    r"(?:handoff-(?P<sender>[0-9a-f]{16})|session-(?P<session>[a-z0-9_]{1,30}-[a-z0-9-]{1,64})"
    r"|edits-(?P<edits>\d{1,20}))\.json"
)
_MOST_LINES = 1500
_MOST_CLOCK_ERROR = 86400
# Our own words, which no redaction or erasure may touch.
_STRUCTURE = ("kind", "via", "action", "by", "status", "head", "base", "cli", "mode", "command", "sender", "dropped")
T = TypeVar("T", bound=Struct)
Label = Annotated[str, Meta(max_length=200)]
CommitId = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{7,64})?\Z")]


class SharedSession(Struct, frozen=True):
    author: Label
    cli: Label
    source: Label
    mode: Label
    deliberate: bool
    record: Record
    seen: tuple[Step, ...] = ()
    summaries: tuple[Attempt, ...] = ()
    sender: Label = ""


class SharedEdits(Struct, frozen=True):
    """One command's."""

    author: Label
    command: Label
    edits: tuple[Edit, ...] = ()
    is_undone: bool = False
    """Only in format 2. Now an edit that is undone is left out."""
    sender: Label = ""


class Position(Struct, frozen=True, omit_defaults=True):
    """Where the work stood on one machine."""

    author: Label = ""
    branch: Label = ""
    head: CommitId = ""
    base: CommitId = ""
    uncommitted: tuple[str, ...] = ()
    worked: float = 0.0
    """When its last session ended."""
    cli: Label = ""
    source: Label = ""
    mode: Label = ""


class SharedLine(Struct, frozen=True):
    at: float
    kind: Label
    text: str


class SharedHandoff(Struct, frozen=True, omit_defaults=True):
    """The lines of a handoff that were made on one machine."""

    author: Label
    lines: Annotated[tuple[SharedLine, ...], Meta(max_length=_MOST_LINES)] = ()
    number: int = 0
    """Counts that machine's pushes. 0 says that somebody who had pulled the lines passed them on."""
    position: Position = Position()
    dropped: dict[Annotated[str, Meta(pattern=r"\A[0-9a-f]{8}\Z")], float] = {}
    """When its author dropped lines that came from their other machines, by each line's fingerprint."""


class About(Struct, frozen=True):
    name: Label
    renamed: float = 0.0
    position: Position | None = None
    """Only from format 2. Now each handoff has its own."""
    format: int = FORMAT


class Bundle(Struct, frozen=True):
    about: About
    handoffs: dict[str, SharedHandoff] = {}
    """By sender."""
    sessions: dict[str, SharedSession] = {}
    edits: dict[str, SharedEdits] = {}

    def has_history_from(self, sender: str) -> bool:
        parts: list[SharedSession | SharedEdits] = [*self.sessions.values(), *self.edits.values()]
        return any(sender_of(part.sender, part.author) == sender for part in parts)


class _Format(Struct):
    format: int


def sender_of(sender: str, author: str) -> str:
    """What format 2 sent is told apart by its author alone."""
    return sender or hashlib.sha256(author.encode(errors="replace")).hexdigest()[:16]


def rewritten(part: T, change: Callable[[str], str]) -> T:
    """With every text in it changed."""
    plain = msgspec.to_builtins(part)
    return msgspec.convert(map_strings(change, plain, _STRUCTURE), type(part))


def screened(project: Project, part: T) -> T:
    return rewritten(part, lambda text: project.erased.scrubbed(clean(text)))


def as_files(bundle: Bundle) -> dict[str, bytes]:
    parts: dict[str, object] = {_ABOUT: bundle.about}
    parts |= {f"handoff-{sender}.json": handoff for sender, handoff in bundle.handoffs.items()}
    parts |= {f"session-{key}.json": session for key, session in bundle.sessions.items()}
    parts |= {f"edits-{key}.json": batch for key, batch in bundle.edits.items()}
    return {name: msgspec.json.encode(part) + b"\n" for name, part in parts.items()}


def from_files(found: dict[str, bytes]) -> Bundle:
    """They may be anybody's work. A name is never used as a path unless it has our form."""
    name = _ABOUT
    try:
        if (number := msgspec.json.decode(found.get(name, b""), type=_Format).format) > FORMAT:
            raise WarmstartError(f"it has format {number}, from a newer warmstart: upgrade to read it")
        bundle = Bundle(msgspec.json.decode(found[name], type=About))
        for name in sorted(found.keys() - {_ABOUT}):
            if not (match := _FILE.fullmatch(name)):
                raise WarmstartError(f"it has a file that is none of ours: {name[:80]}")
            if match["sender"]:
                bundle.handoffs[match["sender"]] = msgspec.json.decode(found[name], type=SharedHandoff)
            elif match["session"]:
                bundle.sessions[match["session"]] = msgspec.json.decode(found[name], type=SharedSession)
            else:
                bundle.edits[match["edits"]] = msgspec.json.decode(found[name], type=SharedEdits)
    except (ValueError, RecursionError) as error:
        raise WarmstartError(f"its {name} is damaged ({error})") from None
    if not all(_is_whole(key, batch) for key, batch in bundle.edits.items()):
        raise WarmstartError("it has edits that are damaged")
    return bundle


def ensure_believable_times(bundle: Bundle) -> None:
    """Work from the future would stay the latest until then."""
    if not all(0 <= at <= time.time() + _MOST_CLOCK_ERROR for at in _times(bundle)):
        raise WarmstartError(
            f"{bundle.about.name} has times in the future, so a clock is wrong here or there, and it is left out",
            "Set that clock. If it was the sender's, they must push again.",
        )


def _is_whole(key: str, batch: SharedEdits) -> bool:
    has_its_time = all(abs(edit.at - int(key) / 1e6) < 1e-5 for edit in batch.edits)
    return batch.is_undone != bool(batch.edits) and has_its_time and batch.command != PULLED_HANDOFF


def _times(bundle: Bundle) -> Iterator[float]:
    yield bundle.about.renamed
    yield from (int(key) / 1e6 for key in bundle.edits)
    for handoff in bundle.handoffs.values():
        yield from (handoff.position.worked, *handoff.dropped.values(), *(line.at for line in handoff.lines))
    for session in bundle.sessions.values():
        yield from (session.record.started, session.record.ended)
        yield from (at for turn in session.record.turns for at in (turn.at, *(step.at for step in turn.steps)))
        yield from (*(step.at for step in session.seen), *(attempt.at for attempt in session.summaries))
