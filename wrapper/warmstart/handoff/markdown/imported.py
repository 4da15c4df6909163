"""Joins the lines of a handoff that was made elsewhere to those that were made here. The later work leads."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from warmstart.handoff.markdown.budget import Line, Rank
from warmstart.handoff.markdown.page import KINDS, MAIN_GOALS
from warmstart.handoff.state.edits import Edit
from warmstart.text.terms import plain

RANKS = {
    "Goal": Rank.GOAL, "Rules": Rank.RULES, "Next": Rank.NEXT, "Where it stopped": Rank.STOPPED,
    "Progress": Rank.RECENT, "Said earlier": Rank.SAID,
}  # fmt: skip
_STOPPED = "Where it stopped"
_AS_PROGRESS = {"last_user": "user", "last_reply": "claim"}
_WAS_OPEN = "Open before the later work: "


def has_goal(edits: Iterable[Edit], before: float) -> bool:
    added = (edit for edit in edits if edit.imported and edit.action == "add")
    return any(edit.kind in (*MAIN_GOALS, "follows") and edit.at < before for edit in added)


def joined_to(lines: list[Line], new: Line) -> list[Line]:
    """It removes no line that was made here."""
    text = plain(new.text())
    same = [line for line in lines if line.section == new.section and plain(line.text()) == text]
    if same and new.section != _STOPPED:
        return lines
    return [*lines, new]


def in_turn(lines: list[Line]) -> Iterator[Line]:
    """Only the latest goal and the latest stop keep their places. Earlier ones become what led up to them."""
    goal = max((line for line in lines if line.kind in MAIN_GOALS), key=lambda line: line.at, default=None)
    has_imported_goal = any(line.is_imported and line.kind in MAIN_GOALS for line in lines)
    stop = max((line for line in lines if line.section == _STOPPED), key=lambda line: line.at, default=None)
    earlier_goals = [line for line in lines if line.kind == "follows" and line.is_imported]
    for line in lines:
        if not goal and earlier_goals and line is earlier_goals[-1]:  # The work that followed it was withdrawn.
            yield replace(line, kind="goal")
        elif goal and has_imported_goal and line.kind in MAIN_GOALS and line.at < goal.at:
            yield _ranked(replace(line, kind="follows"), Rank.NEXT)
        elif stop and stop.is_imported and line.at < stop.at and line.section in (_STOPPED, "Next"):
            yield from _as_progress(line)
        else:
            yield line


def _as_progress(line: Line) -> Iterator[Line]:
    is_own_note = line.by == "person" and not line.is_imported
    label = KINDS[line.kind][1]
    if is_own_note:
        yield line
    elif line.kind in _AS_PROGRESS:
        yield _ranked(replace(line, kind=_AS_PROGRESS[line.kind]), Rank.RECENT)
    elif label:  # The lines without one are our own remarks about that stop.
        before = _WAS_OPEN if line.section == "Next" else label
        yield _ranked(replace(line, kind="progress", before=before + line.before), Rank.RECENT)


def _ranked(line: Line, rank: Rank) -> Line:
    return replace(line, sizes=[(max(own, rank), size) for own, size in line.sizes])
