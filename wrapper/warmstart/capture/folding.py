"""The fold of a workstream, from a cached state, so that a capture costs the same at any age. Needs a transaction.

The cache has the state before a moment, `until`. It holds for as long as nothing before that moment changes.
"""

import hashlib
from collections.abc import Callable
from functools import cache, lru_cache, partial
from math import inf
from pathlib import Path

import msgspec
from msgspec import Struct

from warmstart.capture.reading import stored_session
from warmstart.handoff.markdown.history import session_page
from warmstart.handoff.session.exchanges import QUICK_QUESTION_PROMPTS, is_quick_question
from warmstart.handoff.session.record import Session
from warmstart.handoff.state.fold import advance, timeline
from warmstart.handoff.state.state import State
from warmstart.home import PACKAGE
from warmstart.launcher import files
from warmstart.store import sessions
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream

# A fold from the start holds about this many sessions in memory at once.
_AT_ONCE = 10

Loader = Callable[[str], Session | None]


class Outline(Struct, array_like=True):
    """Enough of a session to tell whether it must be read."""

    revision: str
    first: float
    last: float
    """The times of its first and last turns."""
    settled: float
    """More of the session would change nothing before this."""
    logged: str
    """A digest of its turns, without what git showed."""
    cached: str
    """A digest of its part in the cached state."""


class _Cache(Struct):
    code: int
    until: float = 0.0
    sessions: dict[str, Outline] = {}
    state: msgspec.Raw = msgspec.Raw(b"{}")
    checksum: str = ""
    format: int = files.FORMAT


def fold_of(project: Project, workstream: Workstream, open_since: float = inf) -> tuple[State, dict[str, Outline]]:
    """Also writes the history of each session that changed. Running sessions may add turns from `open_since` on."""
    path = f"{workstream.folder}/fold.json"
    old, load = _read(path), lru_cache(2 * _AT_ONCE)(partial(stored_session, project, workstream))
    known, holds = _survey(workstream, old, load)
    since, state = (old.until, msgspec.json.decode(old.state, type=State)) if holds else (0.0, State())
    latest = max(known.values(), key=lambda outline: outline.last, default=None)
    until = max(since, min(latest.settled if latest else 0.0, open_since))

    _advance(state, known, load, since, until)
    for key, outline in known.items():
        if outline.last >= min(until, old.until if old.sessions.get(key) is outline else until):
            outline.cached = _part_before(load(key), until)
    new = _Cache(_code(), until, known, msgspec.Raw(msgspec.json.encode(state)))
    new.checksum = _checksum(new)
    files.write_bytes(path, msgspec.json.encode(new), durable=False)
    _advance(state, known, load, until, inf)
    return state, known


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def _read(path: str) -> _Cache:
    """Empty if it is missing, damaged, or from other code."""
    try:
        found = msgspec.json.decode(Path(path).read_bytes(), type=_Cache)
    except (FileNotFoundError, ValueError, RecursionError):
        return _Cache(0)
    return found if (found.code, found.checksum) == (_code(), _checksum(found)) else _Cache(0)


def _checksum(found: _Cache) -> str:
    return digest([found.until, found.sessions, found.state])


@cache
def _code() -> int:
    return sum(files.stamp(str(path)) for part in ("handoff", "text") for path in Path(PACKAGE, part).rglob("*.py"))


def _survey(workstream: Workstream, old: _Cache, load: Loader) -> tuple[dict[str, Outline], bool]:
    """Each session's outline, and whether the cached state still holds."""
    known: dict[str, Outline] = {}
    holds, pages = True, set(files.stems(workstream.history_folder, ".md"))
    revisions = sessions.revisions(workstream)
    for key in sorted({*revisions, *old.sessions}):
        before = old.sessions.get(key)
        if before and key in pages and before.revision == revisions.get(key):
            known[key] = before
            continue
        session = load(key) if key in revisions else None
        holds = holds and _part_before(session, old.until) == (before.cached if before else "")
        if session:
            page = session_page(session).encode(errors="replace")
            files.write_bytes(f"{workstream.history_folder}/{key}.md", page, durable=False)
            known[key] = _outline(session, revisions[key])
    for key in pages.difference(revisions):
        files.remove(f"{workstream.history_folder}/{key}.md")
    return known, holds


def _outline(session: Session, revision: str) -> Outline:
    record = session.record
    times = [turn.at for turn in record.turns] or [record.started]
    # Whether a short session is only a quick question is not known until it ends.
    settled = times[-1] if len(record.prompts) > QUICK_QUESTION_PROMPTS else times[0]
    logged = [
        (turn.at, turn.text, [step for step in turn.steps if not step.kind.startswith("seen_")])
        for turn in record.turns
    ]
    return Outline(revision, times[0], times[-1], settled, digest(logged), _part_before(session, inf))


def _part_before(session: Session | None, until: float) -> str:
    if not session or not (turns := [turn for turn in session.record.turns if turn.at < until]):
        return ""
    about = [session.mode, session.deliberate, session.author, session.is_withdrawn]
    return digest([turns, *about, session.record.is_empty, is_quick_question(session)])


def _advance(state: State, known: dict[str, Outline], load: Loader, since: float, until: float) -> None:
    active = {key: outline for key, outline in known.items() if outline.last >= since and outline.first < until}
    starts = sorted(outline.first for outline in active.values() if outline.first > since)[_AT_ONCE::_AT_ONCE]
    for start, end in zip([since, *starts], [*starts, until], strict=True):
        present = (load(key) for key, outline in active.items() if outline.last >= start and outline.first < end)
        for exchange, turn in timeline(filter(None, present), start, end):
            advance(state, exchange, turn)
