"""The lines of a handoff, and the kinds that they come in."""

import re
from posixpath import dirname, join

from msgspec import Struct

SECTIONS = ("Goal", "Rules", "Decisions", "Progress", "Environment", "Changed", "Next")

# Each kind's section, and the label that says whose words follow. The first kind of a section has no label.
KINDS = {
    "goal": ("Goal", ""),
    "opening": ("Goal", "Began with: "),
    "origin": ("Goal", "Earlier, answered: "),
    "context": ("Goal", "Agent: "),
    "latest": ("Goal", "Later, answered: "),
    "amendment": ("Goal", "Then changed: "),
    "rule": ("Rules", ""),
    "noted_rule": ("Rules", "Noted by the agent: "),
    "decided": ("Decisions", ""),
    "stated": ("Decisions", "User: "),
    "reason": ("Decisions", "Agent: "),
    "proposed": ("Decisions", "Proposed, not yet accepted: "),
    "rejected": ("Decisions", "Rejected: "),
    "progress": ("Progress", ""),
    "asked": ("Progress", "User, earlier: "),
    "claim": ("Progress", "Agent: "),
    "interim": ("Progress", "Agent, midway: "),
    "disputed": ("Progress", "Tried, and the user objected: "),
    "unchecked": ("Progress", "Claim to check: "),
    "worked": ("Progress", "Worked: "),
    "failed": ("Progress", "Failed: "),
    "finding": ("Progress", "Review: "),
    "doing": ("Progress", "In progress: "),
    "check": ("Progress", "Ran "),
    "environment": ("Environment", ""),
    "file": ("Environment", "Changed "),
    "change": ("Changed", ""),
    "conflict": ("Changed", "Conflict, so stop and ask: "),
    "next": ("Next", ""),
    "open": ("Next", "Unfinished request: "),
    "left": ("Next", "Agent: "),
    "todo": ("Next", "To do: "),
}
MAIN_GOALS = ("goal", "opening")
AGENTS_KINDS = {"goal": "context", "rule": "noted_rule", "decided": "reason", "progress": "claim", "next": "left"}
"""The kinds without a label are the user's. An agent's or a model's line takes these instead."""
BESIDE = " (and beside it "

_MARKUP_AT_START = re.compile(r"#+(?:\s|$)|[-+*](?:\s|$)|>|\d{1,9}[.)](?:\s|$)|```|~~~|[-=_*]{3}|<[!?/a-zA-Z]")
_OUR_TAG = re.compile(r"<(?=/?warmstart-)", re.IGNORECASE)


class Item(Struct, frozen=True, omit_defaults=True):
    section: str
    kind: str
    text: str
    paths: tuple[str, ...] = ()
    """The files that a `file` item names, relative to the worktree where they are inside it."""

    @property
    def line(self) -> str:
        """The item as it reads after its bullet."""
        label = KINDS.get(self.kind, ("", ""))[1]
        return label + self.text if label or not _MARKUP_AT_START.match(self.text) else "\\" + self.text


def item(kind: str, text: str, paths: tuple[str, ...] = ()) -> Item:
    text = inline(text)
    return Item(KINDS[kind][0], kind, text, paths or (_paths_in(text) if kind == "file" else ()))


def _paths_in(text: str) -> tuple[str, ...]:
    first, _, others = text.partition(BESIDE)
    return first, *(join(dirname(first), name) for name in others.removesuffix(")").split(", ") if name)


def inline(text: str) -> str:
    """Text as one line, which can neither open nor close a briefing."""
    return defused(" ".join(text.split()))


def defused(text: str) -> str:
    return _OUR_TAG.sub("‹", text)
