"""One session's evidence, as it is stored: the user's messages whole, and a bounded part of what followed each."""

from collections import deque
from collections.abc import Iterable
from itertools import count
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from warmstart.handoff import events, markers
from warmstart.handoff.redact import clean

StepKind = Literal[
    "conclusion", "narration", "note", "plan", "approved", "finding", "answer", "todos",
    "command", "changed", "deleted", "compaction", "interrupt", "limit",
]  # fmt: skip

_STEPS_PER_TURN: dict[StepKind, int] = {"command": 40, "changed": 60, "narration": 12, "conclusion": 6, "todos": 1}
_OTHER_STEPS_PER_TURN = 20
_CHARACTERS: dict[StepKind, int] = {"command": 500, "narration": 1500, "note": 500}
_OTHER_CHARACTERS = 10_000
_DETAILED_TURNS = 50
_LASTING: tuple[StepKind, ...] = ("note", "answer", "compaction")
"""What a turn keeps once it is no longer among the detailed ones."""


class Step(Struct, frozen=True, omit_defaults=True):
    """Something that followed a user's message. An answer is its question, a line break, and the user's choice."""

    at: float
    kind: StepKind
    text: str = ""
    status: int | None = None


class Turn(Struct, frozen=True, omit_defaults=True):
    at: float
    text: str = ""
    via: str = "typed"
    """As in `events.Prompt`; or, with no text, `start` before any message and `restate` or `go` after ours."""
    steps: tuple[Step, ...] = ()

    @property
    def is_the_users(self) -> bool:
        return bool(self.text) or any(step.kind == "approved" for step in self.steps)


class Record(Struct, frozen=True, omit_defaults=True):
    started: float = 0.0
    ended: float = 0.0
    root: str = ""
    cwd: str = ""
    branch: str = ""
    head: str = ""
    turns: tuple[Turn, ...] = ()

    @property
    def prompts(self) -> tuple[Turn, ...]:
        return tuple(turn for turn in self.turns if turn.text)

    @property
    def is_empty(self) -> bool:
        return not any(turn.is_the_users or (turn.via == "go" and turn.steps) for turn in self.turns)

    @property
    def limited(self) -> bool:
        return any(step.kind == "limit" for turn in self.turns[-1:] for step in turn.steps[-1:])


def extend(record: Record, new: Iterable[events.Event], root: str = "") -> Record:
    """Add events. Paths under `root`, by default the session's first directory, become relative."""
    draft = _Draft(replace(record, root=root or record.root))
    for event in new:
        draft.add(event)
    return draft.finish()


class _OpenTurn:
    """A turn that can still change. Steps are cleaned when it closes, since most of a long log's are gone by then."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._order = count()
        self._steps: dict[StepKind, deque[tuple[int, Step, str | None]]] = {}
        self.is_ours = turn.via == "restate"
        for step in turn.steps:
            self.add(step, None)

    def add(self, step: Step, root: str | None) -> None:
        """`root` is None for a step that is already clean."""
        if root is not None and len(step.text) > _OTHER_CHARACTERS:
            step, root = _stored(step, root), None
        if step.kind not in self._steps:
            self._steps[step.kind] = deque(maxlen=_STEPS_PER_TURN.get(step.kind, _OTHER_STEPS_PER_TURN))
        self._steps[step.kind].append((next(self._order), step, root))

    def close(self, only: tuple[StepKind, ...] = ()) -> Turn:
        kept = sorted(entry for kind, steps in self._steps.items() if kind in only or not only for entry in steps)
        return replace(self._turn, steps=tuple(step if root is None else _stored(step, root) for _, step, root in kept))


class _Draft:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._started, self._ended = record.started, record.ended
        self._turns: list[Turn | _OpenTurn] = list(record.turns)

    def add(self, event: events.Event) -> None:
        self._started, self._ended = self._started or event.at, event.at
        if isinstance(event, events.Prompt):
            self._begin(event)
        elif isinstance(event, events.Place):
            self._move(event)
        elif isinstance(event, events.Rewind):
            self._rewind(event)
        else:
            turn = self._open(-1, event.at)
            for step in _steps(event):
                if not (turn.is_ours and step.kind in ("conclusion", "narration", "note")):
                    turn.add(step, self._record.root)

    def finish(self) -> Record:
        turns = tuple(turn if isinstance(turn, Turn) else turn.close() for turn in self._turns)
        return replace(self._record, started=self._started, ended=self._ended, turns=turns)

    def _open(self, index: int, at: float) -> _OpenTurn:
        if not self._turns:
            self._turns.append(Turn(at, via="start"))
        turn = self._turns[index]
        if isinstance(turn, Turn):
            turn = self._turns[index] = _OpenTurn(turn)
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
            self._turns[aged] = self._open(aged, prompt.at).close(only=_LASTING)

    def _move(self, place: events.Place) -> None:
        old, cwd = self._record, clean(place.cwd)
        branch, head = clean(place.branch) or old.branch, clean(place.head) or old.head
        self._record = replace(old, root=old.root or cwd, cwd=cwd or old.cwd, branch=branch, head=head)

    def _rewind(self, rewind: events.Rewind) -> None:
        turns = self.finish().turns
        first = int(bool(turns) and turns[0].via == "start")
        kept = max(first, len(turns) - max(0, rewind.prompts))
        self._turns = list(turns[:kept])
        for turn in turns[kept:]:
            for step in turn.steps:
                if step.kind in ("changed", "deleted"):
                    self._open(-1, rewind.at).add(step, None)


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
