"""What happened in a session, in words that name no CLI. Adapters produce these; tool output is never among them."""

from typing import Literal

from msgspec import Struct


class Moment(Struct, frozen=True, tag=True, omit_defaults=True):
    at: float
    """Seconds since the epoch. Never decreases within a transcript."""


class Place(Moment, frozen=True):
    """Where the session runs. Sent at the start and on a change; an empty field is unknown."""

    cwd: str = ""
    branch: str = ""
    head: str = ""


class Prompt(Moment, frozen=True):
    """The user's own words, without the CLI's wrappers. Our markers are left in."""

    text: str
    via: Literal["typed", "steer", "feedback", "command", "delegation"] = "typed"
    """`steer` came mid-turn, `feedback` with a refused tool call or plan, `command` as `/name arguments`.

    A `delegation` is the exception: an agent wrote it, to start a session of its own.
    """


class Answer(Moment, frozen=True):
    """The user's reply to a question that the agent asked through a dialog."""

    question: str
    answer: str
    declined: tuple[str, ...] = ()


class Reply(Moment, frozen=True):
    """What the agent said. It is `final` when it ends a turn, and narration when more work follows.

    Narration without text says that the reply before it did not end the turn after all.
    """

    text: str
    final: bool = True


class Plan(Moment, frozen=True):
    """A plan that the agent proposed. It is sent again, `approved`, when the user accepts it."""

    text: str
    approved: bool = False


class Todo(Struct, frozen=True):
    text: str
    status: Literal["pending", "in_progress", "completed"]


class Todos(Moment, frozen=True):
    """The agent's whole task list; it replaces the one before."""

    items: tuple[Todo, ...]


class Command(Moment, frozen=True):
    """A shell command that ran. `status` is the shell's own, so a pipe can hide a failure; None is unknown."""

    text: str
    status: int | None = None
    passed: bool | None = None
    """What the summary line of a piped check said."""


class FileChange(Moment, frozen=True):
    """A file that the agent's edit tools really changed."""

    path: str
    deleted: bool = False


class Finding(Moment, frozen=True):
    """One result of a CLI's built-in review."""

    text: str


class Compaction(Moment, frozen=True):
    summary: str = ""


class Remark(Moment, frozen=True):
    """What the CLI itself recorded about the session. A `pull_request` is its address."""

    kind: Literal["title", "recap", "pull_request", "goal_met", "goal_cleared"]
    text: str = ""


class Interrupt(Moment, frozen=True):
    """The user stopped a turn."""


class Limit(Moment, frozen=True):
    """A usage limit ended a turn. A passing throttle is none."""

    resets_at: int | None = None


class Rewind(Moment, frozen=True):
    """Takes back the last `prompts` live Prompt events and all that followed them. Changed files stay changed."""

    prompts: int


Event = (
    Place
    | Prompt
    | Answer
    | Reply
    | Plan
    | Todos
    | Command
    | FileChange
    | Finding
    | Compaction
    | Remark
    | Interrupt
    | Limit
    | Rewind
)
