"""A line of ours at the foot of a program's screen, and the keys that answer it."""

import os
import re

from warmstart.launcher.terminal import tty

# What a terminal sends by itself: focus, the mouse, a released key, and answers to queries.
_REPORTS = re.compile(
    rb"\x1b\[(?:[IO]|<[\d;]+[Mm]|M...|\?[\d;$]*[a-zA-Z]|[\d;]+[Rnt]|[\d;:]+:3u)|\x1b\][^\a\x1b]*(?:\a|\x1b\\)"
)
_ENCODED_LETTER = re.compile(rb"\x1b\[(\d{2,3})(?:;1(?::1)?)?u")


def show(line: str) -> None:
    """The cursor and its colours stay as the program left them."""
    columns, rows = os.get_terminal_size(0)
    parts = [line[start : start + max(columns - 1, 20)] for start in range(0, len(line), max(columns - 1, 20))] or [""]
    drawn = (f"\x1b[{max(rows, 2) - len(parts) + n};1H\x1b[0m\x1b[2K\x1b[7m{part}" for n, part in enumerate(parts, 1))
    tty.show(f"\x1b7\x1b[?2026l{''.join(drawn)}\x1b[0m\x1b8".encode())


def hide(line: str) -> None:
    columns, rows = os.get_terminal_size(0)
    first = max(rows, 2) - (len(line) - 1) // max(columns - 1, 20)
    tty.show(f"\x1b7\x1b[{first};1H\x1b[0m\x1b[J\x1b8".encode())


def typed_in(data: bytes) -> bytes:
    return _ENCODED_LETTER.sub(lambda match: chr(int(match[1])).encode(), _REPORTS.sub(b"", data))
