"""Corrections to a handoff, stored as operations so that they outlast the text that they were made on."""

from typing import Literal

from msgspec import Struct

Author = Literal["person", "model"]


class Edit(Struct, frozen=True, omit_defaults=True):
    at: float
    action: Literal["add", "drop"]
    kind: str
    """That of the line. A drop of any other kind names a line by a part of its text."""
    text: str
    by: Author = "person"
    imported: bool = False
    """It came with a whole handoff, whose progress ages as any other does."""
    author: str = ""
    """Set if it is another person's."""


def last_of_each_line(edits: list[Edit]) -> list[Edit]:
    """A line may have been added, dropped and added again."""
    in_order = sorted(edits, key=lambda edit: (edit.at, edit.action == "add"))
    return list({edit.text: edit for edit in in_order}.values())
