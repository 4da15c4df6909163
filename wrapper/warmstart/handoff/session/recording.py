"""Turns events into a session record, within bounds, and the same however they are batched."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from warmstart.handoff import events, markers
from warmstart.handoff.session.record import Record, Step, StepKind, Turn
from warmstart.text.redact import clean

_STEPS_PER_TURN: dict[StepKind, int] = {"command": 40, "changed": 60, "narration": 12, "conclusion": 6, "todos": 1}
_OTHER_STEPS_PER_TURN = 20
_CHARACTERS: dict[StepKind, int] = {"command": 500, "narration": 1500, "note": 500}
_OTHER_CHARACTERS = 10_000
_WAITING_CHARACTERS = 200_000
_BRANCH_CHANGE = r"(?:^|&& |; )git (?:switch(?: -[cC])?|checkout -[bB]) (\w[\w./-]{0,200})"
_DETAILED_TURNS = 50
_LASTING: tuple[StepKind, ...] = ("note", "answer", "compaction")
"""What a turn keeps once it is no longer among the detailed ones."""


def extend(record: Record, new: Iterable[events.Event], root: str = "") -> Record:
    """Add events. Paths under `root`, by default the session's first directory, become relative."""
    draft = _Draft(replace(record, root=root or record.root))
    for event in new:
        draft.add(event)
    return draft.finish()


class _OpenTurn:
    """A turn that can still change. Its events wait unread until it closes, since most of a long log's age out."""

    def __init__(self, turn: Turn, root: str) -> None:
        self._turn, self._root = turn, root
        self._waiting: list[events.Event] = []
        self._waiting_size = 0

    def add(self, event: events.Event) -> None:
        self._waiting.append(event)
        self._waiting_size += 200 + len(getattr(event, "text", ""))
        if self._waiting_size > _WAITING_CHARACTERS:
            self.close()

    def close(self, lasting_only: bool = False) -> Turn:
        if lasting_only and len(self._turn.steps) + len(self._waiting) == 1 and self.close().only_acknowledged:
            return self._turn
        waiting = filter(_may_last, self._waiting) if lasting_only else self._waiting
        new = [step for event in waiting for step in _steps(event)]
        if self._turn.via == "restate":
            new = [step for step in new if step.kind not in ("conclusion", "narration", "note")]
        old = self._turn.steps
        kept = _latest([*old, *new], lasting_only)
        steps = [old[index] if index < len(old) else _stored(new[index - len(old)], self._root) for index in kept]
        self._turn, self._waiting, self._waiting_size = replace(self._turn, steps=tuple(steps)), [], 0
        return self._turn


def _may_last(event: events.Event) -> bool:
    if type(event) is events.Reply:
        return markers.NOTE_PREFIX in event.text
    return type(event) in (events.Answer, events.Compaction)


def _latest(steps: list[Step], lasting_only: bool = False) -> list[int]:
    """The positions of the last few steps of each kind."""
    counts: dict[StepKind, int] = {}
    kept = []
    for index in reversed(range(len(steps))):
        kind = steps[index].kind
        counts[kind] = counts.get(kind, 0) + 1
        if counts[kind] <= _STEPS_PER_TURN.get(kind, _OTHER_STEPS_PER_TURN) and (kind in _LASTING or not lasting_only):
            kept.append(index)
    return kept[::-1]


class _Draft:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._started, self._ended = record.started, record.ended
        self._turns: list[Turn | _OpenTurn] = list(record.turns)

    def add(self, event: events.Event) -> None:
        self._started, self._ended = self._started or event.at, event.at
        if type(event) is events.Prompt:
            self._begin(event)
        elif type(event) is events.Place:
            self._move(event)
        elif type(event) is events.Rewind:
            self._rewind(event)
        else:
            self._open(-1, event.at).add(event)
            if type(event) is events.Command and "git " in event.text:
                self._follow_git(event)

    def finish(self) -> Record:
        turns = tuple(turn if isinstance(turn, Turn) else turn.close() for turn in self._turns)
        return replace(self._record, started=self._started, ended=self._ended, turns=turns)

    def _open(self, index: int, at: float) -> _OpenTurn:
        if not self._turns:
            self._turns.append(Turn(at, via="start"))
        turn = self._turns[index]
        if isinstance(turn, Turn):
            turn = self._turns[index] = _OpenTurn(turn, self._record.root)
        return turn

    def _begin(self, prompt: events.Prompt) -> None:
        text = _without_briefing(prompt.text).strip()
        via: str = prompt.via
        for prefix, ours in ((markers.WAIT_PREFIX, "restate"), (markers.GO_PREFIX, "go")):
            if text.startswith(prefix):
                text = text.partition("\n")[2]
                via = via if text else ours
        text = _relative(clean(text), self._record.root).strip()
        self._turns.append(Turn(prompt.at, text, via))
        if len(self._turns) > _DETAILED_TURNS:
            aged = -_DETAILED_TURNS - 1
            self._turns[aged] = self._open(aged, prompt.at).close(lasting_only=True)

    def _move(self, place: events.Place) -> None:
        old, cwd = self._record, clean(place.cwd)
        if not old.root:  # What came before keeps its absolute paths, however the log was split into readings.
            self._turns = list(self.finish().turns)
        branch, head = clean(place.branch) or old.branch, clean(place.head) or old.head
        self._record = replace(old, root=old.root or cwd, cwd=cwd or old.cwd, branch=branch, head=head)

    def _follow_git(self, command: events.Command) -> None:
        """Not every CLI logs the branch again when the agent changes it."""
        if not command.status and (branches := re.findall(_BRANCH_CHANGE, command.text[:2000])):
            self._record = replace(self._record, branch=clean(branches[-1]))

    def _rewind(self, rewind: events.Rewind) -> None:
        turns = self.finish().turns
        first = int(bool(turns) and turns[0].via == "start")
        kept = max(first, len(turns) - max(0, rewind.prompts))
        self._turns = list(turns[:kept])
        for turn in turns[kept:]:
            for step in turn.steps:
                if step.kind in ("changed", "deleted"):
                    self._open(-1, rewind.at).add(events.FileChange(step.at, step.text, step.kind == "deleted"))


