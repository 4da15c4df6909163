"""The process that notes a running CLI's transcripts, and captures them when it ends, even if the relay is killed.

It sleeps until the relay reports activity, and loads the capture while the user works, so that the exit is quick.
"""

import contextlib
import gc
import json
import os
import select
import socket
import time
from collections.abc import Callable, Iterator

import msgspec
import psutil

from warmstart import adapters
from warmstart.adapters.locating import locator
from warmstart.adapters.routes import route_of
from warmstart.capture.catch_up import note_git
from warmstart.errors import WarmstartError
from warmstart.home import PACKAGE, Home
from warmstart.launcher import files
from warmstart.launcher.background import BackgroundJob
from warmstart.launcher.companion import ACTIVITY, ENDED, NUDGE_INTERVAL, STILL_SAVING
from warmstart.launcher.git_process import forget_silences
from warmstart.launcher.request import Request
from warmstart.running import hook_line, hook_server
from warmstart.running.ending import LATE_GIT_PATIENCE, note_if_hook_was_missed, save_launch
from warmstart.running.limit_watch import LimitWatch
from warmstart.store import launches
from warmstart.store.launches import Launch
from warmstart.store.project import Project, project_of_launch
from warmstart.store.workstream import Workstream
from warmstart.system.git import Inquiry

# For a CLI that saves its work after the relay was killed.
ORPHAN_PATIENCE = 5.0


class Watcher:
    def __init__(self, home: Home, request: Request, journal: str, pid: int, nudges: int, offer: int) -> None:
        """The relay writes to `nudges`. It hears of a usage limit through `offer`, unless that is 0."""
        launch = launches.load(journal)
        if not launch:
            raise WarmstartError(f"{journal} has gone")
        self.home = home
        self.launch = launch
        self.spec = adapters.load(request.cli)
        self.project = project_of_launch(home, launch)
        self._args = request.args
        self._program = request.program(home)
        self._pid = pid
        self._nudges = nudges
        self._offer = offer
        self._process = locator(request.cli).watch(pid)
        self._installed = _installation(home)
        self._listeners: list[socket.socket] = []
        if self.spec.hook:
            with contextlib.suppress(OSError):  # Each hook then answers by itself.
                self._listeners.append(hook_server.listen(journal))

    def work(self, report: Callable[[str], object]) -> None:
        try:
            self._watch()
        except Exception as error:  # The marker can still find the transcripts.
            self.home.log_error("watching a session", error)
            while os.read(self._nudges, 4096):
                pass
        for listener in self._listeners:
            listener.close()
        self.launch.note(ended=True)
        if _installation(self.home) != self._installed and self._hand_over(report):
            return
        gc.disable()  # The user is waiting, and we end in a moment.
        forget_silences()
        launch = self.launch.reloaded()
        if self._process.has_begun and self.spec.hook == "adds_if_approved" and not self.spec.hook_approval():
            note_if_hook_was_missed(self.project, launch)
        save_launch(self.project, launch, report)
        self._program.renew_help()

    def _hand_over(self, report: Callable[[str], object]) -> bool:
        """After an upgrade our modules may be gone, or half new. Any command of the new release saves the session."""
        command = f"{self.home.bin}/warmstart"
        if not os.path.exists(command):
            return False
        report("" if self.project.settings.quiet else STILL_SAVING)
        note_git(self.project, self.launch, Inquiry(self.project.checkout).snapshot(LATE_GIT_PATIENCE))
        os.chdir(self.project.checkout.directory)
        return os.spawnv(os.P_WAIT, command, [command, "list"]) == 0

    def _watch(self) -> None:
        try:
            process = [psutil.Process(self._pid)]  # Known by pid and start time, so a reused pid is not waited for.
        except psutil.Error:
            process = []
        note_beginning(self.project, self.launch, self._args)
        loading = _loading(self.spec.name)
        limit_watch = LimitWatch(self.project, self.launch) if self._offer else None
        # A file can be written just after the activity that caused it, so each nudge also earns later looks.
        earned = 5 if self._offer else 1
        looks = earned
        while (news := self._hear(1.5 * NUDGE_INTERVAL / min(earned, 2) if looks else None)) != b"":
            looks = earned if news else looks - 1
            if news and ENDED in news:
                return
            for path in set(self._process.transcripts()).difference(self.launch.reported):
                self.launch.note(transcript=path)
            if time.time() - self.launch.header.at > NUDGE_INTERVAL:  # A session that ends at once never needs it.
                for _ in loading:
                    if self._callers(0):
                        break
            if limit_watch and (offer := limit_watch.offer()):
                os.write(self._offer, json.dumps(offer).encode() + b"\n")
        psutil.wait_procs(process, ORPHAN_PATIENCE)

    def _hear(self, timeout: float | None) -> bytes | None:
        """None after the timeout, and empty if the relay has died. A hook's call counts as activity."""
        ready = self._callers(timeout)
        for listener in self._listeners:
            if listener.fileno() in ready:
                self._answer_hook(listener.accept()[0])
        if self._nudges in ready:
            return os.read(self._nudges, 4096)
        return ACTIVITY if ready else None

    def _callers(self, timeout: float | None) -> list[int]:
        """The descriptors on which the relay or a hook is waiting."""
        return select.select([self._nudges, *(listener.fileno() for listener in self._listeners)], [], [], timeout)[0]

    def _answer_hook(self, line: socket.socket) -> None:
        def serve(_: object) -> None:
            gc.disable()
            hook_server.serve(self.home, line)

        with line:
            if _installation(self.home) == self._installed:  # After an upgrade, the new code must answer.
                BackgroundJob(self.home, "answering a hook", serve, line.fileno()).result(2 * hook_line.PATIENCE)


def note_beginning(project: Project, launch: Launch, args: list[str]) -> None:
    """What the launcher had no time for."""
    header = launch.header
    files.sync(launch.path)
    files.sync(os.path.dirname(launch.path))
    if header.version:
        Workstream(project.folder, header.workstream).mark_opened()
    launch.note(route=msgspec.to_builtins(route_of(header.cli, args, header.directory, project.home.data)))


def _loading(cli: str) -> Iterator[object]:
    from warmstart.capture.preload import preload  # The import is the first slow step.

    yield from preload(cli)


def _installation(home: Home) -> list[int]:
    return [files.stamp(path) for path in (f"{home.bin}/warmstart", f"{PACKAGE}/boot.py")]
