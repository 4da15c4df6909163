"""The process that notes a running CLI's transcripts, and captures them when it ends, even if the relay is killed.

It sleeps until the relay reports activity, and does its imports while the user works, so that the exit is quick.
"""

from __future__ import annotations

import gc
import os
import select
import time

from warmstart.adapters.contract import ProcessWatch
from warmstart.capture.catch_up import capture_at_exit
from warmstart.errors import WarmstartError
from warmstart.home import PACKAGE, Home
from warmstart.launch.background import BackgroundJob
from warmstart.launch.lines import HOOK_IS_OFF, STILL_SAVING, exit_line
from warmstart.store import hook_history, launches, notices
from warmstart.store.project import Project
from warmstart.system import files, quick_json
from warmstart.system.checkout import Checkout
from warmstart.system.errorlog import log_error
from warmstart.system.git import Inquiry
from warmstart.text.nested import map_strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from warmstart.capture.intake import CaptureResult, Listener
    from warmstart.launch.limit_watch import LimitWatch
    from warmstart.launch.plan import Plan
    from warmstart.store.launches import Launch
# The prompt must be back within 300 ms of the CLI's exit.
EXIT_PATIENCE = 0.26
LOCK_PATIENCE = 20.0
# Wait 80 ms for git. If it is slower, save now, and again when it answers.
GIT_PATIENCE, LATE_GIT_PATIENCE = 0.08, 5.0
LOOK_INTERVAL = 0.4
# The CLI has the processor to itself for this long.
HEAD_START = 0.05
# For a CLI that saves its work after the relay was killed.
ORPHAN_PATIENCE = 5.0
ACTIVITY, ENDED = b".", b"!"


