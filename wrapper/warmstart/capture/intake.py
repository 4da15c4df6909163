"""Files a launch's sessions under their workstreams. Each session is one transaction."""

import contextlib

import msgspec
from msgspec.structs import replace

from warmstart import adapters
from warmstart.adapters.jsonl.logfile import LockedTranscriptError
from warmstart.adapters.routes import Route
from warmstart.adapters.transcripts import Transcript, TranscriptError, identify
from warmstart.capture import endings, learning, moving, placing, projects, reading
from warmstart.capture.erasing import remove_late_secrets
from warmstart.capture.outcome import CaptureResult, Listener
from warmstart.capture.publish import publish
from warmstart.capture.screening import TurnedOffError
from warmstart.capture.upkeep import make_ready
from warmstart.handoff.session.exchanges import ending_of
from warmstart.handoff.session.record import Record, Turn
from warmstart.handoff.session.sightings import sightings
from warmstart.store import database, instincts, names, sessions, versions, workstreams
from warmstart.store.instinct import Instinct
from warmstart.store.launches import Launch
from warmstart.store.project import Project
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream, session_key
from warmstart.system import git
from warmstart.system.checkout import Checkout
from warmstart.system.project_type import package_of
from warmstart.text.redactor import Redactor

# A transcript's clock can be rounded down.
_SLACK = 1.0


def take_launch(project: Project, launch: Launch, revisions: dict[str, int], tell: Listener) -> CaptureResult:
    """`revisions` has each transcript's, by its address."""
    outcome = CaptureResult()
    captured = launch.last("captured") or {}
    for path, revision in revisions.items():
        try:
            transcript = identify(path)
            key = session_key(transcript.cli, transcript.session)
            after = launch.start_after(key)
            if transcript.subagent or (captured.get(path) == revision and not launch.is_unsettled(key)):
                continue
            is_last = path == next(reversed(revisions))
            _Intake(project, launch, transcript, is_last).take(outcome, tell)
            if after and key in launch.sessions:
                launch.note_session(key, settled_at=after.at)
        except TurnedOffError as error:
            outcome.warning = error.problem
        except TranscriptError as error:
            outcome.warning = error.problem
            outcome.unread = "locked" if isinstance(error, LockedTranscriptError) else "unreadable"
            if not launch.values("unread"):
                launch.note(unread=True)
                project.home.log_error("reading a transcript", error)
    outcome.instincts = outcome.instincts or _changed_instincts(project, launch)
    tell(outcome)
    return outcome


def _changed_instincts(project: Project, launch: Launch) -> list[tuple[str, Instinct]]:
    """Of all the launch's sessions, since a clear has no exit line."""
    changed = launch.values("instinct")
    known = instincts.with_reach(project.folder, project.home.data) if changed else []
    return [(reach, instinct) for reach, instinct in known if instinct["id"] in changed]


