"""A workstream as it travels: a flat set of JSON files. Two bundles merge to the same one in any order."""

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
from warmstart.store.erased import MARK
from warmstart.system import files
from warmstart.text.nested import map_strings

_ABOUT = "workstream.json"
_FILE = re.compile(r"(?:session-(?P<session>[a-z0-9_]{1,30}-[a-z0-9-]{1,64})|edits-(?P<edits>\d{1,20}))\.json")
_MOST_CLOCK_ERROR = 86400
# Our own words, which no redaction or erasure may touch.
_STRUCTURE = ("kind", "via", "action", "by", "status", "head", "base", "cli", "mode", "command")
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


class SharedEdits(Struct, frozen=True):
    """One command's. Once it is undone, only that fact travels."""

    author: Label
    command: Label
    edits: tuple[Edit, ...] = ()
    is_undone: bool = False


class Position(Struct, frozen=True):
    """Where git stood on the machine that did the latest work."""

    at: float = 0.0
    author: Label = ""
    branch: Label = ""
    head: CommitId = ""
    base: CommitId = ""
    uncommitted: tuple[str, ...] = ()


class About(Struct, frozen=True):
    name: Label
    renamed: float = 0.0
    position: Position = Position()
    format: int = files.FORMAT


class Bundle(Struct, frozen=True):
    about: About
    sessions: dict[str, SharedSession] = {}
    edits: dict[str, SharedEdits] = {}


T = TypeVar("T", SharedSession, SharedEdits)


def merged(a: Bundle, b: Bundle) -> Bundle:
    """A union. Of two copies of one file, the one that got further stays, and then the one with more erased."""
    renamed = max(a.about, b.about, key=lambda about: about.renamed)
    position = max(a.about.position, b.about.position, key=lambda one: (one.at, msgspec.json.encode(one)))
    return Bundle(
        About(renamed.name, renamed.renamed, position), _union(a.sessions, b.sessions), _union(a.edits, b.edits)
    )


def rewritten(bundle: Bundle, change: Callable[[str], str]) -> Bundle:
    """With every text in it changed."""
    plain = msgspec.to_builtins(bundle)
    return msgspec.convert(map_strings(change, plain, _STRUCTURE), Bundle)


def as_files(bundle: Bundle) -> dict[str, bytes]:
    parts: dict[str, object] = {f"session-{key}.json": one for key, one in bundle.sessions.items()}
    parts |= {f"edits-{key}.json": one for key, one in bundle.edits.items()}
    return {name: msgspec.json.encode(part) + b"\n" for name, part in {_ABOUT: bundle.about, **parts}.items()}


def from_files(found: dict[str, bytes]) -> Bundle:
    """They may be anybody's work. A name is never used as a path unless it has our form."""
    if files.parse(found.get(_ABOUT, b""), _ABOUT, {}) is None:
        raise WarmstartError(f"its {_ABOUT} is missing or damaged")
    name = _ABOUT
    try:
        bundle = Bundle(msgspec.json.decode(found[name], type=About))
        for name in found.keys() - {_ABOUT}:
            if not (match := _FILE.fullmatch(name)):
                raise WarmstartError(f"it has a file that is none of ours: {name[:80]}")
            if match["session"]:
                bundle.sessions[match["session"]] = msgspec.json.decode(found[name], type=SharedSession)
            else:
                bundle.edits[match["edits"]] = msgspec.json.decode(found[name], type=SharedEdits)
    except (ValueError, RecursionError) as error:
        raise WarmstartError(f"its {name} is damaged ({error})") from None
    if not all(0 <= at <= time.time() + _MOST_CLOCK_ERROR for at in _times(bundle)):
        raise WarmstartError("it has times in the future, so a clock is wrong here or there")
    if not all(
        one.is_undone != bool(one.edits) and all(abs(edit.at - int(key) / 1e6) < 1e-5 for edit in one.edits)
        for key, one in bundle.edits.items()
    ):
        raise WarmstartError("it has edits that are damaged")
    return bundle


def _union(a: dict[str, T], b: dict[str, T]) -> dict[str, T]:
    return {key: max(filter(None, (a.get(key), b.get(key))), key=_progress) for key in sorted({*a, *b})}


def _progress(part: SharedSession | SharedEdits) -> tuple[object, ...]:
    data = msgspec.json.encode(part)
    if isinstance(part, SharedEdits):
        return part.is_undone, data.count(MARK.encode()), data
    summaries = [(one.at, one.is_undone) for one in reversed(part.summaries)]
    steps = sum(len(turn.steps) for turn in part.record.turns)
    return part.record.ended, steps + len(part.seen), summaries, data.count(MARK.encode()), data


def _times(bundle: Bundle) -> Iterator[float]:
    yield from (bundle.about.renamed, bundle.about.position.at)
    yield from (int(key) / 1e6 for key in bundle.edits)
    for session in bundle.sessions.values():
        yield from (session.record.started, session.record.ended)
        yield from (at for turn in session.record.turns for at in (turn.at, *(step.at for step in turn.steps)))
        yield from (*(step.at for step in session.seen), *(attempt.at for attempt in session.summaries))
