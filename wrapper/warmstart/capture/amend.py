"""Changes that a person makes to a workstream, outside any session. Each takes the project's lock."""

import time

from msgspec.structs import replace

from warmstart.adapters.transcripts import Transcript
from warmstart.capture import learning, reading, summarising
from warmstart.capture.erasing import remove_late_secrets
from warmstart.capture.publish import publish
from warmstart.errors import WarmstartError
from warmstart.handoff.state.edits import Author, Edit
from warmstart.store import edits as stored_edits
from warmstart.store import names, sessions, workstreams
from warmstart.store.identity import project_id
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.workstreams import Workstream
from warmstart.system import files
from warmstart.system.checkout import Checkout
from warmstart.text.redactor import Redactor


def begin(project: Project, name: str = "", branch: str = "", chosen_id: str = "") -> Workstream:
    """A workstream that is stored with its first session or edit."""
    project.create()
    workstream = Workstream(project.folder, chosen_id or files.new_id())
    workstream.name, workstream.named = name, bool(name)
    workstream.branch = branch or project.checkout.label
    workstream.head = project.checkout.head if workstream.branch == project.checkout.label else ""
    return workstream


def apply(project: Project, workstream: Workstream, command: str, edits: list[Edit], made_at: float = 0) -> None:
    """`made_at` is for lines that were written earlier, so that they do not outrank later work."""
    project.ensure_on()
    scrubbed = project.erased.scrubbed
    edits = [replace(edit, text=scrubbed(edit.text), author=scrubbed(edit.author)) for edit in edits]
    with project.lock():
        _refresh(project, workstream)
        workstream.edited = workstream.active
        workstream.save()
        at = min(made_at or workstream.edited, workstream.edited)
        stored_edits.add(workstream, command, edits, at, project.checkout.root)
        publish(project, workstream, f"agent {command}")


def undo(project: Project, workstream: Workstream, by: Author) -> str:
    """Returns the command that was taken back."""
    with project.lock():
        _refresh(project, workstream)
        last_edit = max((edit.at for edit in stored_edits.load(workstream, "")), default=0)
        if summarising.undo_if_after(workstream, last_edit):
            command = "refine"
        elif batch := stored_edits.undo(workstream, by):
            command = batch.command
        else:
            raise WarmstartError(f"{workstream.name} has no edit to undo", "See its versions:  agent log")
        workstream.edited = workstream.active
        publish(project, workstream, "agent undo")
        return command


def rename(project: Project, workstream: Workstream, name: str) -> None:
    with project.lock():
        names.ensure_free(project, name, but=workstream.id)
        _reload(project, workstream)
        workstream.name, workstream.named, workstream.renamed = name, True, time.time()
        publish(project, workstream)


def set_done(project: Project, workstream: Workstream, is_done: bool) -> None:
    with project.lock():
        _reload(project, workstream)
        workstream.done = time.time() if is_done else 0.0
        workstream.save()
        Recent(project.folder, rebuild=True).save(time.time())


def mark_shared(project: Project, workstream: Workstream) -> None:
    with project.lock():
        _reload(project, workstream)
        workstream.shared = time.time()
        workstream.save()


def adopt(project: Project, workstream: Workstream, transcript: Transcript) -> bool:
    """Add a past session, with its own date. False if it has no message from the user."""
    key = workstreams.session_key(transcript.cli, transcript.session)
    checkout = Checkout(transcript.cwd or "/")
    is_of_this_project = project_id(project.home, checkout) == project.id
    root = checkout.root if is_of_this_project else transcript.cwd
    before = sessions.load(workstream, key)
    origin = before.origin if before and before.origin.transcript else reading.unlaunched_origin(transcript, root)
    redactor = Redactor()
    stored = reading.read(project, transcript, origin, before, redactor)
    if stored.record.is_empty:
        return False
    with project.lock():
        _reload(project, workstream)
        workstream.imported = time.time()
        workstream.active = max(workstream.active, min(stored.record.ended, workstream.imported) or workstream.imported)
        workstream.branches[workstream.branch] = max(workstream.branches.get(workstream.branch, 0), workstream.active)
        if all(stored.record.ended >= other["ended"] for other in workstream.sessions.values()):
            workstream.cli, workstream.source = origin.cli, origin.source
        workstream.base = workstream.base or stored.record.head
        workstream.save()
        sessions.save(workstream, key, stored)
        publish(project, workstream)
        if is_of_this_project:  # Else it may be anybody's session.
            learning.learn(project.folder, stored.for_fold(key))
        remove_late_secrets(project, before, redactor.values)
    return True


def _reload(project: Project, workstream: Workstream) -> None:
    """A session may have been captured since the command first looked."""
    if latest := workstreams.load(project.folder, workstream.id):
        vars(workstream).update(vars(latest))


def _refresh(project: Project, workstream: Workstream) -> None:
    """Attention from a person counts as activity, however old the sessions are."""
    _reload(project, workstream)
    now = time.time()
    workstream.active = now + Recent(project.folder).clock_shift(now)
    if not workstream.branches:
        workstream.branches[workstream.branch] = workstream.active
