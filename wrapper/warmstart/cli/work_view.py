"""A piece of work, as `agent list` and `agent status` show it."""

import time
from typing import Any

from warmstart.briefing.openness import left_line
from warmstart.briefing.overview import Work
from warmstart.cli import output
from warmstart.cli.screen import Screen
from warmstart.messages import age
from warmstart.text.clipping import clipped

_BRANCH_BYTES = 40
_FIELDS = ("name", "named", "version", "cli", "mode", "branch", "goal")


def show_work(screen: Screen, work: Work, is_current: bool = False) -> None:
    screen.title(work.workstream.name, facts_of(work) + (" current" if is_current else ""))
    screen.quote(work.workstream.goal or "No goal yet.", depth=2)
    if left := left_of(work):
        screen.quote(left, depth=2)


def facts_of(work: Work) -> str:
    workstream = work.workstream
    facts = [clipped(workstream.branch, _BRANCH_BYTES), workstream.cli, age(time.time() - workstream.active)]
    if not work.standing.state.startswith("open"):
        facts.append(work.standing.state)
    return f"({', '.join(filter(None, facts))})"


def left_of(work: Work) -> str:
    left = list(work.standing.left)
    if work.standing.state.endswith("uncommitted"):
        left.append("changes to commit")
    return left_line(left) if left else ""


def as_json(work: Work) -> dict[str, Any]:
    workstream = work.workstream
    return {
        **{field: getattr(workstream, field) for field in _FIELDS},
        "active": output.iso(workstream.active),
        "finished": not work.standing.is_open,
        "left": work.standing.left,
        "running": work.is_running,
        "done": bool(workstream.done),
        "branch_fate": work.fate,
    }
