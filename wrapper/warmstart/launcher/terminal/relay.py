"""Carries keys, output, size and signals between the user's terminal and a program on a PTY."""

from __future__ import annotations

import os
import select
import termios
import time

from warmstart.launcher.terminal import tty
from warmstart.launcher.terminal.opening import Opening
from warmstart.launcher.terminal.screen_modes import ScreenModes
from warmstart.launcher.terminal.session_leader import SessionLeader
from warmstart.launcher.terminal.signals import FORWARDED, is_ignored, reset_handlers, signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

CHUNK = 65536
# More than a PTY can hold, so that only a grandchild that never stops writing is cut off.
DRAIN_BYTES = 4 * CHUNK
END_PATIENCE = 0.7


class Relay:
    def __init__(self, become_program: Callable[[], object]) -> None:
        """Start the program. If this raises, it has not started, and the terminal is as it was."""
        self.terminal = tty.Terminal()
        self.master, self.slave = self.terminal.open_twin()
        self.modes = ScreenModes()
        self.keys = b""
        self.hung_up = False
        self.listeners: dict[int, Callable[[], None]] = {}
        """Called when their descriptors can be read."""
        self.opening = Opening(self.slave)
        self._kill_at: float | None = None
        try:
            self._catch_signals()
            self.terminal.make_raw()
            self.terminal.move_typeahead(self.master, self.slave)
            self.leader = SessionLeader(self.master, self.slave, become_program)
        except BaseException:
            self.terminal.restore()
            reset_handlers()
            raise
        self.pid = self.leader.program

    @property
    def opening_output(self) -> bytes | None:
        return self.opening.output

    def wait(self, on_activity: Callable[[], None]) -> int:
        """Relay until the program ends, and return its wait status."""
        try:
            while (status := self._step()) is None:
                on_activity()
            self._drain()
            if self.hung_up:
                self.opening.end()
            if status != 0 or self._kill_at:
                self._show(self.modes.reset_sequence())
        finally:
            self.terminal.restore()
        self._hang_up()  # On macOS, the session leader cannot exit while output waits unread in an open PTY.
        self.leader.release()
        return status

    def ask(self, line: str, seconds: float | None, passes_keys: bool = False) -> bytes | None:
        """Shows a line over the program, whose output waits. Returns what was typed, or None when the time is up.

        A signal or the program's end counts as an empty answer.
        """
        from warmstart.launcher.terminal import banner

        if self.hung_up or not tty.is_foreground():
            return b""
        self._drain()
        banner.show(line)
        deadline, answer = time.monotonic() + (seconds or 0), None
        while answer is None:
            left = None if seconds is None else max(0, deadline - time.monotonic())
            if not (ready := select.select([0, self.signals, self.leader.reports], [], [], left)[0]):
                break
            data = os.read(0, CHUNK) if ready == [0] else b""
            answer = (banner.typed_in(data) or None) if data else b""
            self.keys += data if passes_keys or not answer else b""
        banner.hide(line)
        _send(-self.pid, signal.SIGWINCH)  # Most programs then draw the screen again.
        return answer

    def end_program(self) -> None:
        self.opening.end()
        self._kill_at = time.monotonic() + END_PATIENCE
        _send(-self.pid, signal.SIGTERM)

    def _catch_signals(self) -> None:
        self.signals, wakeup = os.pipe()
        os.set_blocking(self.signals, False)
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        for number in (*FORWARDED, signal.SIGTSTP, signal.SIGWINCH, signal.SIGCONT):
            if not is_ignored(number):
                signal.signal(number, lambda *_: None)

    def _step(self) -> int | None:
        """Sleep until something happens. Keys wait in the kernel while ours are unsent."""
        sources = [self.signals, self.leader.reports, *self.listeners]
        if not self.hung_up:
            sources += [self.master] if self.keys else [self.master, 0]
        readable, writable, _ = select.select(sources, [self.master] if self.keys else [], [], self._kill_at and 0.05)
        if self._kill_at and time.monotonic() > self._kill_at:
            _send(-self.pid, signal.SIGKILL)
        if self.signals in readable:
            if signal.SIGCONT in self._forward_signals():
                self._take_terminal()
            return None
        if self.master in readable:
            self._copy_output()
        if writable and self.keys:
            self._send_keys()
        elif 0 in readable and not self.hung_up:
            self._read_keys()
        if self.leader.reports in readable:
            return self._hear_leader()
        for fd in set(readable).intersection(self.listeners):
            self._tell(fd)
        return None

    def _tell(self, fd: int) -> None:
        try:
            self.listeners[fd]()
        except Exception:  # Nothing of ours may end the session.
            self.listeners.pop(fd, None)

    def _hear_leader(self) -> int | None:
        status = self.leader.next_report()
        if status is None:  # The session leader was killed, which hung up the program.
            return int(signal.SIGHUP)
        if os.WIFSTOPPED(status):
            self._suspend()
            return None
        return status

    def _read_keys(self) -> None:
        try:
            self.keys = os.read(0, CHUNK)
        except BlockingIOError:
            return
        except OSError:
            self.keys = b""
        self.opening.add_keys(self.keys)
        if self.keys:
            self._send_keys()
        else:
            self._hang_up()

    def _send_keys(self) -> None:
        try:
            self.keys = self.keys[os.write(self.master, self.keys) :]
        except BlockingIOError:
            pass

    def _copy_output(self) -> int:
        try:
            output = os.read(self.master, CHUNK)
        except OSError:
            return 0
        self._show(output)
        self.modes.follow(output)
        self.opening.add_output(output)
        return len(output)

    def _show(self, output: bytes) -> None:
        try:
            tty.show(output)
        except OSError:
            self._hang_up()

    def _drain(self) -> None:
        left = DRAIN_BYTES
        while left > 0 and not self.hung_up and (count := self._copy_output()):
            left -= count

    def _hang_up(self) -> None:
        """Closing the master gives the program what a closed terminal gives: SIGHUP, and errors on I/O."""
        if not self.hung_up:
            self.hung_up, self.keys = True, b""
            os.close(self.master)

    def _forward_signals(self) -> bytes:
        try:
            numbers = os.read(self.signals, 256)
        except BlockingIOError:
            return b""
        for number in numbers:
            if number in FORWARDED:
                self.opening.end()
            if number == signal.SIGWINCH:
                tty.copy_size(self.slave)
            elif number == signal.SIGTSTP or (number == signal.SIGHUP and not self.hung_up):
                _send(-self.pid, number)
            elif number not in (signal.SIGCONT, signal.SIGHUP):
                _send(self.pid, number)
        return numbers

    def _suspend(self) -> None:
        """The program stopped, so stop our whole job, which may include a calling script."""
        self._drain()
        self.terminal.restore()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(0, signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        self._take_terminal()
        _send(-self.pid, signal.SIGCONT)

    def _take_terminal(self) -> None:
        """After `bg` this stops us until `fg`, as it would a TUI. After `kill %1` it must leave the terminal alone."""
        while True:
            told_to_end = any(number in FORWARDED for number in self._forward_signals())
            if told_to_end and not tty.is_foreground():
                return
            try:
                self.terminal.make_raw()
            except termios.error as error:
                import errno

                if error.args[0] == errno.EINTR:
                    continue
            tty.copy_size(self.slave)
            self._forward_signals()  # Takes our own SIGCONT off the pipe.
            return


def _send(pid: int, number: int) -> None:
    try:
        os.kill(pid, number)
    except OSError:
        pass  # It has just ended; the session leader will say so.
