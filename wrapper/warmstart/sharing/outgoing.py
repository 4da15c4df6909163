"""From the store to a bundle: redacted, and with no path of this machine."""

import getpass
import time

from msgspec.structs import replace

from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.state.fold import fold
from warmstart.sharing.bundle import About, Bundle, Position, SharedEdits, SharedSession, rewritten
from warmstart.store import edits, sessions
from warmstart.store.project import Project
from warmstart.store.rooted import uproot, without_home
from warmstart.store.sessions import StoredSession
from warmstart.store.workstreams import Workstream
from warmstart.system.git import Inquiry
from warmstart.system.git_process import answer
from warmstart.text.redact import clean

GIT_PATIENCE = 10.0
_MOST_FILES_NAMED = 8


def author_here(project: Project) -> str:
    return clean(answer(project.checkout.root, "config", "user.name") or getpass.getuser())[:60]


def bundle_of(project: Project, workstream: Workstream, author: str, with_position: bool = False) -> Bundle:
    """Needs the project's lock."""
    stored = {key: one for key in workstream.session_keys() if (one := sessions.load(workstream, key))}
    stored = {key: one for key, one in stored.items() if not _is_aside(key, one, stored)}
    latest = max(stored.values(), key=lambda one: one.record.ended, default=None)
    is_ours = with_position and latest and not latest.origin.author
    bundle = Bundle(
        About(
            workstream.name,
            workstream.renamed,
            _position(project, workstream, author, stored) if is_ours else Position(),
        ),
        {key: _shared(one, author) for key, one in stored.items()},
        {
            batch.id: SharedEdits("", "", (), True)
            if is_undone
            else SharedEdits(batch.author or author, batch.command, tuple(batch.edits))
            for _, batch, is_undone in edits.every_batch(workstream)
        },
    )
    roots = {project.checkout.root, *(one.record.root for one in stored.values())} - {""}

    def without_paths(text: str) -> str:
        for root in sorted(roots, key=len, reverse=True):
            text = uproot(text, root)
        return without_home(text)

    return screened(project, rewritten(bundle, without_paths))


def screened(project: Project, bundle: Bundle) -> Bundle:
    return rewritten(bundle, lambda text: project.erased.scrubbed(clean(text)))


def _is_aside(key: str, stored: StoredSession, everything: dict[str, StoredSession]) -> bool:
    """A quick question in the middle of the work is no part of it, unless it gave a rule."""
    if stored.origin.author or not is_quick_question(session := stored.for_fold(key)):
        return False
    return any(one.record.started < stored.record.started for one in everything.values()) and not fold([session]).rules


def _shared(stored: StoredSession, author: str) -> SharedSession:
    origin, record = stored.origin, replace(stored.record, root="", cwd="")
    summaries = tuple(one for one in stored.attempts if one.summary)
    return SharedSession(
        origin.author or author,
        origin.cli,
        origin.source,
        origin.mode,
        origin.deliberate,
        record,
        stored.seen,
        summaries,
    )


def _position(project: Project, workstream: Workstream, author: str, stored: dict[str, StoredSession]) -> Position:
    """Git as it is now, if the work's branch is checked out: the person may have committed since the session."""
    head, paths = workstream.head, []
    if project.checkout.label == workstream.branch:
        now = Inquiry(project.checkout).snapshot(GIT_PATIENCE)
        head, paths = now["head"], [file["path"] for file in now["status"]["files"]] if now["status"] else []
    turns = (turn for key, one in stored.items() for turn in one.for_fold(key).record.turns)
    touched = {step.text for turn in turns for step in turn.of_kind("changed", "deleted", "seen_change")}
    # Git names a new folder, and not the files in it.
    ours = tuple(path for path in paths if any(one.startswith(path) for one in touched))[:_MOST_FILES_NAMED]
    return Position(time.time(), author, workstream.branch[:200], head, workstream.base, ours)
