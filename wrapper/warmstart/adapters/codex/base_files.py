"""Finds the files that a rollout continues. A fork or a backtrack starts a new file, and copies nothing into it."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from msgspec.json import Decoder

from warmstart.adapters.codex.records import CodexLine
from warmstart.adapters.jsonl.lines import Lines
from warmstart.adapters.jsonl.logfile import TranscriptError, open_log
from warmstart.adapters.readers import Base, mapping, string

_FOLDERS = ("sessions", "archived_sessions")
_OBJECT = Decoder(dict[str, Any])


def bases(path: str) -> list[Base]:
    """Oldest first. The chain ends early at a file that is gone or unreadable."""
    found: dict[str, Base] = {}
    link = _history_base(path) or {}
    while True:
        end = link.get("end_ordinal_exclusive")
        # Despite its name, `thread_id` is the last id in the base's file name (Codex 0.177.3).
        rollout_id = string(link.get("thread_id"))
        if type(end) is not int or not rollout_id:
            break
        endings = (f"{rollout_id}.jsonl", f"{rollout_id}.jsonl.zst")
        base = next((file for file in _rollouts_near(path) if file.endswith(endings)), None)
        if base is None or base == path or base in found:
            break
        earlier_link = _history_base(base)
        if earlier_link is None:
            break
        found[base] = Base(base, partial(_is_before, end))
        link = earlier_link
    return list(reversed(found.values()))


def _is_before(end: int, record: CodexLine) -> bool:
    return (record.ordinal or 0) < end


def _history_base(path: str) -> dict[str, Any] | None:
    """The link to its base in a rollout's first record. Empty if it has no base, and None if it cannot be read."""
    try:
        with open_log(path) as log:
            first = next(chain.from_iterable(Lines(log, _OBJECT, block_bytes=1)), {})
    except TranscriptError:
        return None
    return mapping(mapping(first.get("payload")).get("history_base"))


def _rollouts_near(path: str) -> Iterator[str]:
    """The files beside `path`, and then all of Codex's sessions, if `path` is among those."""
    folder = os.path.dirname(path)
    _, _, neighbours = next(os.walk(folder), ("", [], []))
    yield from (os.path.join(folder, name) for name in neighbours)
    while os.path.basename(folder) not in _FOLDERS:
        parent = os.path.dirname(folder)
        if parent == folder:
            return
        folder = parent
    for top in _FOLDERS:
        for directory, _, names in os.walk(os.path.join(os.path.dirname(folder), top)):
            yield from (os.path.join(directory, name) for name in names)
