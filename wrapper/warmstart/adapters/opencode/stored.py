"""A session as OpenCode keeps it, in either version's tables or in an export. Its messages are not decoded yet."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

LATEST_TIME = 10**13
"""In milliseconds since the epoch, which is the year 2286. A row with a later time is damaged."""
Milliseconds = Annotated[float, Meta(ge=0, le=LATEST_TIME)]


class Times(Struct):
    created: Milliseconds = 0
    completed: Milliseconds | None = None


class Row(Struct, frozen=True):
    """One message and its parts, as JSON."""

    id: str
    data: str | Raw
    parts: Iterable[str | Raw] = ()
    kind: str = ""
    """Only version 2 keeps it apart from the data."""


class Stored(Struct, frozen=True, kw_only=True):
    version: Literal[1, 2]
    id: str
    directory: str
    created: object
    """SQLite does not enforce a column's type, so this may be anything."""
    title: str
    is_subagent: bool
    denies_questions: bool = False
    has_agent: bool = True
    undone_from: object = None
    """After an undo, the undone messages stay until the next prompt. This is the id of the first."""

    @property
    def started(self) -> float:
        """In seconds. 0 if the time is impossible."""
        if isinstance(self.created, int) and 0 <= self.created <= LATEST_TIME:
            return self.created / 1000
        return 0.0
