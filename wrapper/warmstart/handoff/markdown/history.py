"""The page behind a handoff's last line: all that the user said, and what the agent concluded."""

from collections.abc import Iterable, Iterator

from warmstart.handoff.items import defused, inline
from warmstart.handoff.markdown.render import timestamp
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.timeline import Session, in_order
from warmstart.text.redact import clean

_SPEAKERS = {
    "conclusion": "Agent",
    "note": "Agent's note",
    "plan": "Proposed plan",
    "approved": "Approved plan",
    "finding": "Review finding",
    "answer": "Question, and the user's answer",
}
_ENDINGS = {"interrupt": "The user stopped this turn.", "limit": "A usage limit ended this turn."}


def full_record(name: str, sessions: Iterable[Session], edits: Iterable[Edit], root: str) -> str:
    blocks = [f"# Full record: {inline(name)}", f"Oldest first; later words win. Paths are relative to {inline(root)}."]
    shown: set[Turn] = set()
    for session in in_order(sessions):
        blocks.append(f"## {session.source}, {session.mode} mode, {timestamp(session.record.started, 0)}")
        for turn in session.record.turns:
            if turn not in shown:
                blocks += _turn(turn)
        shown.update(session.record.turns)
    lines = [
        f"- {timestamp(edit.at, 0)}, by a {edit.by}: {edit.action} {edit.kind}: {inline(clean(edit.text))}"
        for edit in sorted(edits, key=lambda edit: edit.at)
    ]
    if lines:
        blocks += ["## Edits", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def _turn(turn: Turn) -> Iterator[str]:
    if turn.text:
        yield _quoted("User", turn.text)
    approved = {step.text for step in turn.steps if step.kind == "approved"}
    for step in turn.steps:
        if step.kind in _ENDINGS:
            yield _ENDINGS[step.kind]
        elif step.kind in _SPEAKERS and not (step.kind == "plan" and step.text in approved):
            yield _quoted(_SPEAKERS[step.kind], step.text)
    if paths := dict.fromkeys(inline(step.text) for step in turn.steps if step.kind in ("changed", "deleted")):
        yield f"Files changed: {', '.join(paths)}"


def _quoted(speaker: str, text: str) -> str:
    return "\n".join([f"**{speaker}:**", *(f"> {line}".rstrip() for line in defused(text).split("\n"))])
