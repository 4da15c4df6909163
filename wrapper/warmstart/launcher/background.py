"""Work done in a forked process, so that its imports, hangs and crashes cannot touch the user's session."""

from __future__ import annotations

import os
import select
import time

from warmstart.errors import describe
from warmstart.launcher.git_process import forget_silences
from warmstart.launcher.terminal.signals import reset_handlers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from warmstart.home import Home

_FAILURE = "\0"


class BackgroundJob:
    """Runs `work`, detached and holding only the descriptors in `keep`. It gets a function to report a line with."""

    def __init__(self, home: Home, doing: str, work: Callable[[Callable[[str], object]], object], *keep: int) -> None:
        self.doing = doing
        self.problem = ""
        """The cause, once `result` has seen the work fail."""
        self._replies, reply = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _detach(reply, *keep)
                work(lambda line: _report(reply, line))
            except Exception as error:
                _report(reply, _FAILURE + describe(error).replace("\n", " "))
                home.log_error(doing, error)
            finally:
                os._exit(0)
        os.close(reply)

    def result(self, patience: float) -> str | None:
        """Its last report. None if it has neither ended nor reported in time; it then finishes alone."""
        deadline = time.monotonic() + patience
        said = b""
        while select.select([self._replies], [], [], max(0, deadline - time.monotonic()))[0]:
            more = os.read(self._replies, 65536)
            if not more:
                self._reap()
                said = said or b"\n"
                break
            said += more
        os.close(self._replies)
        if not said.endswith(b"\n"):
            return None
        line = said.splitlines()[-1].decode(errors="replace")
        if line.startswith(_FAILURE):
            self.problem = line.removeprefix(_FAILURE)
            return ""
        return line

    @property
    def failure(self) -> str:
        """A line for the user, if work that will be repeated has failed."""
        if not self.problem:
            return ""
        return f"{self.doing} failed: {self.problem}. It will be tried again; see `agent doctor`."

    def _reap(self) -> None:
        try:
            os.waitpid(self.pid, 0)
        except ChildProcessError:
            pass  # SIGCHLD is ignored.


def _report(fd: int, line: str) -> None:
    try:
        os.write(fd, line.encode(errors="replace") + b"\n")
    except BrokenPipeError:
        pass  # Nobody waited.


def _detach(*keep: int) -> None:
    reset_handlers()
    forget_silences()
    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for fd in {0, 1, 2}.difference(keep):
        os.dup2(null, fd)
    try:
        opened = [int(name) for name in os.listdir("/dev/fd")]
    except OSError:
        opened = list(range(1024))
    for fd in set(opened).difference((0, 1, 2), keep):
        os.closerange(fd, fd + 1)
