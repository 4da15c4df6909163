"""A workstream's state. Each list is bounded, so it is as small after 2,000 sessions as after 20."""

from typing import Literal

from msgspec import Struct, field

from warmstart.handoff.events import Todo
from warmstart.handoff.session.exchanges import Exchange
from warmstart.text.excerpts import Piece

Scope = Literal["turn", "task", "standing"]


class Request(Struct, frozen=True, omit_defaults=True):
    at: float
    pieces: tuple[Piece, ...]
    context: str = ""
    """The agent's words that state it: the proposal before a "yes", or the first finding after a link."""
    by_agent: bool = False
    is_stand_in: bool = False
    """It asks for nothing, as "carry on" does, but was the first message."""


class Task(Struct, omit_defaults=True):
    began: float
    opening: Request
    latest: Request
    is_fresh: bool = False
    """It is plainly other work than what came before, which therefore stops binding."""
    is_declared: bool = False
    """The user set it as the CLI's goal."""
    is_met: bool = False
    stated: str = ""
    """The goal in the words of the agent's note, or of the CLI's title."""
    outcome: str = ""
    terms: set[str] = set()
    files: list[str] = []
    commits: list[str] = []
    sessions: list[str] = []
    is_committed: bool = False
    left: list[str] = []
    """What it had left open when another task began."""


class Rule(Struct, frozen=True):
    """A sentence under Rules: an order, or a later permission that is about one."""

    at: float
    text: str
    scope: Scope
    author: str = ""
    """Set if it is another person's. Nobody's words end a rule of somebody else's."""


class Fact(Struct, frozen=True, omit_defaults=True):
    """A note or a quotation that stays in the handoff after the exchange that it comes from has left it."""

    at: float
    kind: str
    """The kind of its line, or one of `EXTRACTS`, or `later_choice`."""
    text: str
    about: str = ""
    """The question that it answers."""
    rule: str = ""
    """For a `mention`, the rule whose subject it names."""


# Facts that are one sentence of a longer message or reply, and the kind of line that quotes each.
EXTRACTS = {"mention": "said", "objection": "said", "from_narration": "interim", "from_reply": "claim"}


class Finding(Struct, frozen=True):
    number: int
    pieces: tuple[Piece, ...]


class Review(Struct, omit_defaults=True):
    """The latest review. Which of its findings are fixed is for the reader to tell, from what followed it."""

    at: float
    findings: list[Finding]
    is_answered: bool = False
    """The user has sent a message since."""
    is_cited: bool = False
    """One of those messages had the number of a finding."""
    turns_with_edits: int = 0
    """How many turns have changed files since."""


class Check(Struct, omit_defaults=True):
    at: float
    text: str
    """For a chain that failed, all of it: any link may be the one."""
    runs: tuple[tuple[str, str], ...]
    """Each tool and its command."""
    passed: bool | None
    """None if the shell's status did not show it."""
    folder: str = ""
    is_rerun: bool = False
    files_changed: bool = False


class Repository(Struct, omit_defaults=True):
    """What the logs show of git, for where git itself cannot be asked."""

    commit: str | None = None
    """The subject of the agent's last, where its command shows one."""
    is_pushed: bool = False
    edited: list[str] = []
    """Since that commit."""
    edited_since: float = 0.0
    created_request: str = ""
    mentioned_requests: list[str] = []
    """The last two pull requests that the CLI linked to a session."""

    @property
    def pull_request(self) -> str:
        """The one that the agent made, or else the only one that came up. Of two, either may be another branch's."""
        return self.created_request or (self.mentioned_requests[0] if len(self.mentioned_requests) == 1 else "")


class State(Struct, omit_defaults=True):
    recent: list[Exchange] = []
    tasks: list[Task] = []
    task_count: int = 0
    """With those that are too old to be among `tasks`."""
    requests: list[Request] = []
    rules: list[Rule] = []
    facts: list[Fact] = []
    review: Review | None = None
    checks: list[Check] = []
    todos: tuple[Todo, ...] = ()
    repository: Repository = field(default_factory=Repository)
    documents: dict[str, float] = {}
    """The last few that the user named, and when."""
    title: str = ""
    """The first that a CLI gave to a session."""
    recap: str = ""
    was_compacted: bool = False
    summarised: dict[str, float] = {}
    """The sessions whose summaries are among the facts, and until when each tells."""

    @property
    def fresh_start(self) -> float:
        """When the present line of tasks began."""
        return next((task.began for task in reversed(self.tasks) if task.is_fresh), 0.0)

    def is_summarised(self, exchange: Exchange) -> bool:
        return exchange.at <= self.summarised.get(exchange.session, 0)

    def before(self, exchange: Exchange) -> Exchange | None:
        """The exchange that this one answers: the last of its own session, or else the last that the handoff showed."""
        return max(self.recent, key=lambda other: (other.session == exchange.session, other.at), default=None)

    @property
    def last_work(self) -> Exchange | None:
        return next((exchange for exchange in reversed(self.recent) if exchange.role != "aside"), None)
