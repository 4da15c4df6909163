"""What a search has found, and how that is printed."""

import time
from typing import Literal

from msgspec import Struct

from warmstart.handoff.markdown.page import inline
from warmstart.messages import inert
from warmstart.store.workstream import Workstream
from warmstart.text.clipping import clipped

# About 500 tokens.
ROOM_BYTES = 2000
_SHORTEST_QUOTATION = 80
_DROPPED = {"": "", "all": " (later dropped)", "part": " (a rule in it was later dropped)"}


class Hit(Struct, frozen=True):
    workstream: Workstream
    root: str
    at: float
    speaker: str
    text: str
    score: float = 0.0
    """The lowest is the best."""
    dropped: Literal["", "all", "part"] = ""
    """How much of the text is a rule that was dropped since."""


def lines_of(hits: list[Hit], with_project: bool = False) -> list[str]:
    """As many as have room, each marked as a quotation. Tabs set off the workstream and the project."""
    lines: list[str] = []
    room = ROOM_BYTES
    for hit in hits:
        date = time.strftime("%Y-%m-%d", time.localtime(hit.at))
        who = f"{date} {hit.speaker}{_DROPPED[hit.dropped]}: "
        cells = [hit.workstream.name, *([hit.root] if with_project else []), who]
        lead = "\t".join(map(_one_line, cells))
        room -= len(f"{lead} “”\n".encode(errors="replace"))
        if room < _SHORTEST_QUOTATION and lines:
            break
        text = clipped(_one_line(hit.text), max(room, _SHORTEST_QUOTATION))
        lines.append(f"{lead} “{text}”")
        room -= len(text.encode(errors="replace"))
    return lines


def _one_line(text: str) -> str:
    return " ".join(inert(inline(text)).split())
