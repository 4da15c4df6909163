"""Follows the screen modes that a program switches on, to switch them off if it dies first."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

ALTERNATE_SCREENS = (b"47", b"1047", b"1049")
MOUSE = (b"1000", b"1002", b"1003", b"1005", b"1006", b"1015", b"1016")
KEYS_AND_REPORTS = (b"1", b"1004", b"2004", b"2026", b"2031")
OFF_BY_DEFAULT = frozenset((*ALTERNATE_SCREENS, *MOUSE, *KEYS_AND_REPORTS))
CURSOR = b"25"
LONGEST_SEQUENCE = 64
SEQUENCE = (
    rb"\x1b\[(?:\?(?P<modes>[\d;]{1,60})(?P<switch>[hl])"
    rb"|(?P<kitty>[<>])(?P<count>\d{0,3})u"
    rb"|>4(?P<other_keys>;?\d?)m)"
)


class ScreenModes:
    def __init__(self) -> None:
        self.undo: list[bytes] = []
        self.unfinished = b""

    def follow(self, output: bytes) -> None:
        output = self.unfinished + output
        last = output.rfind(b"\x1b")
        if last < 0:
            return
        import re  # As slow to import as Python is to start, so not before the first output has been shown.

        end = 0
        for match in re.finditer(SEQUENCE, output):
            self._apply(match)
            end = match.end()
        self.unfinished = output[last:] if last >= max(end, len(output) - LONGEST_SEQUENCE) else b""

    def reset_sequence(self) -> bytes:
        """Undoes in reverse order, since each screen has its own stack of keyboard modes."""
        return b"".join(reversed(self.undo))

    def _apply(self, match: re.Match[bytes]) -> None:
        if match["modes"]:
            for mode in match["modes"].split(b";"):
                if mode in OFF_BY_DEFAULT:
                    self._track(b"\x1b[?%sl" % mode, match["switch"] == b"h")
                elif mode == CURSOR:
                    self._track(b"\x1b[?25h", match["switch"] == b"l")
        elif match["kitty"] == b">":
            if len(self.undo) < 100:
                self.undo.append(b"\x1b[<u")
        elif match["kitty"]:
            for _ in range(int(match["count"] or 1)):
                self._track(b"\x1b[<u", False)
        else:
            self._track(b"\x1b[>4m", match["other_keys"] in (b";1", b";2"))

    def _track(self, undo: bytes, changed: bool) -> None:
        if changed and undo not in self.undo:
            self.undo.append(undo)
        elif not changed and undo in self.undo:
            self.undo.remove(undo)
