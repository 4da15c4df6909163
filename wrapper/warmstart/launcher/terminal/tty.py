"""The user's terminal: its line settings, its size and writing to it."""

from __future__ import annotations

import fcntl
import os
import select
import termios

IFLAG, OFLAG, LFLAG, CONTROL_CHARACTERS = 0, 1, 3, 6


def is_foreground(fd: int = 0) -> bool:
    try:
        return os.tcgetpgrp(fd) == os.getpgrp()
    except OSError:
        return False


def is_on_terminal(fd: int) -> bool:
    """Whether `fd` is the same terminal as standard input."""
    return os.isatty(0) and os.isatty(fd) and os.fstat(fd).st_rdev == os.fstat(0).st_rdev


def can_relay() -> bool:
    return is_on_terminal(1) and is_foreground()


class Terminal:
    """Standard input's terminal, with the settings that it must get back."""

    def __init__(self) -> None:
        self.settings = termios.tcgetattr(0)
        self.is_raw = False

    def make_raw(self) -> None:
        raw = list(self.settings)
        raw[CONTROL_CHARACTERS] = list(raw[CONTROL_CHARACTERS])
        raw[IFLAG] &= ~(termios.BRKINT | termios.ICRNL | termios.IGNCR | termios.INLCR | termios.PARMRK)
        raw[IFLAG] &= ~(termios.ISTRIP | termios.IXON | termios.INPCK)
        raw[OFLAG] &= ~termios.OPOST
        raw[LFLAG] &= ~(termios.ECHO | termios.ECHONL | termios.ICANON | termios.IEXTEN | termios.ISIG)
        raw[CONTROL_CHARACTERS][termios.VMIN], raw[CONTROL_CHARACTERS][termios.VTIME] = 1, 0
        termios.tcsetattr(0, termios.TCSANOW, raw)  # TCSAFLUSH would discard typeahead.
        self.is_raw = True

    def restore(self) -> None:
        if self.is_raw:
            self.is_raw = False
            try:
                termios.tcsetattr(0, termios.TCSANOW, self.settings)
            except termios.error:
                pass  # The terminal has been closed.

    def open_twin(self) -> tuple[int, int]:
        """A new PTY with this terminal's settings and size, as (master, slave)."""
        master, slave = os.openpty()
        termios.tcsetattr(slave, termios.TCSANOW, self.settings)
        copy_size(slave)
        os.set_blocking(master, False)
        return master, slave

    def move_typeahead(self, master: int, slave: int) -> None:
        """Pass on keys typed before we started. They have been echoed once already."""
        if not select.select([0], [], [], 0)[0]:
            return
        silent = list(self.settings)
        silent[LFLAG] &= ~termios.ECHO
        termios.tcsetattr(slave, termios.TCSANOW, silent)
        os.write(master, os.read(0, 1000))  # Within the smallest input queue, macOS's 1,024 bytes.
        select.select([slave], [], [], 0)  # Linux handles PTY input later, unless somebody asks for it.
        termios.tcsetattr(slave, termios.TCSANOW, self.settings)


def copy_size(fd: int) -> None:
    try:
        fcntl.ioctl(fd, termios.TIOCSWINSZ, fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)))
    except OSError:
        pass  # The terminal has been closed.


def show(data: bytes) -> None:
    while data:
        try:
            data = data[os.write(1, data) :]
        except BlockingIOError:  # Some other program left the shared descriptor non-blocking.
            select.select([], [1], [])