class _Intake:
    """One session. A capture while it runs places it for the time being, and the one at its end for good."""

    def __init__(self, project: Project, launch: Launch, transcript: Transcript, is_last: bool) -> None:
        self.launch = launch
        self.header = launch.header
        self.transcript = transcript
        self.is_last = is_last
        self._checkouts: dict[tuple[str, str], Checkout | None] = {}
        self.key = session_key(transcript.cli, transcript.session)
        self.launched_in = self.project = project
        self.redactor = Redactor()
        self.is_resumed = 0 < transcript.started < self.header.at - _SLACK
        if self.is_resumed or launch.notes_of(self.key).has_left_project:
            self.project = projects.home_of_resumed(project, transcript, self.key)

    def take(self, outcome: CaptureResult, tell: Listener) -> None:
        with contextlib.ExitStack() as locks:
            self._enter(self.project, locks)
            owner = workstreams.owner_of(self.project.folder, self.key)
            before = sessions.load(self.project.folder, self.key)
            if not before and not self.launch.is_unsettled(self.key):
                return  # It was stored whole, and the user has removed it since.
            stored = self._read(before)
            if stored.record.is_empty and not before:
                return
            earlier = self.launch.notes_of(self.key)
            has_changed = earlier.has_changed or not before or before.record.turns != stored.record.turns
            self.launch.note_session(self.key, is_new=earlier.is_new or not owner, has_changed=has_changed)
            first = self.project
            workstream, stored = self._placed(owner, stored, locks)
            has_moved = owner is not None and owner.id != workstream.id
            if stored != before or has_moved:
                workstreams.add(workstream)
                sessions.save(workstream, self.key, stored)
            if owner and has_moved:
                if first.id != self.project.id:
                    sessions.delete(first.folder, self.key)
                    learning.unlearn(first, [self.key])
                versions.drop_after(owner, earlier.version_before)  # They quote a session that is not its own.
                moving.settle(first, owner)
            if has_changed:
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
        root = checkout.root if checkout else header.root
        if before:
            origin = replace(before.origin, transcript=transcript.path, root=root, shift=header.shift)
        else:
            origin = Origin(
                cli=transcript.cli,
                source=adapters.load(transcript.cli).title,
                transcript=transcript.path,
                root=root,
                mode=header.mode,
                deliberate=self._is_chosen(),
                shift=header.shift,
                package=package_of(header.directory, root),
            )
        stored = reading.read(self.project, transcript, replace(origin, forced=header.forced), before, self.redactor)
        if seen := self.launch.git_at_end_of(self.key):
            start = self.launch.start_of(self.key)
            new = sightings(stored.record, seen, header.at, start.head if start else header.head, header.shift)
            stored = replace(stored, seen=tuple(dict.fromkeys([*stored.seen, *new])))
        return replace(stored, route=self._route(before, stored))

    def _is_chosen(self) -> bool:
        """A workstream that the user chose at the launch is that of the first session. Later ones are placed."""
        return self.header.deliberate and next(iter(self.launch.sessions), self.key) == self.key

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
        if (self.project.id, cwd) not in self._checkouts:
            self._checkouts[self.project.id, cwd] = self._ask_for_checkout(cwd)
        return self._checkouts[self.project.id, cwd]

    def _ask_for_checkout(self, cwd: str) -> Checkout | None:
        project = self.project
        own = project.checkout if project.checkout.root != self.header.root else None
        return project.checkout_at(cwd) or own or project.checkout_at(self.header.directory)

    def _placed(
        self, owner: Workstream | None, stored: StoredSession, locks: contextlib.ExitStack
    ) -> tuple[Workstream, StoredSession]:
        launch = self.launch
        notes = launch.notes_of(self.key)
        was_moved_by_hand = owner is not None and notes.put_in not in ("", owner.id)
        if owner and (not notes.is_new or notes.settled_at or was_moved_by_hand):
            return owner, stored
        if self._is_chosen():
            workstream = owner or self._chosen_workstream()
        else:
            owner, stored = self._in_its_own_project(owner, stored, locks)
            workstream, stored = self._free_workstream(owner, stored)
        if workstream.id != notes.put_in:
            launch.note_session(self.key, put_in=workstream.id, version_before=workstream.version)
        is_latest = list(launch.sessions)[-1] == self.key
        if self.project is self.launched_in and is_latest and workstream.id != launch.workstream:
            launch.note(workstream=workstream.id)
        return workstream, stored

    def _chosen_workstream(self) -> Workstream:
        """Looked for at the first capture, so that two launches with one new name end up together."""
        header = self.header
        found = workstreams.load(self.project.folder, header.workstream)
        if not found and header.name:
            found = names.lookup(workstreams.load_all(self.project.folder), header.name)
        elif not found and not header.workstream:
            found = self._given()
        return found or placing.begun(self.project, header.workstream, header.name)

    def _in_its_own_project(
        self, owner: Workstream | None, stored: StoredSession, locks: contextlib.ExitStack
    ) -> tuple[Workstream | None, StoredSession]:
        if self.is_resumed:
            return owner, stored
        other = projects.project_worked_in(self.project, self.launch, stored.for_fold(self.key))
        if other.id == self.project.id:
            return owner, stored
        self._enter(self.launched_in if other.id == self.launched_in.id else other, locks)
        self.launch.note_session(self.key, has_left_project=True)
        Project(other.home, self.header.directory).note_work_below(other.checkout.root)
        return workstreams.owner_of(other.folder, self.key), self._read(None)

    def _free_workstream(self, owner: Workstream | None, stored: StoredSession) -> tuple[Workstream, StoredSession]:
        is_alone = owner is not None and sessions.keys(owner) == [self.key]
        if owner and is_alone and (owner.edited or owner.named):  # Somebody has taken it for this work's.
            return owner, stored
        given = self._given()
        if given and owner and is_alone and given.id == owner.id:
            given = None
        # An earlier capture may have marked it, below. Each capture judges it afresh.
        session = replace(stored.for_fold(self.key), deliberate=False)
        found = placing.place(self.project, session, stored.origin, given)
        self.launch.note_session(self.key, left=given.name if given and not found else "")
        # A session that went elsewhere than it was briefed for is marked, so the handoff there takes it as its own.
        has_left_given = (found.id if found else "") != (given.id if given else "")
        stored = replace(stored, origin=replace(stored.origin, deliberate=has_left_given))
        return found or (owner if owner and is_alone else placing.begun(self.project)), stored

    def _given(self) -> Workstream | None:
        """The workstream with which it was briefed. With none, it is the one that a launch there would be given now."""
        project = self.project
        checkout = self._checkout(self.transcript.cwd) or project.checkout
        start = self.launch.start_of(self.key)
        began_in = start.root if start else self.header.root
        is_elsewhere = project is not self.launched_in or (checkout.root != began_in and not self.is_resumed)
        if not is_elsewhere:
            if found := workstreams.load(project.folder, self._given_id()):
                return found
            checkout = replace(
                checkout,
                directory=self.header.directory,
                branch=start.branch if start else self.header.branch,
                head=start.head if start else self.header.head,
            )
        return workstreams.load(project.folder, project.continued(self.header.at + self.header.shift, checkout)[0])

    def _given_id(self) -> str:
        """Without a hook, a later session of the launch follows the one before it."""
        if given := self.launch.given_to(self.key):
            return given.workstream
        latest = self.header.workstream
        for key, notes in self.launch.sessions.items():
            if key == self.key:
                break
            latest = notes.put_in or latest
        return latest

    def _publish(self, workstream: Workstream, stored: StoredSession, outcome: CaptureResult, tell: Listener) -> None:
        project = self.project
        seen = self.launch.git_at_end_of(self.key)
        checkout = self._checkout(stored.record.cwd)
        stop = endings.stop_of(self.launch, self.key, stored, checkout, self.is_last)
        workstreams.add_stop(workstream, self.key, replace(stop, branch=project.erased.scrubbed(stop.branch)))
        if 0 < workstream.done <= self.header.at:
            workstreams.update(workstream, done=0.0)
        endings.note_limit(project.home, self.launch, stored.record)
        outcome.project, outcome.workstream, outcome.session, outcome.tokens = project, workstream, self.key, 0
        outcome.limited, outcome.left = stored.record.limited, self.launch.notes_of(self.key).left
        outcome.elsewhere = checkout.root if checkout and checkout.root != self.header.root else ""
        if turns := self._turns_of_this_launch(stored.record):
            outcome.had_turn = True
            outcome.is_cut_off = turns[-1].via != "restate" and ending_of(turns[-1]) != "finished"
        outcome.damaged_lines += stored.cursor.damaged
        tell(outcome)  # The exit may not wait for the fold, and must still say how to go on after a limit.
        seen = seen if seen and seen["root"] == project.checkout.root else git.unasked(project.checkout)
        versions_given = {self.header.workstream: self.header.version}
        if by_hook := self.launch.given_to(self.key):
            versions_given[by_hook.workstream] = by_hook.version
        given = versions.load(workstream, versions_given.get(workstream.id, workstream.version))
        current = publish(project, workstream, seen=seen)
        known = {shown["text"] for shown in given["items"]} if given else set()
        outcome.workstream = workstreams.reloaded(workstream)
        outcome.tokens = current["tokens"]
        outcome.learnt = [shown for shown in current["items"] if shown["text"] not in known]
        outcome.is_same_task = any(shown["kind"] == "part" and shown["text"] in known for shown in current["items"])
        for instinct_id in learning.learn(project, stored.for_fold(self.key)):
            self.launch.note(instinct=instinct_id)
        outcome.instincts = _changed_instincts(project, self.launch)
        tell(outcome)

    def _turns_of_this_launch(self, record: Record) -> list[Turn]:
        began = self.header.at + self.header.shift - _SLACK
        return [turn for turn in record.turns if turn.at >= began]
