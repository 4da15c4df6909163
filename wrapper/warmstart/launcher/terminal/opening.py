"""What a program writes before the user has answered it. If it then fails, this says why it would not start."""

from __future__ import annotations

import termios

_MOST_BYTES = 16384
# Enter, Ctrl-C and Ctrl-D. A terminal's replies to a program's queries have none of these.
_ANSWER_KEYS = (b"\r", b"\n", b"\x03", b"\x04")
_LOCAL_MODES = 3


class Opening:
    def __init__(self, slave: int) -> None:
        self._slave = slave
        self._has_typed_ahead = False
        self.output: bytes | None = b""
        """The end of it. None once the user has answered, or has had the program ended."""

    def add_output(self, output: bytes) -> None:
        if self.output is not None:
            self.output = (self.output + output[-_MOST_BYTES:])[-_MOST_BYTES:]

    def add_keys(self, keys: bytes) -> None:
        """What is typed before the program has written anything or taken the terminal is no answer to it."""
        if self.output is None:
            return
        if not self.output:
            self._has_typed_ahead = True
        if b"\x03" in keys or (any(key in keys for key in _ANSWER_KEYS) and self._is_listening()):
            self.end()

    def end(self) -> None:
        self.output = None

    def _is_listening(self) -> bool:
        try:
            return not self._has_typed_ahead or not termios.tcgetattr(self._slave)[_LOCAL_MODES] & termios.ICANON
        except termios.error:
            return True
