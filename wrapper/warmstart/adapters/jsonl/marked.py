"""Recognises a launch's transcript by the marker in its briefing."""

import os
from collections.abc import Callable
from json import loads
from typing import Any

# The briefing precedes the first reply; only built-in prompts and pasted images come before it.
HEAD_BYTES = 4 << 20


def carries_marker(path: str, marker: str, is_injected: Callable[[Any], bool], within: int = HEAD_BYTES) -> bool:
    """Whether the log's first `within` bytes have the marker in text that we injected.

    Another session's tool output can quote a marker too, so `is_injected` is asked about each record that holds it.
    """
    try:
        with open(path, "rb") as file:
            head = file.read(min(within, os.fstat(file.fileno()).st_size))
    except OSError:
        return False
    line_end = 0
    while (position := head.find(marker.encode(), line_end)) >= 0:
        line_start = head.rfind(b"\n", 0, position) + 1
        line_end = head.find(b"\n", position)
        if line_end < 0:  # The line is still being written, or runs past `within`.
            return False
        try:
            if is_injected(loads(head[line_start:line_end])):
                return True
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass  # A damaged line, or a record of another shape.
    return False
