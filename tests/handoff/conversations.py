"""Builds sessions from a few lines of dialogue. A plain string is a message from the user."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from warmstart.handoff import events
from warmstart.handoff.markdown.render import Frame, Handoff, render
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.fold import Session, fold

ROOT = "/home/dev/shop"
TASK = "Move login to signed cookies. Do not touch billing/."
Line = str | Callable[[float], events.Event]


def agent(text: str, final: bool = True) -> Line:
    return partial(events.Reply, text=text, final=final)


def wrote(path: str) -> Line:
    return partial(events.FileChange, path=f"{ROOT}/{path}")


def ran(command: str, status: int | None = 0) -> Line:
    return partial(events.Command, text=command, status=status)


def hour(number: float) -> float:
    return 1_800_000_000 + 3600.0 * number


def timed(lines: Iterable[Line], start: float = 0) -> list[events.Event]:
    at = hour(start)
    said = (events.Prompt(at + n, line) if isinstance(line, str) else line(at + n) for n, line in enumerate(lines, 1))
    return [events.Place(at, ROOT, "main"), *said]


def record(*lines: Line) -> Record:
    return extend(Record(), timed(lines))


def session(start: int, *lines: Line, **options: Any) -> Session:
    return Session(f"session-{start}", f"CLI {start % 2}", extend(Record(), timed(lines, start)), **options)


def started() -> Session:
    return session(0, TASK, wrote("auth/cookies.py"), agent("Signing works. Key rotation is left."))


def handoff(*sessions: Session, edits: Iterable[Edit] = (), **frame: Any) -> Handoff:
    options = {"name": "auth", "version": 1, "root": ROOT, "record_path": "/store/record.md", **frame}
    return render(fold(sessions, edits), Frame(**options))


def section(result: Handoff, heading: str) -> str:
    return "\n".join(item.line for item in result.items if item.section == heading)
