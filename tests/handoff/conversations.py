"""Builds sessions from a few lines of dialogue. A plain string is a message from the user."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from warmstart.handoff import events
from warmstart.handoff.markdown.page import Item, line_of, write
from warmstart.handoff.markdown.render import Frame, lines_of, render
from warmstart.handoff.session.record import Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.fold import fold

ROOT = "/home/dev/shop"
TASK = "Move login to signed cookies. Do not touch billing/."
Line = str | Callable[[float], events.Event]


def agent(text: str, final: bool = True) -> Line:
    return partial(events.Reply, text=text, final=final)


def wrote(path: str) -> Line:
    return partial(events.FileChange, path=f"{ROOT}/{path}")


def ran(command: str, status: int | None = 0, passed: bool | None = None) -> Line:
    return partial(events.Command, text=command, status=status, passed=passed)


def midway(text: str) -> Line:
    return agent(text, final=False)


def via(way: str, text: str) -> Line:
    return partial(events.Prompt, text=text, via=way)


def remark(kind: str, text: str = "") -> Line:
    return partial(events.Remark, kind=kind, text=text)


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


class Handoff(NamedTuple):
    text: str
    items: list[Item]

    def of_kind(self, *kinds: str) -> list[str]:
        return [item["text"] for item in self.items if item["kind"] in kinds]


def handoff(*sessions: Session, edits: Iterable[Edit] = (), **options: Any) -> Handoff:
    frame = Frame(**{"name": "auth", "version": 1, "root": ROOT, "history": "/store/record.md", **options})
    page = render(lines_of(fold(sessions), edits, frame), frame)
    return Handoff(write(page), page["items"])


def after(*lines: Line, **options: Any) -> Handoff:
    """One session, which began with a finished turn on the task."""
    return handoff(session(0, TASK, wrote("auth/cookies.py"), agent("Signing works."), *lines), **options)


def chores(count: int) -> list[Line]:
    """Exchanges that push earlier ones into the past."""
    turns = (
        (f"Carry on ({n}).", wrote("auth/cookies.py"), agent(f"Part {n} of it is in place and behaves."))
        for n in range(count)
    )
    return [line for turn in turns for line in turn]


def section(result: Handoff, heading: str) -> str:
    return "\n".join(line_of(item) for item in result.items if item["section"] == heading)
