"""Changes that a person makes to a workstream, outside any session. Each returns the workstream as it then stands."""

import time

from msgspec.structs import replace

from warmstart.actions import summarising
from warmstart.adapters.transcripts import Transcript
from warmstart.capture import learning, reading
from warmstart.capture.erasing import remove_late_secrets
from warmstart.capture.publish import publish
from warmstart.errors import WarmstartError
from warmstart.handoff.state.edits import Author, Edit
from warmstart.launcher import files
from warmstart.store import edits as stored_edits
from warmstart.store import names, recent, sessions, workstreams
from warmstart.store.identity import project_id
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream, session_key
from warmstart.store.workstreams import Stop
from warmstart.system.checkout import locate
from warmstart.text.redactor import Redactor


def begin(project: Project, name: str = "", branch: str = "", chosen_id: str = "") -> Workstream:
    """A workstream that is stored with its first session or edit."""
    project.create()
    branch = branch or project.checkout.label
    head = project.checkout.head if branch == project.checkout.label else ""
    return Workstream(
        project.folder, chosen_id or files.new_id(), name=name, named=bool(name), branch=branch, head=head
    )


def named_or_begun(project: Project, name: str, branch: str = "", chosen_id: str = "") -> Workstream:
    existing = names.lookup(workstreams.load_all(project.folder), name) if name else None
    return existing or begin(project, name, branch, chosen_id)


def apply(project: Project, workstream: Workstream, command: str, edits: list[Edit], made_at: float = 0) -> Workstream:
    """`made_at` is for lines that were written earlier, so that they do not outrank later work."""
    project.ensure_on()
    with transaction(project):
        workstream = _stored(workstream)
        now = _now(project)
        if not workstream.branches:
            workstreams.add_stop(workstream, None, Stop(now, workstream.branch, workstream.head))
        scrubbed = project.erased.scrubbed
        edits = [replace(edit, text=scrubbed(edit.text), author=scrubbed(edit.author)) for edit in edits]
        stored_edits.add(workstream, command, edits, min(made_at or now, now), now, project.checkout.root)
        return _published(project, workstream, f"agent {command}")


def undo(project: Project, workstream: Workstream, by: Author) -> tuple[Workstream, str]:
    """Also returns the command that was taken back."""
    with transaction(project):
        workstream = _stored(workstream)
        last_edit = max((edit.at for edit in stored_edits.load(workstream, "")), default=0)
        if summarising.undo_if_after(workstream, last_edit):
            command = "refine"
        elif batch := stored_edits.undo(workstream, by, _now(project)):
            command = batch.command
        else:
            raise WarmstartError(f"{workstream.name} has no edit to undo", "See its versions:  agent log")
        return _published(project, workstream, "agent undo"), command


def rename(project: Project, workstream: Workstream, name: str) -> Workstream:
    with transaction(project):
        names.ensure_free(project, name, but=workstream.id)
        workstreams.update(_stored(workstream), name=name, named=True, renamed=time.time())
        return _published(project, workstream)


def set_done(project: Project, workstream: Workstream, is_done: bool) -> Workstream:
    with transaction(project):
        workstreams.update(_stored(workstream), done=time.time() if is_done else 0.0)
        return _published(project, workstream)


def mark_shared(project: Project, workstream: Workstream) -> None:
    with transaction(project):
        workstreams.update(workstream, shared=time.time())


def adopt(project: Project, workstream: Workstream, transcript: Transcript) -> Workstream | None:
    """Adds a past session, with its own date. None if it has no message from the user."""
    key = session_key(transcript.cli, transcript.session)
    checkout = locate(transcript.cwd or "/")
    is_of_this_project = project_id(project.home, checkout) == project.id
    root = checkout.root if is_of_this_project else transcript.cwd
    before = sessions.load(project.folder, key)
    origin = before.origin if before and before.origin.transcript else reading.unlaunched_origin(transcript, root)
    redactor = Redactor()
    stored = reading.read(project, transcript, origin, before, redactor)
    if stored.record.is_empty:
        return None
    with transaction(project, is_capture=True):
        workstream = _stored(workstream)
        now = time.time()
        workstreams.update(workstream, imported=now)
        sessions.save(workstream, key, stored)
        at = min(stored.record.ended, now) or now
        stop = Stop(
            at, workstream.branch, workstream.head, stored.record.head, origin.cli, origin.source, workstream.mode
        )
        workstreams.add_stop(workstream, key, stop)
        publish(project, workstream)
        if is_of_this_project:  # Else it may be anybody's session.
            learning.learn(project, stored.for_fold(key))
        remove_late_secrets(project, before, redactor.values)
        return workstreams.reloaded(workstream)


def _stored(workstream: Workstream) -> Workstream:
    """A session may have been captured or moved since the command first looked."""
    if latest := workstreams.load(workstream.project_folder, workstream.id):
        return latest
    if workstream.version:
        raise WarmstartError(f"{workstream.name} was emptied or deleted meanwhile")
    workstreams.add(workstream)
    return workstream


def _published(project: Project, workstream: Workstream, source: str = "") -> Workstream:
    publish(project, workstream, source)
    return workstreams.reloaded(workstream)


def _now(project: Project) -> float:
    now = time.time()
    return now + recent.read(project.folder).clock_shift(now)
