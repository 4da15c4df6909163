"""Joins the parts and the handoff into one text within the cap."""

from __future__ import annotations

from warmstart.briefing import layers
from warmstart.briefing.parts import Part
from warmstart.handoff import markers
from warmstart.handoff.markdown.page import inline
from warmstart.messages import inert

BACKGROUND = (
    "The handoff below is background from earlier sessions in this project. Use it if the user's request continues "
    "that work. If the request is about something else, leave it aside and do not bring it up."
)
CHOSEN = "The user has chosen to pick up the work in the handoff below."
# Who gets room first. The handoff always fits, since it is rendered within a share of the cap.
PRECEDENCE = ("handoff", "context", layers.INSTINCTS, "notes", *layers.ORDER)
NOTICE = "Left out for length, to read if you need them: "
NOTICE_ROOM = 300


class Briefing:
    def __init__(self, launch_id: str, parts: list[Part], cap: int) -> None:
        self._opening = markers.opening_tag(launch_id)
        self.parts = parts
        self.left_out: list[Part] = []
        self.text = self.wrapped(parts)
        if len(self.text) > cap:
            self._cut(cap)

    def wrapped(self, parts: list[Part]) -> str:
        # No text may end the briefing early, or what follows would be taken for the user's words.
        texts = (inert(part.text).replace(markers.BRIEFING_CLOSE, "‹" + markers.BRIEFING_CLOSE[1:]) for part in parts)
        return "\n".join([self._opening, "\n\n".join(texts), markers.BRIEFING_CLOSE])

    def _cut(self, cap: int) -> None:
        """Whole parts go: half of a file of rules can mean something else."""
        room = cap - len(self.wrapped([])) - NOTICE_ROOM
        for part in sorted(self.parts, key=lambda part: PRECEDENCE.index(part.kind)):
            if len(part.text) + 2 <= room or part.kind == "handoff":
                room -= len(part.text) + 2
            else:
                self.left_out.append(part)
        self.parts = [part for part in self.parts if part not in self.left_out]
        paths = [inline(part.source) for part in self.left_out if part.source.startswith("/")]
        listed = list(paths)
        while listed and len(NOTICE + ", ".join(listed)) + 20 > room + NOTICE_ROOM:
            listed.pop()
        more = [f"{len(paths) - len(listed)} more"] if len(listed) < len(paths) else []
        notice = [Part("notice", "built in", NOTICE + ", ".join(listed + more))] if paths else []
        self.text = self.wrapped([*notice, *self.parts])


def handoff_part(source: str, text: str, chosen: bool) -> Part:
    return Part("handoff", source, f"{CHOSEN if chosen else BACKGROUND}\n\n{text}")
