"""Items on their way into a handoff, with what decides their place and whether they fit."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

from warmstart.handoff.items import Item

AFTER_REPLY = 10_000
"""A position behind every sentence of a turn."""


class Tier(IntEnum):
    """Over budget, the last tier is cut first."""

    GOAL = 0
    RULE = 1
    NEXT = 2
    CORE = 3
    ENVIRONMENT = 4
    DETAIL = 5
    SPARE = 6


class Entry(Struct, frozen=True):
    item: Item
    tier: Tier
    turn: int
    by: Literal["person", "user", "agent"] = "agent"
    """`person` through an edit, `user` in a message."""
    position: int = 0
    passage: str = ""
    """Entries of one turn and kind that name the same passage share a line."""
