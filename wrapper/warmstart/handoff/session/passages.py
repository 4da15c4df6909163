"""A turn cut into the short passages that a search finds and quotes."""

from collections.abc import Iterator
from typing import NamedTuple

from warmstart.handoff.session.commands import commit_subject, shell
from warmstart.handoff.session.record import Turn
from warmstart.text.clipping import clipped
from warmstart.text.patterns import deferred

_BYTES = 460
_REQUEST_BYTES = 160
# Of a long paste, only the start and the end are likely to be the user's words.
_MOST_OF_A_TEXT = 40
_MOST_COMMANDS = 8
_BREAK = deferred(r"\n+|(?<=[.!?]) +|(?<=[。！？])")
_SPEAKERS = {
    "conclusion": "agent", "narration": "agent", "note": "agent", "finding": "review", "plan": "plan",
    "approved": "plan", "answer": "user",
}  # fmt: skip


class Passage(NamedTuple):
    speaker: str
    """user, agent, plan or review; or log, for what the agent did."""
    text: str
    request: str = ""
    """The start of the message that it answers."""
    files: str = ""


def passages_of(turn: Turn) -> Iterator[Passage]:
    request = clipped(turn.text[:1000], _REQUEST_BYTES)
    yield from (Passage("user", text) for text in _cut(turn.text))
    spoken = dict.fromkeys((_SPEAKERS[step.kind], step.text) for step in turn.steps if step.kind in _SPEAKERS)
    for speaker, whole in spoken:
        yield from (Passage(speaker, text, request) for text in _cut(whole))
    if paths := changed_in(turn):
        yield Passage("log", clipped(f"changed {', '.join(paths)}", _BYTES), request, "\n".join(paths))
    commands = list(dict.fromkeys(step.text for step in turn.of_kind("command")))[-_MOST_COMMANDS:]
    ran = [f"ran {clipped(shown, 120)}" for text in commands if (shown := shell(text).shown)]
    yield from (Passage("log", text, request) for text in _cut("\n".join(ran)))


def changed_in(turn: Turn) -> list[str]:
    return list(dict.fromkeys(step.text for step in turn.of_kind("changed", "deleted", "seen_change")))


def commits_in(turn: Turn) -> list[str]:
    made = [step.text for step in turn.of_kind("command") if not step.status and shell(step.text).runs("commit")]
    subjects = [*map(commit_subject, made), *(step.text for step in turn.of_kind("seen_commit"))]
    return list(dict.fromkeys(filter(None, subjects)))


def _cut(text: str) -> list[str]:
    """Between sentences where it can be."""
    found: list[str] = []
    size = _BYTES
    for sentence in _BREAK.split(text):
        sentence = " ".join(sentence.split())
        for part in _parts(sentence):
            length = len(part.encode(errors="replace")) + 1
            if size + length > _BYTES:
                found.append(part)
                size = length
            else:
                found[-1] += f" {part}"
                size += length
    return found if len(found) <= _MOST_OF_A_TEXT else found[: _MOST_OF_A_TEXT - 5] + found[-5:]


def _parts(sentence: str) -> Iterator[str]:
    while sentence:
        part = sentence[:_BYTES].encode(errors="replace")[:_BYTES].decode(errors="ignore")
        if len(part) < len(sentence):
            part = part.rpartition(" ")[0] or part
        yield part
        sentence = sentence[len(part) :].lstrip()
