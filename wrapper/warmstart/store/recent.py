"""A small file that each change renews, from which a briefing is made even if the database cannot be read."""

from typing import Any

import msgspec
from msgspec import Struct

from warmstart.store.instinct import Instinct
from warmstart.system import documents

STALE_SECONDS = 7 * 86400
INHERIT_SECONDS = 2 * 3600
FILE = "recent.json"


class Card(Struct, frozen=True):
    """A workstream that is not done, and where it was worked on."""

    id: str
    name: str
    goal: str
    active: float
    branch: str
    head: str
    base: str
    branches: dict[str, float]
    root: str = ""
    package: str = ""
    """This and `root` are those of its last session."""


class Recent(Struct, frozen=True):
    cards: list[Card] = []
    """The most recently active first."""
    instincts: list[Instinct] = []
    approvals: dict[str, str] = {}
    erasures: list[dict[str, Any]] = []
    is_known: bool = False
    """False if the file must be written again."""

    def continued(self, branch: str, head: str, root: str, package: str, now: float) -> tuple[str, float]:
        """The id of the workstream that a session in that place is given, if any, and until when that holds."""
        cards = [card for card in self.cards if not package or card.package in ("", package)]
        if all(list(card.branches) == [""] for card in cards):  # All the work so far was before `git init`.
            branch = ""
        on_branch = [card for card in cards if now - card.branches.get(branch, 0.0) <= STALE_SECONDS]
        if on_branch:
            card = max(on_branch, key=lambda card: (bool(package) and card.package == package, card.branches[branch]))
            return card.id, card.branches[branch] + STALE_SECONDS
        # A branch that was just made for the work goes on with it. A new worktree is for other work.
        for card in cards:
            if card.head == head and card.root in ("", root) and now - card.active <= INHERIT_SECONDS:
                return card.id, card.active + INHERIT_SECONDS
        return "", now + STALE_SECONDS

    def clock_shift(self, now: float) -> float:
        """What to add to the time, after the clock was set back, for new work to count as the newest."""
        ahead = self.cards[0].active - now if self.cards else 0.0
        return ahead + 1 if ahead > 0 else 0.0


def read(project_folder: str) -> Recent:
    """Empty if the file is missing or damaged."""
    document = documents.read(f"{project_folder}/{FILE}", {})
    try:
        return msgspec.convert(document or {}, Recent)
    except msgspec.ValidationError:
        return Recent()


def save(project_folder: str, recent: Recent) -> None:
    documents.write(f"{project_folder}/{FILE}", msgspec.to_builtins(recent), durable=False)
