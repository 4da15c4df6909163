"""Corrections to a handoff, stored as operations so that they outlast the text that they were made on."""

from typing import Literal

from msgspec import Struct

from warmstart.handoff.items import Item, inline
from warmstart.text.terms import plain


class Edit(Struct, frozen=True, omit_defaults=True):
    at: float
    action: Literal["add", "drop"]
    kind: str
    text: str
    by: Literal["person", "model"] = "person"


def matches(edit: Edit, item: Item) -> bool:
    """Whether a drop names this item: by all of its text, or by a part."""
    return names(edit.text, item.line)


def names(dropped: str, text: str) -> bool:
    """An item can join several sentences, and dropping it drops each, so either text may hold the other."""
    part, whole = plain(inline(dropped)), plain(text)
    if not part.strip():
        return dropped.strip() == text.strip()
    return part in whole or (whole.count(" ") > 2 and whole in part)
