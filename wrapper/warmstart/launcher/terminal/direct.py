"""Runs a program on our own descriptors, for when there is no terminal to relay."""

from __future__ import annotations

import os

from warmstart.launcher.terminal import tty
from warmstart.launcher.terminal.signals import FORWARDED, is_ignored, signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Direct:
    opening_output = None
    """We do not see what it writes."""

    def __init__(self, become_program: Callable[[], object]) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self.pid = os.fork()
        if self.pid == 0:
            try:
                become_program()
            finally:
                os._exit(127)
        for number in FORWARDED:
            if not is_ignored(number):
                signal.signal(number, self._forward)

    def wait(self, on_activity: Callable[[], None]) -> int:
        on_activity()
        return os.waitpid(self.pid, 0)[1]

    def _forward(self, number: int, _frame: object) -> None:
        if number in (signal.SIGINT, signal.SIGQUIT) and any(map(tty.is_foreground, (0, 1, 2))):
            return  # A key sent it to the whole group.
        try:
            os.kill(self.pid, number)
        except OSError:
            pass
