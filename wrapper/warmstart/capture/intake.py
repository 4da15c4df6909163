"""Files a launch's sessions under their workstreams. Needs the project's lock."""

import time
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from warmstart import adapters
from warmstart.adapters.transcripts import Transcript, TranscriptError, identify
from warmstart.capture import learning, reading
from warmstart.capture.publish import publish
from warmstart.capture.screening import TurnedOffError
from warmstart.handoff.session.sightings import sightings
from warmstart.store import names, sessions, workstreams
from warmstart.store.launches import Launch
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.workstreams import Workstream
from warmstart.system import files, git
from warmstart.system.checkout import Checkout
from warmstart.system.errorlog import log_error


class CaptureResult(Struct):
    """What the exit line says. `tokens` is 0 until the handoff is saved."""

    workstream: Workstream | None = None
    tokens: int = 0
    limited: bool = False
    damaged_lines: int = 0
    warning: str = ""


Listener = Callable[[CaptureResult], object]


def take_launch(project: Project, launch: Launch, paths: list[str], tell: Listener) -> None:
    outcome = CaptureResult()
    for path in paths:
        try:
            transcript = identify(path)
            if not transcript.subagent:
                _take_session(project, launch, transcript, outcome, tell)
        except TurnedOffError as error:
            outcome.warning = error.problem
        except TranscriptError as error:
            outcome.warning = error.problem
            log_error(project.home, "reading a transcript", error)
    tell(outcome)


def _take_session(
    project: Project, launch: Launch, transcript: Transcript, outcome: CaptureResult, tell: Listener
) -> None:
    header = launch.header
    key = workstreams.session_key(transcript.cli, transcript.session)
    workstream = workstreams.owner_of(project.folder, key)
    before = sessions.load(workstream, key) if workstream else None
    checkout = _checkout(project, launch, transcript.cwd)
    root = checkout.root if checkout else header["root"]
    if before:
        origin = replace(before.origin, transcript=transcript.path, root=root, shift=header["shift"])
    else:
        title = adapters.load(transcript.cli).title
        origin = Origin(
            transcript.cli, title, transcript.path, root, header["mode"], header["deliberate"], header["shift"]
        )
    stored = reading.read(project, transcript, replace(origin, forced=header.get("forced", False)), before)
    if stored.record.is_empty and not before:
        return
    seen = next(reversed(launch.values("git")), None)
    if seen:
        new = sightings(stored.record, seen, header["at"], header["head"], header["shift"])
        stored = replace(stored, seen=tuple(dict.fromkeys([*stored.seen, *new])))
    # A kill can fall between saving the record and publishing it, so the journal says which steps remain.
    if not before or before.record.turns != stored.record.turns:
        launch.note(changed=key)
    workstream = workstream or _joined(project, launch)
    if stored != before or key not in workstream.sessions:
        sessions.save(workstream, key, stored)
    if key in launch.values("changed"):
        _mark_active(workstream, launch, stored, _checkout(project, launch, stored.record.cwd))
        outcome.workstream, outcome.tokens, outcome.limited = workstream, 0, stored.record.limited
        outcome.damaged_lines += stored.cursor.damaged
        tell(outcome)  # The exit may not wait for the fold, and must still say how to go on after a limit.
        outcome.tokens = publish(project, workstream, seen=seen or git.unasked(project.checkout))["tokens"]
        tell(outcome)
        learning.learn(project.folder, stored.for_fold(key))


def _checkout(project: Project, launch: Launch, cwd: str) -> Checkout | None:
    """Where the session is now, which may be a worktree that the CLI made. None if it has gone."""
    return project.checkout_at(cwd) or project.checkout_at(launch.header["directory"])


def _joined(project: Project, launch: Launch) -> Workstream:
    """Chosen at the first capture, so that a launch with no message leaves nothing, and two at once end up together."""
    header = launch.header
    found = workstreams.load(project.folder, launch.workstream)
    if not found and header["name"]:
        found = names.lookup(workstreams.load_all(project.folder), header["name"])
    elif not found and not launch.workstream:
        found = Recent(project.folder).continued_on(header["branch"], header["head"], header["at"] + header["shift"])
    workstream = found or Workstream(project.folder, launch.workstream or files.new_id())
    if workstream.id != launch.workstream:
        launch.note(workstream=workstream.id)
    if not found:
        workstream.name, workstream.named, workstream.base = header["name"], bool(header["name"]), header["head"]
        workstream.active = header["at"] + header["shift"]
        workstream.save()
    return workstream


def _mark_active(workstream: Workstream, launch: Launch, stored: StoredSession, checkout: Checkout | None) -> None:
    header, record = launch.header, stored.record
    at = time.time() + header["shift"]
    if checkout and launch.is_live():
        branch, head = checkout.label, checkout.head
    else:  # It ended unseen, and git may have moved on since.
        at = min(at, max(record.ended, header["at"] + header["shift"]))
        branch = record.branch if header["branch"] and record.branch not in ("", "HEAD") else header["branch"]
        head = header["head"]
    workstream.branches[branch] = max(at, workstream.branches.get(branch, 0))
    if at >= workstream.active or not workstream.cli:
        workstream.active, workstream.branch, workstream.head = at, branch, head
        workstream.cli, workstream.source, workstream.mode = header["cli"], stored.origin.source, header["mode"]
