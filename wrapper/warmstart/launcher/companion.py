"""The relay's end of the watcher, the process that captures a session. It is imported once the CLI has started."""

from __future__ import annotations

import os
import time

from warmstart.launcher import journal
from warmstart.launcher.background import BackgroundJob
from warmstart.launcher.git_process import answer
from warmstart.launcher.terminal.process_name import ProcessName
from warmstart.launcher.terminal.relay import Relay
from warmstart.messages import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from warmstart.home import Home
    from warmstart.launcher.request import Request
    from warmstart.launcher.start import Start
    from warmstart.launcher.terminal.direct import Direct

# The prompt must be back within 300 ms of the CLI's exit.
EXIT_PATIENCE = 0.26
GIT_PATIENCE = 0.05
NUDGE_INTERVAL = 0.4
# The CLI has the processor to itself for this long.
HEAD_START = 0.05
# What the relay tells the watcher.
ACTIVITY = b"."
ENDED = b"!"
STILL_SAVING = "still saving the handoff; the next session will have it."


class Companion:
    def __init__(self, home: Home, request: Request, start: Start, lock: int, runner: Relay | Direct) -> None:
        self._home = home
        self._start = start
        self._name = ProcessName(request.cli)
        self._next_nudge = time.monotonic()
        nudges, self._nudge = os.pipe()
        offers, offer = (0, 0)
        if isinstance(runner, Relay) and start.plan["on_limit"] != "hint":
            offers, offer = os.pipe()

        def watch(report: Callable[[str], object]) -> None:
            time.sleep(HEAD_START)
            from warmstart.running.watcher import Watcher

            Watcher(home, request, start.journal, runner.pid, nudges, offer).work(report)

        watchers_ends = [nudges, offer] if offer else [nudges]
        self._job = BackgroundJob(home, "saving the handoff", watch, lock, *watchers_ends)
        for fd in watchers_ends:
            os.close(fd)
        os.set_blocking(self._nudge, False)
        self._switch = None
        if offers and isinstance(runner, Relay):
            from warmstart.running.switching import Switch

            self._switch = Switch(home, start.plan["header"]["directory"], start.plan["on_limit"], runner, offers)

    def on_activity(self) -> None:
        self._name.take()
        if time.monotonic() >= self._next_nudge:
            self._next_nudge = time.monotonic() + NUDGE_INTERVAL
            self._send(ACTIVITY)

    def finish(self) -> None:
        """Prints the exit line, or starts the next CLI."""
        deadline = time.monotonic() + EXIT_PATIENCE
        self._note_end()
        self._send(ENDED)
        os.close(self._nudge)
        line = self._job.result(deadline - time.monotonic())
        if self._switch:
            self._switch.carry_out()
        if line is None and not self._start.plan["is_quiet"]:
            line = STILL_SAVING
        if line := line or self._job.failure:
            say(self._home.as_installed(line))

    def _note_end(self) -> None:
        """The capture can outlast the exit, and by then the person may have changed the branch."""
        plan = self._start.plan
        root = plan["header"]["root"]
        position = []
        if plan["git_dir"]:
            position = answer(root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", patience=GIT_PATIENCE).split()
        if len(position) == 2 and position[1].startswith("refs/heads/"):
            ended_on = [root, position[1].removeprefix("refs/heads/"), position[0]]
            journal.note(self._start.journal, {"ended": True, "ended_on": ended_on})
        else:
            journal.note(self._start.journal, {"ended": True})

    def _send(self, message: bytes) -> None:
        try:
            os.write(self._nudge, message)
        except OSError:
            pass  # It is busy or has died. The next launch catches up.
