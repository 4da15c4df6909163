"""The process that notes a running CLI's transcripts, and captures them when it ends, even if the relay is killed.

It sleeps until the relay reports activity, and does its imports while the user works, so that the exit is quick.
"""

from __future__ import annotations

import os
import select
import time

from warmstart.capture.catch_up import catch_up
from warmstart.errorlog import log_error
from warmstart.launch.errand import Errand
from warmstart.launch.lines import exit_line
from warmstart.store import files
from warmstart.store.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from warmstart.adapters.contract import Adapter
    from warmstart.store.launches import Launch

# The prompt must be back within 300 ms of the CLI's exit.
EXIT_PATIENCE = 0.26
LOCK_PATIENCE = 20.0
LOOK_INTERVAL = 0.4
# For a CLI that saves its work after the relay was killed.
ORPHAN_PATIENCE = 5.0
ACTIVITY, ENDED = b".", b"!"


class Scribe:
    def __init__(self, project: Project, adapter: Adapter, launch: Launch, pid: int) -> None:
        self.project, self.adapter, self.launch, self.pid = project, adapter, launch, pid
        self._next_nudge = 0.0
        self._nudges, self._nudge = os.pipe()
        self._errand = Errand(project.home, "saving the handoff", self._work, self._nudges, launch.lock_fd)
        os.close(self._nudges)
        os.set_blocking(self._nudge, False)

    def nudge(self) -> None:
        if (now := time.monotonic()) >= self._next_nudge:
            self._next_nudge = now + LOOK_INTERVAL
            self._send(ACTIVITY)

    def finish(self) -> str:
        """The exit line."""
        self._send(ENDED)
        os.close(self._nudge)
        line = self._errand.result(EXIT_PATIENCE)
        return (
            ""
            if line is None and self.project.settings.quiet
            else "still saving the handoff."
            if line is None
            else line
        )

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
        project = self._project_now()
        report(exit_line(catch_up(project, self.launch.id, LOCK_PATIENCE), self.adapter.name, project.settings.quiet))
        try:
            from warmstart.store.retention import prune_daily

            prune_daily(project, time.time())
        except Exception as error:
            log_error(project.home, "removing old workstreams", error)

    def _watch(self) -> None:
        files.sync(self.launch.path)
        files.sync(os.path.dirname(self.launch.path))
        import psutil

        try:
            process = psutil.Process(self.pid)  # Known by pid and start time, so a reused pid is not waited for.
        except psutil.Error:
            process = None
        look = self.adapter.watcher(self.pid)
        is_warm, looks_owed = False, 1
        while True:
            # A file can open just after the activity that caused it, so each nudge earns a later look too.
            if select.select([self._nudges], [], [], 1.5 * LOOK_INTERVAL if looks_owed else None)[0]:
                news = os.read(self._nudges, 4096)
                if ENDED in news:
                    return
                if not news:
                    psutil.wait_procs([process] if process else [], ORPHAN_PATIENCE)
                    return
                looks_owed = 1
            else:
                looks_owed = 0
            for path in set(look() if look else ()).difference(self.launch.reported):
                self.launch.note(transcript=path)
            if not is_warm and time.time() - self.launch.header["at"] > LOOK_INTERVAL:
                is_warm = True
                self._warm_up()

    def _warm_up(self) -> None:
        from warmstart import adapters
        from warmstart.capture import intake
        from warmstart.store import retention  # noqa: F401

        adapters.part(self.adapter.name, "reader")
        intake.warm_up()

    def _project_now(self) -> Project:
        """Git and the settings may have changed during the session. If they broke, those of the launch will do."""
        try:
            return Project(self.project.home, self.launch.header["directory"], self.project.id)
        except Exception:
            return self.project
