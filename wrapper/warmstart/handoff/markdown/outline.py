"""A workstream in a few facts: for its line under Other work, to tell if it is open, and to match a session with it."""

from typing import TypedDict

from warmstart.handoff.markdown.budget import Line
from warmstart.handoff.markdown.page import inline
from warmstart.handoff.state.state import State
from warmstart.text.excerpts import Piece
from warmstart.text.sentences import asks
from warmstart.text.terms import subject

_MOST_LEFT = 5
_TASKS = 5
_MOST_FILES = 150


class Outline(TypedDict):
    request: str
    last: str
    """Its latest commit or request, where it has had more than one task."""
    left: list[str]
    is_unfinished: bool
    edited: list[str]
    """The files that it changed since its last commit."""
    edited_since: float
    is_committed: bool
    terms: list[str]
    files: list[str]


def outline(state: State, lines: list[Line]) -> Outline:
    left = _left(state, lines)
    goals = [line for line in lines if line.section == "Goal"]
    tasks = [task for task in state.tasks if task.began >= state.fresh_start or task.left][-_TASKS:]
    terms = subject(" ".join([*(line.text() for line in goals), *left])).union(*(task.terms for task in tasks))
    return {
        "request": _first_request(state) or _request(goals),
        "last": _last(state, goals),
        "left": left[:_MOST_LEFT],
        "is_unfinished": bool(left),
        "edited": state.repository.edited,
        "edited_since": state.repository.edited_since,
        "is_committed": state.repository.commit is not None or any(task.commits for task in state.tasks),
        "terms": sorted(terms),
        "files": list(dict.fromkeys(path for task in tasks for path in task.files))[-_MOST_FILES:],
    }


def _first_request(state: State) -> str:
    """Empty unless later tasks have followed it."""
    tasks = [task for task in state.tasks if task.began >= state.fresh_start and task.opening.pieces]
    return _first_sentence(tasks[0].opening.pieces) if len(tasks) > 1 else ""


def _last(state: State, goals: list[Line]) -> str:
    if not _first_request(state):
        return ""
    commits = list(filter(None, state.tasks[-1].commits))
    return f"committed “{commits[-1]}”" if commits else _request(goals)


def _request(goals: list[Line]) -> str:
    """The one that opened the present task."""
    by_kind = {line.kind: line for line in reversed(goals)}
    line = by_kind.get("part") or next(iter(goals), None)
    return _first_sentence(line.pieces) if line else ""


def _first_sentence(pieces: tuple[Piece, ...]) -> str:
    """The first that says anything."""
    sentences = [piece.text for piece in pieces]
    return inline(next(filter(subject, sentences), sentences[0] if sentences else ""))


def _left(state: State, lines: list[Line]) -> list[str]:
    left = []
    last = state.last_work
    if last and last.ending != "finished":
        left.append("its last turn was cut off")
    for line in lines:
        text = inline(line.text())
        if line.kind == "question":
            if asks(text):  # A mere offer of more help leaves nothing open.
                left.append(f"the agent asked: {text}")
        elif line.section == "Next" and not (line.kind == "next" and line.by == "agent" and left):
            left.append(text)
    left += [
        f"`{check.text}` failed" for check in state.checks[-1:] if check.passed is False and not check.files_changed
    ]
    left += [text for task in reversed(state.tasks) for text in task.left]
    return left
