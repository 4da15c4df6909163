"""What came of a capture."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from warmstart.handoff.markdown.page import Item
from warmstart.store.instinct import Instinct
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream


class CaptureResult(Struct):
    """What the exit line says. `tokens` is 0 until the handoff is saved."""

    project: Project | None = None
    workstream: Workstream | None = None
    session: str = ""
    tokens: int = 0
    learnt: list[Item] = []
    """The handoff's lines that the launch was not given."""
    is_same_task: bool = False
    """The latest request is part of a task that the launch was given."""
    instincts: list[tuple[str, Instinct]] = []
    """Those that came into force during the launch, or left it, each after its reach."""
    left: str = ""
    """The name of the workstream that the session was found not to belong to."""
    elsewhere: str = ""
    """The root of the checkout that it was saved for, if that is not the launch's."""
    limited: bool = False
    is_cut_off: bool = False
    """The last turn began in this launch, and did not finish."""
    had_turn: bool = False
    """A message was sent in this launch."""
    damaged_lines: int = 0
    warning: str = ""
    unread: Literal["", "locked", "unreadable"] = ""
    """Why a transcript was not read, if one was not."""


Listener = Callable[[CaptureResult], object]
