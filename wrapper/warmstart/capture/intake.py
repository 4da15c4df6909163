"""Files a launch's sessions under their workstreams. Each session is one transaction."""

import contextlib
import time
from collections.abc import Callable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from warmstart import adapters
from warmstart.adapters.routes import Route
from warmstart.adapters.transcripts import Transcript, TranscriptError, identify
from warmstart.capture import learning, moving, placing, reading
from warmstart.capture.erasing import remove_late_secrets
from warmstart.capture.publish import publish
from warmstart.capture.screening import TurnedOffError
from warmstart.capture.upkeep import make_ready
from warmstart.handoff.markdown.page import Item
from warmstart.handoff.session.exchanges import ending_of
from warmstart.handoff.session.record import Record, Turn
from warmstart.handoff.session.sightings import sightings
from warmstart.store import database, limits, sessions, versions, workstreams
from warmstart.store.launches import Launch
from warmstart.store.project import Project
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream, session_key
from warmstart.store.workstreams import Stop
from warmstart.system import git
from warmstart.system.checkout import Checkout
from warmstart.system.errorlog import log_error
from warmstart.text.redactor import Redactor

# A transcript's clock can be rounded down.
_SLACK = 1.0


class CaptureResult(Struct):
    """What the exit line says. `tokens` is 0 until the handoff is saved."""

    project: Project | None = None
    workstream: Workstream | None = None
    session: str = ""
    tokens: int = 0
    learnt: list[Item] = []
    """The handoff's lines that the launch was not given."""
    left: str = ""
    """The name of the workstream that the session was found not to belong to."""
    elsewhere: str = ""
    """The root of the checkout that it was saved for, if that is not the launch's."""
    limited: bool = False
    is_cut_off: bool = False
    """The last turn began in this launch, and did not finish."""
    had_turn: bool = False
    """A message was sent in this launch."""
    damaged_lines: int = 0
    warning: str = ""


Listener = Callable[[CaptureResult], object]


def take_launch(project: Project, launch: Launch, paths: list[str], tell: Listener) -> None:
    outcome = CaptureResult()
    for path in paths:
        try:
            transcript = identify(path)
            if not transcript.subagent:
                _Intake(project, launch, transcript).take(outcome, tell)
        except TurnedOffError as error:
            outcome.warning = error.problem
        except TranscriptError as error:
            outcome.warning = error.problem
            log_error(project.home, "reading a transcript", error)
    tell(outcome)


