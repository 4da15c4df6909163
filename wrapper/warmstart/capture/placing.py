"""Which workstream a session belongs to."""

from collections.abc import Iterator

from warmstart.handoff.session.record import Session
from warmstart.handoff.state import belonging
from warmstart.handoff.state.belonging import Branch
from warmstart.launcher import files
from warmstart.store import edits, handoffs, names, sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.sessions import Origin
from warmstart.store.workstream import Workstream
from warmstart.text.terms import subject

_SESSIONS_COMPARED = 2
_OTHERS_COMPARED = 12


def place(project: Project, session: Session, origin: Origin, given: Workstream | None) -> Workstream | None:
    """None if it is new work. `given` is the workstream with which it was briefed. Needs a transaction."""
    name = belonging.looked_up(session)
    found = names.lookup(workstreams.load_all(project.folder), name) if name else None
    if found and not _only_looked(project, found, session):
        return found
    if given and belonging.stays_whatever_it_says(session):
        return given
    earlier = _earlier_sessions(project, given, session) if given else []
    best = belonging.match(session, belonging.topic_of(earlier))
    closest = None
    for other_id, topic in _other_topics(project, origin, session.record.branch, given):
        if (likeness := belonging.match(session, topic)) > best and not _holds_only(project, other_id, session):
            best = likeness
            closest = other_id
    if closest:
        return workstreams.load(project.folder, closest)
    if not given:
        return None
    branch = _branch(project, given, session)
    if best and branch is not Branch.OTHER:
        return given
    return None if belonging.is_unrelated(session, earlier, _notes(project, given), branch) else given


def is_unrelated_to(project: Project, workstream: Workstream, session: Session) -> bool:
    if belonging.stays_whatever_it_says(session):
        return False
    return belonging.is_unrelated(session, _earlier_sessions(project, workstream, session), _notes(project, workstream))


def begun(project: Project, chosen_id: str = "", name: str = "") -> Workstream:
    """It is stored with its first session."""
    return Workstream(project.folder, chosen_id or files.new_id(), name=name, named=bool(name))


def _only_looked(project: Project, workstream: Workstream, session: Session) -> bool:
    """The agent read it, but the user's request has no word of it, and the work that followed is unlike it."""
    topic = belonging.topic_of(_earlier_sessions(project, workstream, session))
    is_named = belonging.names_any(session, topic.terms | subject(workstream.name.replace("-", " ")))
    return not is_named and is_unrelated_to(project, workstream, session)


def _branch(project: Project, given: Workstream, session: Session) -> Branch:
    name = session.record.branch
    if name in ("", *names.TRUNK_BRANCHES):
        return Branch.SHARED
    # A running session may have been put there for the time being, which does not make its branch the work's.
    if name not in workstreams.branches_without(given, session.key):
        return Branch.OTHER
    others = (card for card in project.recent.cards if card.id != given.id and name in card.branches)
    return Branch.SHARED if any(not _holds_only(project, card.id, session) for card in others) else Branch.OWN


def _holds_only(project: Project, workstream_id: str, session: Session) -> bool:
    return sessions.keys(Workstream(project.folder, workstream_id)) == [session.key]


def _other_topics(
    project: Project, origin: Origin, branch: str, given: Workstream | None
) -> Iterator[tuple[str, belonging.Topic]]:
    """Of the latest workstreams. Those of another branch, worktree or package are joined only by name."""
    for card in project.recent.cards[:_OTHERS_COMPARED]:
        is_here = card.root in ("", origin.root) and (not origin.package or card.package in ("", origin.package))
        if not is_here or (branch and branch not in card.branches) or (given and card.id == given.id):
            continue
        handoff = handoffs.read_current(Workstream(project.folder, card.id)) or {}
        if outline := handoff.get("outline"):
            yield card.id, belonging.Topic(frozenset(outline["terms"]), frozenset(outline["files"]))


def _earlier_sessions(project: Project, workstream: Workstream, session: Session) -> list[Session]:
    keys = [key for key in sessions.latest(workstream) if key != session.key][-_SESSIONS_COMPARED:]
    return [stored.for_fold(key) for key in keys if (stored := sessions.load(project.folder, key))]


def _notes(project: Project, workstream: Workstream) -> list[str]:
    return [edit.text for edit in edits.load(workstream, project.checkout.root) if edit.action == "add"]
