"""The process that leads the PTY's session and plays the shell there.

A program that led the session itself would be in an orphaned process group, whose SIGTSTP the kernel drops.
"""

from __future__ import annotations

import fcntl
import os
import termios

from warmstart.launcher.terminal import tty
from warmstart.launcher.terminal.signals import reset_handlers, signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

NUMBER_BYTES = 4


class SessionLeader:
    """The relay's end: it hears the program's pid, then each wait status."""

    def __init__(self, master: int, slave: int, become_program: Callable[[], object]) -> None:
        """Raises only if the program has not been started."""
        self.reports, report = os.pipe()
        released, self._release = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                for fd in (master, self.reports, self._release):
                    os.close(fd)
                _lead(slave, report, become_program)
                os.read(released, 1)  # On macOS, the leader's exit revokes the terminal, so the relay reads it first.
            finally:
                os._exit(0)
        os.close(report)
        os.close(released)
        program = self.next_report()
        if program is None:
            raise OSError("could not start a process on the new terminal")
        self.program = program

    def next_report(self) -> int | None:
        data = os.read(self.reports, NUMBER_BYTES)
        return int.from_bytes(data) if data else None

    def release(self) -> None:
        os.close(self._release)
        try:
            os.waitpid(self.pid, 0)
        except ChildProcessError:
            pass  # SIGCHLD was ignored when we started, so the kernel has reaped it.


def _lead(slave: int, report: int, become_program: Callable[[], object]) -> None:
    reset_handlers()
    ours = [fd for fd in (0, 1, 2) if tty.is_on_terminal(fd)]
    os.setsid()
    fcntl.ioctl(slave, termios.TIOCSCTTY, 0)
    for fd in ours:
        os.dup2(slave, fd)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU, signal.SIGHUP])
    program = os.fork()
    if program == 0:
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        os.write(report, os.getpid().to_bytes(NUMBER_BYTES))
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        become_program()
        os._exit(127)
    signal.signal(signal.SIGHUP, lambda *_: _hang_up(program))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
    while os.WIFSTOPPED(status := os.waitpid(program, os.WUNTRACED)[1]):
        os.write(report, status.to_bytes(NUMBER_BYTES))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        os.tcsetpgrp(0, os.getpid())  # Else our exit would hang up the program's background processes.
    except OSError:
        pass  # Already hung up.
    os.write(report, status.to_bytes(NUMBER_BYTES))


def _hang_up(program: int) -> None:
    """The master was closed: the user's terminal has gone, or the relay was killed."""
    try:
        os.killpg(program, signal.SIGHUP)
        os.killpg(program, signal.SIGCONT)
    except OSError:
        pass