class Watcher:
    def __init__(self, plan: Plan, launch: Launch, pid: int, is_interactive: bool) -> None:
        self.project = project = plan.project
        self.adapter, self.args, self.launch, self.pid = plan.adapter, plan.request.args, launch, pid
        self._is_interactive = is_interactive
        self._process = ProcessWatch()
        self._installed = _installation(project.home)
        self._began = self._next_nudge = time.monotonic()
        self._nudges, self._nudge = os.pipe()
        self.offers, self._offer = os.pipe() if is_interactive and project.settings.on_limit != "hint" else (0, 0)
        """Where the relay hears of a usage limit, or 0."""
        own = [self._nudges, *filter(None, [self._offer])]
        self._job = BackgroundJob(project.home, "saving the handoff", self._work, launch.lock_fd, *own)
        for fd in own:
            os.close(fd)
        os.set_blocking(self._nudge, False)

    def nudge(self) -> None:
        if (now := time.monotonic()) >= self._next_nudge:
            self._next_nudge = now + LOOK_INTERVAL
            self._send(ACTIVITY)

    def finish(self) -> str:
        """The exit line."""
        self._note_position()
        self._send(ENDED)
        os.close(self._nudge)
        line = self._job.result(EXIT_PATIENCE)
        if line is None:
            return "" if self.project.settings.quiet else STILL_SAVING
        return line

    def _note_position(self) -> None:
        """The capture can outlast the exit, and by then the person may have changed the branch."""
        checkout = Checkout(self.project.checkout.directory)
        self.launch.note(ended_on=[checkout.root, self.project.erased.scrubbed(checkout.label), checkout.head])

    def _send(self, message: bytes) -> None:
        try:
            os.write(self._nudge, message)
        except OSError:
            pass  # It is busy or has died. The next launch catches up.

    def _work(self, report: Callable[[str], object]) -> None:
        try:
            self._watch()
            self.launch.note(ended=True)
        except Exception as error:  # The marker can still find the transcripts.
            log_error(self.project.home, "watching a session", error)
            while os.read(self._nudges, 4096):
                pass
        if _installation(self.project.home) != self._installed and self._hand_over(report):
            return
        gc.disable()  # The user is waiting, and we end in a moment.
        project = self._project_now()
        if warning := self._unseen_warning():
            log_error(project.home, "finding a session", WarmstartError(warning))
            report(f"{warning} To bring it in:  agent import")
        saved: dict[str, Project] = {}
        if self._process.has_begun and self.adapter.briefs_by_hook and not self.adapter.hook_approval():
            self._note_if_hook_was_missed()

        def tell(outcome: CaptureResult) -> None:
            if outcome.had_turn:
                self._note_if_hook_was_missed()
            report(exit_line(outcome, self.adapter.name, project))
            saved.update({outcome.session: outcome.project} if outcome.project else {})

        self._capture(project, tell)
        if wanted := {key: own for key, own in saved.items() if own.settings.refine == "auto"}:
            BackgroundJob(project.home, "summarising a session", lambda _: _summarise(wanted))
        _tidy_up(project)

    def _note_if_hook_was_missed(self) -> None:
        """For when its time to run has passed. A scripted run skips an unapproved hook, and asks nobody."""
        latest = launches.load(self.launch.path)
        if not (latest and latest.header.get("by_hook") and self._is_interactive):
            return
        if latest.values("hook_answered") or latest.values("hook_missed"):
            return
        self.launch.note(hook_missed=True)
        hook_history.note_miss(self.project.home, self.adapter)
        if hook_history.state(self.project.home, self.adapter) == hook_history.OFF:
            notices.leave(self.project.folder, HOOK_IS_OFF.format(self.adapter.title))

    def _unseen_warning(self) -> str:
        latest = launches.load(self.launch.path)
        if not (latest and self.adapter.has_hook and latest.header.get("resumes")) or latest.reported:
            return ""
        return f"{self.adapter.title} did not say which session it resumed, as when its hooks are off. None was saved."

    def _hand_over(self, report: Callable[[str], object]) -> bool:
        """After an upgrade our modules may be gone, or half new. Any command of the new release saves the session."""
        command = f"{self.project.home.bin}/warmstart"
        if not os.path.exists(command):
            return False
        report("" if self.project.settings.quiet else STILL_SAVING)
        os.chdir(self.project.checkout.directory)
        return os.spawnv(os.P_WAIT, command, [command, "list"]) == 0

    def _capture(self, project: Project, tell: Listener) -> None:
        inquiry = Inquiry(project.checkout)
        from warmstart.handoff.snapshot import redacted

        try:
            if not inquiry.wait(GIT_PATIENCE):
                capture_at_exit(project, LOCK_PATIENCE, self.launch.id, tell, finish=False)
        finally:
            seen = inquiry.snapshot(LATE_GIT_PATIENCE)
        self.launch.note(git=map_strings(project.erased.scrubbed, redacted(seen), ("root", "head", "id", "problem")))
        capture_at_exit(project, LOCK_PATIENCE, self.launch.id, tell)

    def _watch(self) -> None:
        files.sync(self.launch.path)
        files.sync(os.path.dirname(self.launch.path))
        time.sleep(HEAD_START)
        import psutil

        try:
            process = [psutil.Process(self.pid)]  # Known by pid and start time, so a reused pid is not waited for.
        except psutil.Error:
            process = []
        self._note_route()
        self._process = self.adapter.watcher(self.pid)
        is_warm, limit_watch = False, None
        # A file can be written just after the activity that caused it, so each nudge also earns later looks.
        looks = earned = 5 if self._offer else 1
        while (news := self._hear(1.5 * LOOK_INTERVAL / min(earned, 2) if looks else None)) != b"":
            looks = earned if news else looks - 1
            if news and ENDED in news:
                return
            for path in set(self._process.transcripts()).difference(self.launch.reported):
                self.launch.note(transcript=path)
            if not is_warm and time.monotonic() - self._began > LOOK_INTERVAL:
                from warmstart.capture.preload import preload

                preload(self.launch)
                is_warm, limit_watch = True, self._limit_watch()
            if limit_watch and (offer := limit_watch.offer()):
                os.write(self._offer, quick_json.dumps(offer) + b"\n")
        psutil.wait_procs(process, ORPHAN_PATIENCE)

    def _note_route(self) -> None:
        if not self.adapter.can_ask:
            return
        import msgspec

        from warmstart.adapters.routes import route_of

        route = route_of(self.adapter.name, self.args, self.launch.header["directory"], self.project.home.data)
        self.launch.note(route=msgspec.to_builtins(route))

    def _limit_watch(self) -> LimitWatch | None:
        if not self._offer:
            return None
        from warmstart.launch.limit_watch import LimitWatch

        return LimitWatch(self.project, self.launch)

    def _hear(self, timeout: float | None) -> bytes | None:
        """None after the timeout, and empty if the relay has died."""
        return os.read(self._nudges, 4096) if select.select([self._nudges], [], [], timeout)[0] else None

    def _project_now(self) -> Project:
        """Git and the settings may have changed during the session. If they broke, those of the launch will do."""
        try:
            return Project(self.project.home, self.project.checkout.directory, self.project.id)
        except Exception:
            self.project.read_prepared()
            return self.project


def _summarise(sessions: dict[str, Project]) -> None:
    from warmstart.capture.summarising import summarise_if_worth_it

    for key, project in sessions.items():
        summarise_if_worth_it(project, key)


def _tidy_up(project: Project) -> None:
    try:
        from warmstart.store import leftovers, retention

        retention.prune(project, time.time())
        leftovers.sweep_daily(project.home, time.time())
    except Exception as error:
        log_error(project.home, "tidying the store", error)


def _installation(home: Home) -> list[int]:
    return [files.stamp(path) for path in (f"{home.bin}/warmstart", f"{PACKAGE}/boot.py")]
