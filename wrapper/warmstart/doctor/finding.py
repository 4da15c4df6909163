"""One check's result."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A `note` is worth knowing, but fails nothing. Every `problem` has a fix."""

    check: str
    status: Literal["ok", "note", "problem"]
    detail: str
    fix: str = ""
