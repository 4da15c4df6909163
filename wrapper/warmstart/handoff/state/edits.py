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
