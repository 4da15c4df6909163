"""One session as it is stored: each message of the user's, and the steps that followed it."""

from typing import Literal

from msgspec import Struct

from warmstart.handoff.events import Todo

DEFAULT_MODE = "dev"
StepKind = Literal[
    "conclusion", "narration", "note", "plan", "approved", "finding", "answer", "todos",
    "command", "changed", "deleted", "compaction", "interrupt", "limit",
    "title", "recap", "pull_request", "goal_met", "goal_cleared",
    "seen_change", "seen_commit", "summary",
]  # fmt: skip


class Step(Struct, frozen=True, omit_defaults=True):
    at: float
    kind: StepKind
    text: str = ""
    status: int | None = None
    """A command's exit status, or the time at which a limit resets."""
    topic: str = ""
    """A note's kind, the question of an answer, or the part of a summary."""
    todos: tuple[Todo, ...] = ()
    passed: bool | None = None


class Turn(Struct, frozen=True, omit_defaults=True):
    at: float
    text: str = ""
    via: str = "typed"
    """As in `events.Prompt`; or, with no text, `start` before any message and `restate` or `go` after ours."""
    steps: tuple[Step, ...] = ()

    @property
    def is_the_users(self) -> bool:
        return bool(self.text) or any(step.kind == "approved" for step in self.steps)

    def of_kind(self, *kinds: StepKind) -> list[Step]:
        return [step for step in self.steps if step.kind in kinds]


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
        goes_on = (turn.steps if turn.via == "go" else turn.of_kind("compaction") for turn in self.turns)
        return not any(turn.is_the_users for turn in self.turns) and not any(goes_on)

    @property
    def limited(self) -> bool:
        return self.limit is not None

    @property
    def limit(self) -> Step | None:
        """The usage limit on which it ends, if any."""
        if not self.turns:
            return None
        added_later = ("title", "seen_change", "seen_commit", "summary")
        steps = [step for step in self.turns[-1].steps if step.kind not in added_later]
        return steps[-1] if steps and steps[-1].kind == "limit" else None


class Session(Struct, frozen=True):
    key: str
    source: str
    """The CLI's title, as it is shown."""
    record: Record
    mode: str = DEFAULT_MODE
    deliberate: bool = False
    """The user chose the workstream, so even a quick question counts in full."""
    author: str = ""
    """Set if it is another person's."""
    is_withdrawn: bool = False
    """It was pulled, and its sender has since pushed a handoff without it. It stays in the history only."""
