"""One session's evidence, as it is stored: the user's messages whole, and a bounded part of what followed each."""

from typing import Literal

from msgspec import Struct

StepKind = Literal[
    "conclusion", "narration", "note", "plan", "approved", "finding", "answer", "todos",
    "command", "changed", "deleted", "compaction", "interrupt", "limit",
]  # fmt: skip

_ACKNOWLEDGEMENT = 40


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
    def only_acknowledged(self) -> bool:
        """The agent said a few words and did nothing, as it does when told how to behave from now on."""
        if len(self.steps) != 1 or self.steps[0].kind != "conclusion":
            return False
        return len(self.steps[0].text.encode()) <= _ACKNOWLEDGEMENT and not self.steps[0].text.endswith(("?", "？"))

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
