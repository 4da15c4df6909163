"""Joins a briefing's parts into one text. The cap covers what we generate, and never the user's own files."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from warmstart.briefing.parts import Part
from warmstart.handoff import markers
from warmstart.messages import inert

# Who gets room first. The handoff always fits, since it is rendered within a share of the cap.
_PRECEDENCE = ("handoff", "warning", "context", "instincts", "other work", "notes")


class Briefing(Struct, frozen=True):
    launch_id: str
    parts: list[Part]
    left_out: list[Part]
    warnings: list[str]
    """For the user."""
    handoff: dict[str, Any] | None
    """As it was given."""

    @property
    def text(self) -> str:
        return wrapped(self.launch_id, self.parts)


def wrapped(launch_id: str, parts: Iterable[Part]) -> str:
    # No text may end the briefing early, or what follows would be taken for the user's words.
    texts = (inert(part.text).replace(markers.BRIEFING_CLOSE, "‹" + markers.BRIEFING_CLOSE[1:]) for part in parts)
    return "\n".join([markers.opening_tag(launch_id), "\n\n".join(texts), markers.BRIEFING_CLOSE])


def over_the_cap(launch_id: str, parts: list[Part], cap: int) -> list[Part]:
    """The parts to leave out. Whole ones go: half of a list of rules can mean something else."""
    room = cap - len(wrapped(launch_id, []))
    left_out = []
    generated = (part for part in parts if not part.is_own)
    for part in sorted(generated, key=lambda part: _PRECEDENCE.index(part.kind)):
        if len(part.text) + 2 <= room or part.kind == "handoff":
            room -= len(part.text) + 2
        else:
            left_out.append(part)
    return left_out