class _Intake:
    """One session. While its launch lasts, each capture knows more, and may place it anew."""

    def __init__(self, project: Project, launch: Launch, transcript: Transcript) -> None:
        self.launch, self.header, self.transcript = launch, launch.header, transcript
        self.key = session_key(transcript.cli, transcript.session)
        self.launched_in = self.project = project
        self.redactor = Redactor()
        self.is_resumed = 0 < transcript.started < self.header["at"] - _SLACK
        if self.is_resumed or self.key in launch.values("left_project"):
            self.project = placing.home_of_resumed(project, transcript, self.key)

    def take(self, outcome: CaptureResult, tell: Listener) -> None:
        with contextlib.ExitStack() as locks:
            self._enter(self.project, locks)
            owner = workstreams.owner_of(self.project.folder, self.key)
            before = sessions.load(self.project.folder, self.key)
            stored = self._read(before)
            if stored.record.is_empty and not before:
                return
            if self.key not in self.launch.values("session"):
                self.launch.note(session=self.key)
            if not owner:
                self.launch.note(placed=self.key)
            # The capture at exit must tell of the session, even if an earlier one has stored all of it.
            if not before or before.record.turns != stored.record.turns:
                self.launch.note(changed=self.key)
            first = self.project
            workstream, stored = self._placed(owner, stored, locks)
            has_moved = owner is not None and owner.id != workstream.id
            if stored != before or has_moved:
                workstreams.add(workstream)
                sessions.save(workstream, self.key, stored)
            if owner and has_moved:
                if first.id != self.project.id:
                    sessions.delete(first.folder, self.key)
                moving.settle(first, owner)
            if self.key in self.launch.values("changed"):
                self._publish(workstream, stored, outcome, tell)
            elif stored != before or has_moved:
                publish(self.project, workstream)
            remove_late_secrets(self.project, before, self.redactor.values)

    def _enter(self, project: Project, locks: contextlib.ExitStack) -> None:
        self.project = project
        if project.id != self.launched_in.id:
            if not project.settings.enabled:
                raise TurnedOffError(project, project.checkout.directory)
            project.create()
            locks.enter_context(project.lock())
            if not database.is_in_transaction(project.folder):
                make_ready(project)
        locks.enter_context(transaction(project, is_capture=True))

    def _read(self, before: StoredSession | None) -> StoredSession:
        header, transcript = self.header, self.transcript
        checkout = self._checkout(transcript.cwd)
        root = checkout.root if checkout else header["root"]
        if before:
            origin = replace(before.origin, transcript=transcript.path, root=root, shift=header["shift"])
        else:
            title = adapters.load(transcript.cli).title
            origin = Origin(
                transcript.cli, title, transcript.path, root, header["mode"], header["deliberate"], header["shift"]
            )
        stored = reading.read(
            self.project, transcript, replace(origin, forced=header.get("forced", False)), before, self.redactor
        )
        for seen in self.launch.values("git")[-1:]:
            new = sightings(stored.record, seen, header["at"], header["head"], header["shift"])
            stored = replace(stored, seen=tuple(dict.fromkeys([*stored.seen, *new])))
        return replace(stored, route=self._route(before, stored))

    def _route(self, before: StoredSession | None, stored: StoredSession) -> Route | None:
        noted = self.launch.values("route")
        own_turns = self._turns_of_this_launch(stored.record)
        if not (noted and own_turns):
            return stored.route
        route = msgspec.convert(noted[-1], Route)
        earlier_turns = len(stored.record.turns) - len(own_turns)
        if not earlier_turns:
            return route
        if not (before and before.route) or earlier_turns > len(before.record.turns):
            return None
        if before.route != route:
            return Route(problem="it was resumed with other flags, variables or settings than it began with")
        return route

    def _checkout(self, cwd: str) -> Checkout | None:
        """Where the session is now, which may be a worktree that the CLI made. None if it has gone."""
        project = self.project
        own = project.checkout if project.checkout.root != self.header["root"] else None
        return project.checkout_at(cwd) or own or project.checkout_at(self.header["directory"])

    def _placed(
        self, owner: Workstream | None, stored: StoredSession, locks: contextlib.ExitStack
    ) -> tuple[Workstream, StoredSession]:
        launch, key = self.launch, self.key
        is_free = key in launch.values("placed") and not self.header["deliberate"]
        session = stored.for_fold(key)
        other = placing.project_worked_in(self.project, launch, session) if is_free and not self.is_resumed else None
        if other and other.id != self.project.id:
            self._enter(self.launched_in if other.id == self.launched_in.id else other, locks)
            launch.note(left_project=key)
            stored, owner = self._read(None), workstreams.owner_of(other.folder, key)
            Project(other.home, self.header["directory"]).note_work_below(other.checkout.root)
        workstream = owner or self._first_workstream()
        if is_free and placing.must_leave(self.project, launch, workstream, stored.for_fold(key)):
            launch.note(left=[key, workstream.name])
            # If the person moves it back, they have chosen that workstream.
            stored = replace(stored, origin=replace(stored.origin, deliberate=True))
            workstream = placing.begun(self.project)
            if self.project is self.launched_in:
                launch.note(workstream=workstream.id)
        return workstream, stored

    def _first_workstream(self) -> Workstream:
        checkout = self._checkout(self.transcript.cwd)
        is_apart = checkout and checkout.root != self.header["root"] and not self.header["deliberate"]
        if self.project is not self.launched_in or (is_apart and not self.is_resumed):
            return placing.joined_in(self.project, self.launch, checkout or self.project.checkout)
        return placing.joined(self.project, self.launch)

    def _publish(self, workstream: Workstream, stored: StoredSession, outcome: CaptureResult, tell: Listener) -> None:
        project, seen = self.project, next(reversed(self.launch.values("git")), None)
        checkout = self._checkout(stored.record.cwd)
        self._add_stop(workstream, stored, checkout)
        self._note_limit(stored.record)
        outcome.project, outcome.workstream, outcome.session, outcome.tokens = project, workstream, self.key, 0
        outcome.limited, outcome.left = stored.record.limited, dict(self.launch.values("left")).get(self.key, "")
        outcome.elsewhere = checkout.root if checkout and checkout.root != self.header["root"] else ""
        if turns := self._turns_of_this_launch(stored.record):
            outcome.had_turn = True
            outcome.is_cut_off = turns[-1].via != "restate" and ending_of(turns[-1]) != "finished"
        outcome.damaged_lines += stored.cursor.damaged
        tell(outcome)  # The exit may not wait for the fold, and must still say how to go on after a limit.
        seen = seen if seen and seen["root"] == project.checkout.root else git.unasked(project.checkout)
        was_given = workstream.id == self.header["workstream"]
        given = versions.load(workstream, self.header.get("version", 0) if was_given else workstream.version)
        current = publish(project, workstream, seen=seen)
        known = {shown["text"] for shown in given["items"]} if given else set()
        outcome.workstream = workstreams.reloaded(workstream)
        outcome.tokens = current["tokens"]
        outcome.learnt = [shown for shown in current["items"] if shown["text"] not in known]
        tell(outcome)
        learning.learn(project.folder, stored.for_fold(self.key))

    def _turns_of_this_launch(self, record: Record) -> list[Turn]:
        began = self.header["at"] + self.header["shift"] - _SLACK
        return [turn for turn in record.turns if turn.at >= began]

    def _note_limit(self, record: Record) -> None:
        home, cli, shift = self.project.home, self.transcript.cli, self.header["shift"]
        if limit := record.limit:
            limits.note_limit(home, cli, limit.at - shift, limit.status or 0)
        elif replies := [step for turn in record.turns[-1:] for step in turn.of_kind("conclusion", "narration")]:
            limits.note_answer(home, cli, replies[-1].at - shift)

    def _add_stop(self, workstream: Workstream, stored: StoredSession, checkout: Checkout | None) -> None:
        header, record = self.header, stored.record
        at, began = time.time() + header["shift"], header["at"] + header["shift"]
        ended_on = {root: position for root, *position in self.launch.values("ended_on")}
        if checkout and (self.launch.is_live() or checkout.root != header["root"]):
            branch, head = ended_on.get(checkout.root, (checkout.label, checkout.head))
        else:  # It ended unseen, and git may have moved on since.
            at = min(at, max(record.ended, began))
            branch = record.branch if header["branch"] and record.branch not in ("", "HEAD") else header["branch"]
            head = header["head"]
        is_launch_checkout = not checkout or checkout.root == header["root"]
        base = header["head"] if is_launch_checkout else record.head or head
        branch = self.project.erased.scrubbed(branch)
        stop = Stop(at, branch, head, base, header["cli"], stored.origin.source, header["mode"])
        workstreams.add_stop(workstream, self.key, stop)
        if 0 < workstream.done <= header["at"]:
            workstreams.update(workstream, done=0.0)