def _steps(event: events.Event) -> list[Step]:
    match event:
        case events.Command(at, text, status):
            return [Step(at, "command", text, status)]
        case events.Reply(at, text, final):
            return _reply(at, _without_briefing(text), final)
        case events.FileChange(at, path, deleted):
            return [Step(at, "deleted" if deleted else "changed", path)]
        case events.Answer(at, question, answer):
            return [Step(at, "answer", " ".join(question.split()) + "\n" + answer)]
        case events.Plan(at, text, approved):
            return [Step(at, "approved" if approved else "plan", text)]
        case events.Todos(at, items):
            return [Step(at, "todos", "\n".join(f"{todo.status} {' '.join(todo.text.split())}" for todo in items))]
        case events.Finding(at, text):
            return [Step(at, "finding", text)]
        case events.Compaction(at):
            return [Step(at, "compaction")]
    return [Step(event.at, "limit" if isinstance(event, events.Limit) else "interrupt")]


def _reply(at: float, text: str, final: bool) -> list[Step]:
    """Notes become steps of their own, `KIND: text`, so that they outlast the reply."""
    notes = []
    if markers.NOTE_PREFIX in text:
        prose, fenced = [], False
        for line in clean(text).split("\n"):
            fenced ^= line.lstrip().startswith("```")
            before, _, note = line.partition(markers.NOTE_PREFIX)
            kind, _, body = note.replace("：", ":", 1 - (":" in note[:14])).partition(":")
            kind, body = kind.strip(" *").lower(), body.strip(" *").removesuffix("`" * ("`" in before))
            if kind in markers.NOTE_KINDS and body and not fenced and not before.strip(" -*`"):
                notes.append(Step(at, "note", f"{kind}: {body}"))
            else:
                prose.append(line)
        text = "\n".join(prose).strip()
    return [Step(at, "conclusion" if final else "narration", text), *notes] if text else notes


def _without_briefing(text: str) -> str:
    """Only a whole block is ours: a user who mentions the tag keeps their words."""
    if markers.BRIEFING_OPEN not in text:
        return text
    *blocks, rest = text.split(markers.BRIEFING_CLOSE)
    return "".join(block.partition(markers.BRIEFING_OPEN)[0] for block in blocks) + rest


def _stored(step: Step, root: str) -> Step:
    text = _relative(clean(step.text), root)
    if step.kind in ("changed", "deleted") and root[1:3] == ":\\":
        text = text.replace("\\", "/")
    size = _CHARACTERS.get(step.kind, _OTHER_CHARACTERS)
    if len(text) > size:
        # A reply's verdict is at its start, and what it leaves open at its end.
        head, tail = text[: size * 3 // 4], text[-size // 4 :].partition("\n")[2]
        text = f"{head}…" if step.kind == "command" else f"{head}…\n\n{tail}"
    return Step(step.at, step.kind, text, step.status)


def _relative(text: str, root: str) -> str:
    prefix = root.rstrip("/\\") + ("\\" if root[1:3] == ":\\" else "/")
    if prefix == "/" or prefix not in text:
        return text
    first, *others = text.split(prefix)
    parts = [first]
    for part in others:
        is_inside_another_path = parts[-1][-1:].isascii() and (parts[-1][-1:].isalnum() or parts[-1].endswith("/"))
        parts += [prefix if is_inside_another_path else "" if part[:1].strip() else "./", part]
    return "".join(parts)
