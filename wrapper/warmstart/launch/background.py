"""Work done in a forked process, so that its imports, hangs and crashes cannot touch the user's session."""

from __future__ import annotations

import os
import select
import time

from warmstart.errors import describe
from warmstart.system.errorlog import log_error
from warmstart.terminal.signals import reset_handlers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from warmstart.home import Home


class BackgroundJob:
    """Runs `work`, detached and holding only the descriptors in `keep`. It gets a function to report with."""

    def __init__(self, home: Home, doing: str, work: Callable[[Callable[[str], object]], object], *keep: int) -> None:
        self.replies, reply = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _detach(reply, *keep)
                work(lambda line: _report(reply, line))
            except Exception as error:
                log_error(home, doing, error)
                _report(reply, f"{doing} failed: {describe(error)}. It will be tried again; see `agent doctor`.")
            finally:
                os._exit(0)
        os.close(reply)

    def result(self, patience: float) -> str | None:
        """Its last report. None if it has neither ended nor reported in time; it then finishes alone."""
        deadline, said = time.monotonic() + patience, b""
        while select.select([self.replies], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (more := os.read(self.replies, 4096)):
                self._reap()
                said = said or b"\n"
                break
            said += more
        os.close(self.replies)
        return said.decode(errors="replace").splitlines()[-1] if said else None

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
