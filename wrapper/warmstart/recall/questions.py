"""Answers a loose question with the best passages of a project's sessions and notes."""

import contextlib

from warmstart.errors import UsageError, WarmstartError
from warmstart.handoff.state.edits import last_of_each_line
from warmstart.recall import dropped_rules
from warmstart.recall.hits import Hit
from warmstart.recall.ranking import reranked
from warmstart.store import database, edits, launches, passages, sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.text.clipping import clipped
from warmstart.text.searching import phrases, searchable
from warmstart.text.terms import overlap, terms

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
    owners = {one: workstreams.load(project.folder, one) for one in {found.workstream for found in best}}
    hits = _in_notes(project, question, best[0].score if best else 0.0)
    for found in best:
        if owner := owners[found.workstream]:
            hits.append(Hit(owner, project.checkout.root, found.at, found.speaker, found.text, found.score))
    return dropped_rules.marked(hits)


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


def _in_notes(project: Project, question: str, score: float) -> list[Hit]:
    """Notes and imported lines are few, so they are read without an index. They rank with the best passage."""
    wanted = terms(searchable(question))
    root = project.checkout.root
    matches = []
    for row in database.rows(project.folder, "SELECT DISTINCT workstream FROM edits"):
        workstream = workstreams.load(project.folder, row["workstream"])
        standing = edits.load(workstream, root) if workstream else []
        for edit in last_of_each_line(standing):
            share = overlap(wanted, terms(searchable(edit.text)))
            if workstream and edit.action == "add" and share >= _SHARE_IN_A_NOTE:
                matches.append((share, Hit(workstream, root, edit.at, "note", clipped(edit.text, _NOTE_BYTES), score)))
    matches.sort(key=lambda match: (-match[0], -match[1].at))
    return [hit for _, hit in matches[:_MOST_NOTES]]
