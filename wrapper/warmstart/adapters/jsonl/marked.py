"""Recognises a launch's transcript by the marker in its briefing."""

from __future__ import annotations

import os

from warmstart.system.quick_json import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The briefing precedes the first reply; only built-in prompts and pasted images come before it.
HEAD_BYTES = 4 << 20


def carries_marker(path: str, marker: str, is_injected: Callable[[Any], bool], within: int = HEAD_BYTES) -> bool:
    """`is_injected` judges the record that holds it: another session's tool output can quote a marker too."""
    try:
        with open(path, "rb") as file:
            head = file.read(min(within, os.fstat(file.fileno()).st_size))
    except OSError:
        return False
    needle, end = marker.encode(), 0
    while (hit := head.find(needle, end)) >= 0 and (end := head.find(b"\n", hit)) >= 0:
        try:
            if is_injected(loads(head[head.rfind(b"\n", 0, hit) + 1 : end])):
                return True
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass
    return False
