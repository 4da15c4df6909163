"""Answers a loose question with the best passages of a project's sessions and notes."""

import contextlib

from warmstart.errors import UsageError, WarmstartError
from warmstart.handoff.state.edits import Edit
from warmstart.recall.hits import Dropped, Hit
from warmstart.recall.ranking import reranked
from warmstart.store import database, edits, launches, passages, sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.text.clipping import clipped
from warmstart.text.searching import phrases, searchable
from warmstart.text.terms import overlap, plain, terms

LONGEST_QUESTION = 1000
MOST_HITS = 20
_MOST_PHRASES = 24
# Repeats are among these, and are left out.
_LOOKED_AT = 80
_MOST_NOTES = 2
_NOTE_BYTES = 380
_SHARE_IN_A_NOTE = 0.6


def ensure_short(question: str) -> None:
    if len(question) > LONGEST_QUESTION:
        raise UsageError(
            f"the question has {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}",
            "Ask it in a few words.",
        )


def answer(project: Project, question: str) -> list[Hit]:
    """The best first."""
    wanted = phrases(question)[:_MOST_PHRASES]
    if not wanted:
        return []
    bring_index_up_to_date(project)
    asking = _turn_that_asks(project)
    by_text: dict[str, passages.Found] = {}
    for found in reranked(passages.best(project.folder, wanted, _LOOKED_AT), question):
        if (found.session, found.at) != asking:
            by_text.setdefault(found.text, found)
    best = list(by_text.values())[:MOST_HITS]
    root = project.checkout.root
    edited = [row["workstream"] for row in database.rows(project.folder, "SELECT DISTINCT workstream FROM edits")]
    owners = {one: workstreams.load(project.folder, one) for one in {*edited, *(found.workstream for found in best)}}
    corrections = {one: edits.load(owner, root) for one in edited if (owner := owners[one])}
    hits = [
        Hit(owner, root, note.at, "note", clipped(note.text, _NOTE_BYTES), best[0].score if best else 0.0)
        for one, note in _best_notes(corrections, question)
        if (owner := owners[one])
    ]
    for found in best:
        if owner := owners[found.workstream]:
            dropped = _dropped_since(found, corrections.get(owner.id, []))
            hits.append(Hit(owner, root, found.at, found.speaker, found.text, found.score, dropped))
    return hits


def bring_index_up_to_date(project: Project) -> None:
    passages.ensure_supported()
    if passages.is_behind(project.folder):
        with contextlib.suppress(OSError, WarmstartError), transaction(project, is_capture=True):
            passages.update(project.folder)  # In a sandbox this fails, and what is indexed must do.


def _turn_that_asks(project: Project) -> tuple[str, float] | None:
    """Inside a session, the user's question would be its own best answer."""
    launch = launches.enclosing()
    if not launch or not launch.sessions:
        return None
    key = list(launch.sessions)[-1]
    stored = None if launch.start_after(key) else sessions.load(project.folder, key)
    return (key, stored.record.turns[-1].at) if stored and stored.record.turns else None


def _best_notes(corrections: dict[str, list[Edit]], question: str) -> list[tuple[str, Edit]]:
    """Each after its workstream's id. Notes and imported lines are few, so they are read without an index."""
    wanted = terms(searchable(question))
    matches = []
    for workstream_id, standing in corrections.items():
        dropped = {edit.text for edit in standing if edit.action == "drop"}
        for edit in standing:
            share = overlap(wanted, terms(searchable(edit.text)))
            if edit.text not in dropped and share >= _SHARE_IN_A_NOTE:
                matches.append((share, workstream_id, edit))
    matches.sort(key=lambda match: (-match[0], -match[2].at))
    return [(workstream_id, edit) for _, workstream_id, edit in matches[:_MOST_NOTES]]


def _dropped_since(found: passages.Found, standing: list[Edit]) -> Dropped:
    """Else an agent that searches would take a rule that the user has withdrawn for one in force."""
    lines = [plain(edit.text) for edit in standing if edit.action == "drop" and edit.at >= found.at]
    held = [line for line in lines if line.strip() and line in plain(found.text)]
    if not held:
        return ""
    return "all" if plain(found.text) in held else "part"
