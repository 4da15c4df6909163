"""The pages behind a handoff's last line: a short index, and all that happened in each session."""

from collections.abc import Iterable, Iterator

from warmstart.handoff.markdown.page import defused, inline
from warmstart.handoff.markdown.quoted import quoted_list
from warmstart.handoff.markdown.render import timestamp
from warmstart.handoff.session.record import Session, Step, Turn
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.state import State
from warmstart.text.excerpts import excerpt
from warmstart.text.redact import clean

FOLDER = "history"
_QUOTED = {
    "conclusion": "Agent", "narration": "Agent, midway", "plan": "Proposed plan", "approved": "Approved plan",
    "finding": "Review finding", "compaction": "The conversation was compacted", "recap": "The CLI's recap",
}  # fmt: skip
_LISTED = {
    "changed": "Edited", "deleted": "Deleted", "seen_change": "Git showed a change to", "title": "Titled",
    "seen_commit": "Git showed the commit", "pull_request": "Pull request", "goal_met": "The CLI found the goal met",
    "goal_cleared": "The goal was cleared", "interrupt": "The user stopped this turn",
    "limit": "A usage limit ended this turn",
}  # fmt: skip


def index(name: str, state: State, edits: Iterable[Edit], latest: Iterable[tuple[float, str]], root: str) -> str:
    """`latest` has the starts and keys of the last sessions."""
    tasks = [
        f"{timestamp(task.began, 0)}: {excerpt(task.opening.pieces, 200)}"
        + (f" Committed {quoted_list(task.commits)}." if any(task.commits) else "")
        + f" See {', '.join(map(_file, task.sessions))}"
        for task in state.tasks
    ]
    lists = {
        "Tasks": tasks,
        "The user's rules": [rule.text for rule in state.rules if not rule.author],
        "Other people's rules": [f"{rule.author}: {rule.text}" for rule in state.rules if rule.author],
        "Edits": [
            f"{timestamp(edit.at, 0)}, by {edit.author or f'a {edit.by}'}: "
            f"{edit.action} {edit.kind}: {clean(edit.text)}"
            for edit in sorted(edits, key=lambda edit: edit.at)
        ],
        "Latest sessions": [f"{timestamp(at, 0)}: {_file(key)}" for at, key in latest],
    }
    parts = [
        f"# History: {inline(name)}",
        f"Oldest first; later words win. Every session has a file in the folder {FOLDER}/ beside this one, with each "
        f"message, reply and command: search there for more. Paths in them are relative to {inline(root)}.",
    ]
    parts += [
        f"## {title}\n" + "\n".join(f"- {inline(line)}" for line in lines) for title, lines in lists.items() if lines
    ]
    return "\n\n".join(parts) + "\n"


def session_page(session: Session) -> str:
    title = f"# {session.source}, {session.mode} mode, {timestamp(session.record.started, 0)}"
    return "\n\n".join([title, *(part for turn in session.record.turns for part in _turn(turn))]) + "\n"


def _file(key: str) -> str:
    return f"{FOLDER}/{key}.md"


def _turn(turn: Turn) -> Iterator[str]:
    if turn.text:
        yield f"## {timestamp(turn.at, 0)}"
        yield _quoted("Another agent" if turn.via == "delegation" else "User", turn.text)
    approved = {step.text for step in turn.of_kind("approved")}
    yield from (_step(step) for step in turn.steps if not (step.kind == "plan" and step.text in approved))


def _step(step: Step) -> str:
    match step.kind:
        case "command":
            return _quoted("Ran" if step.status is None else f"Ran, with status {step.status}", step.text)
        case "note":
            return _quoted(f"Agent's note, {step.topic}", step.text)
        case "summary":
            return _quoted(f"A model's summary, {step.topic}", step.text)
        case "answer":
            return _quoted("Question, and the user's answer", f"{step.topic}\n{step.text}")
        case "todos":
            return _quoted("Task list", "\n".join(f"{todo.status}: {todo.text}" for todo in step.todos))
    if step.kind in _QUOTED:
        return _quoted(_QUOTED[step.kind], step.text)
    return f"{_LISTED[step.kind]}: {inline(step.text)}" if step.text else f"{_LISTED[step.kind]}."


def _quoted(speaker: str, text: str) -> str:
    return "\n".join([f"**{speaker}:**", *(f"> {line}".rstrip() for line in defused(text).splitlines())])
