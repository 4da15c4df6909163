"""A state and its edits as a page, within a budget."""

import time
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from warmstart.handoff.markdown import imported, quoted, repeats, settled, summarised
from warmstart.handoff.markdown.authors import attributed
from warmstart.handoff.markdown.budget import Line, Rank, fitted, fixed
from warmstart.handoff.markdown.edited import conflicts, edited
from warmstart.handoff.markdown.observed import git_items
from warmstart.handoff.markdown.page import MAIN_GOALS, PEOPLES_RULES, Page, in_order, inline, write
from warmstart.handoff.snapshot import Snapshot
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.state import State
from warmstart.text.redact import clean
from warmstart.text.tokens import estimate

RULES_CUT = "Not all rules fit here: read the rest in the history before you act."
FINISHED = "That work left nothing open, so this is short: `agent show` has more."
FINISHED_BUDGET = 580
_LONGEST_NAME = 60
_CHRONOLOGICAL = ("Rules", "Decisions", "Progress", "Said earlier", "Changed")


class Frame(Struct):
    """All that a handoff needs from outside the state."""

    name: str
    version: int
    root: str
    source: str = ""
    at: float = 0.0
    budget: int = 1500
    cap: int = 8000
    utc_offset: int = 0
    """Seconds east of UTC."""
    branch: str = ""
    project: str = ""
    history: str = ""
    git: Snapshot | None = None
    base: str = ""
    """The commit at which the work began."""


def render(lines: list[Line], frame: Frame) -> Page:
    source = f"From {frame.source}, " if frame.source else "Edited "
    page: Page = {
        "title": f"{inline(clean(frame.name))[:_LONGEST_NAME]}, version {frame.version}",
        "origin": f"{source}{timestamp(frame.at, frame.utc_offset)}.",
        "history": inline(frame.history) if 4 * len(frame.history) < min(frame.cap, 3 * frame.budget) else "",
        "items": [],
    }
    room = frame.budget - estimate(empty := write(page)) - 1, frame.cap - len(empty)
    lines = repeats.without_repeats(lines, fitted(lines, *room))
    shown = fitted(lines, *room)
    if sum(line.kind in PEOPLES_RULES for line, _ in shown) < sum(line.kind in PEOPLES_RULES for line in lines):
        shown = fitted([*lines, fixed("change", 0, RULES_CUT, Rank.GOAL)], *room)
    items = repeats.without_extracts(shown)
    page["items"] = in_order(items)
    return page


def render_finished(lines: list[Line], frame: Frame) -> Page:
    """The short form, for work that left nothing open. The rules of its task are quotations, and bind nothing."""
    kept = []
    for line in lines:
        if line.ends_with_task:
            kept.append(replace(line, kind="said", before=f"(for that task only) {line.before}"))
        elif line.kind in ("part", "follows"):  # They are done too, and must not read as work to do.
            kept.append(replace(line, kind="task"))
        elif line.section != "Next" and line.kind != "conflict":
            kept.append(line)
    # A task's rule has a line of its own here, so the message that gave it does without.
    task_rules = {piece.text for line in kept if line.ends_with_task for piece in line.pieces}
    for number, line in enumerate(kept):
        if line.by == "user" and line.section != "Goal" and not line.ends_with_task:
            kept[number] = replace(line, pieces=tuple(piece for piece in line.pieces if piece.text not in task_rules))
    page = render(
        _in_reading_order(line for line in kept if line.pieces),
        replace(frame, budget=min(frame.budget, FINISHED_BUDGET)),
    )
    page["origin"] += f" {FINISHED}"
    return page


def lines_of(state: State, edits: Iterable[Edit], frame: Frame) -> list[Line]:
    edits = list(edits)
    head = [*_goal(state, edits), *settled.rules(state)]
    shown = edited(head, edits, state)
    above = [*(line.text(line.sizes[-1][1]) for line in shown), *(edit.text for edit in edits if edit.action == "drop")]
    conversation = list(quoted.conversation(state, "\n".join(above)))
    lines = [
        *head,
        *conversation,
        *settled.findings(state.review),
        *_environment(state, frame),
        *_documents(state),
        *settled.checks(state),
        *settled.next_steps(state),
        *summarised.lines(state),
        *settled.facts(state, {line.at for line in conversation}, head[0].text() if head else ""),
    ]
    authors = {exchange.at: exchange.author for exchange in state.recent}
    lines = [attributed(line, authors.get(line.at, "")) if _is_quoted(line) else line for line in lines]
    lines = edited(lines, edits, state)
    lines += edited(list(conflicts(lines, state)), [edit for edit in edits if edit.kind == "conflict"], state)
    return _in_reading_order(lines)


def _in_reading_order(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line.at if line.section in _CHRONOLOGICAL else line.kind not in MAIN_GOALS)


def _goal(state: State, edits: list[Edit]) -> list[Line]:
    if summary := summarised.goal(state):
        return [summary]
    latest = state.tasks[-1].latest if state.tasks else None
    if latest and latest.is_stand_in and imported.has_goal(edits, before=latest.at):
        return []
    return list(quoted.goal(state))


def _is_quoted(line: Line) -> bool:
    """Rules know their authors, however old they are."""
    return line.by == "user" and line.section != "Rules"


def goal_of(lines: Iterable[Line]) -> str:
    """For lists and names: the task, rather than its latest request."""
    goals = {line.kind: line for line in reversed(list(lines)) if line.section == "Goal"}
    line = goals.get("part") or goals.get("goal") or next(iter(goals.values()), None)
    return inline(line.text(300)) if line else ""


def timestamp(at: float, utc_offset: int) -> str:
    hours, minutes = divmod(abs(utc_offset) // 60, 60)
    moment = time.strftime("%Y-%m-%d %H:%M", time.gmtime(min(max(at + utc_offset, 0), 2**37)))
    return f"{moment} {'-' if utc_offset < 0 else '+'}{hours:02}:{minutes:02}"


def _environment(state: State, frame: Frame) -> Iterable[Line]:
    root = clean(frame.root)
    if frame.git:
        for shown in git_items(frame.git, frame.base):
            yield fixed(shown["kind"], frame.at, clean(shown["text"]), Rank.OBSERVED)
    elif place := ", ".join(filter(None, [root and f"In {root}", frame.branch and f"branch {clean(frame.branch)}"])):
        yield fixed("git", frame.at, place, Rank.OBSERVED)
    if not (frame.git and frame.git["status"]):
        yield from settled.logged_git(state, root, frame.at)
    if state.repository.pull_request:
        yield fixed("environment", frame.at, f"Pull request: {state.repository.pull_request}", Rank.OBSERVED)
    if frame.project:
        yield fixed("environment", frame.at, frame.project, Rank.EARLIER)


def _documents(state: State) -> Iterable[Line]:
    for path, at in state.documents.items():
        if at >= state.fresh_start:
            yield fixed("document", at, path, Rank.OBSERVED)
