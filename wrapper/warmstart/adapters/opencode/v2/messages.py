"""OpenCode 2's messages, as events."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.opencode import calls
from warmstart.adapters.opencode.conversation import FEEDBACK, Conversation
from warmstart.adapters.opencode.stored import LATEST_TIME, Milliseconds, Row, Times
from warmstart.adapters.opencode.waits import Wait
from warmstart.adapters.readers import Head, mapping, moment, objects, string
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Command, Compaction, Event, Interrupt, Limit, Place, Prompt, Reply

_NOT_THE_USERS = ("system", "skill", "agent-switched", "model-switched")
# OpenCode's names for the limits of its own plans, and of ChatGPT's.
_PLAN_LIMITS = re.compile(r"provider\.(?:free|go|chatgpt|budget)-limit")
_ONE_MODELS_LIMIT = "provider.model-budget-limit"
_ATTACHED = re.compile(r'(?s)\n\n<file name=".*</file>\Z|(?:\A|\n\n)\[Attachment unavailable after migration: [^\n]*\]')
_OBJECTIVE = re.compile(r"<untrusted_objective>\n([^<]+)\n</untrusted_objective>")
# A refusal by a rule or a plugin is stored as the user's own is (2.2.5), but it takes no time.
_QUICKEST_FEEDBACK_MILLISECONDS = 1000
_REFUSALS_BY_RULE = ("Permission ", "Blocked by ")


class ToolTimes(Struct):
    ran: Milliseconds = LATEST_TIME
    completed: Milliseconds = 0


class ToolState(Struct):
    status: str = ""
    input: calls.Input | str = ""
    """A string while the model is still writing it."""
    metadata: calls.Metadata = field(default_factory=calls.Metadata)
    content: Raw = Raw()
    error: Any = None

    def text(self) -> str:
        return "\n".join(string(item.get("text")) for item in objects(decode_part(_ANY, self.content)))


class Part(Struct):
    type: str = ""
    text: str = ""
    name: str = ""
    state: ToolState = field(default_factory=ToolState)
    time: ToolTimes = field(default_factory=ToolTimes)


class Message(Struct):
    """The fields of every kind."""

    time: Times = field(default_factory=Times)
    metadata: Any = None
    text: str = ""
    files: Raw = Raw()
    agents: Raw = Raw()
    content: list[Raw] = []
    model: Any = None
    finish: Any = None
    error: Any = None
    retry: Any = None
    status: Any = None
    summary: Any = None
    command: Any = None
    exit: Any = None
    outcome: Any = None
    location: Any = None
    previous: Any = None


_ANY = Decoder[Any]()
_MESSAGE = Decoder(Message)
_PART = Decoder(Part)


def is_scripted(rows: Iterable[Row], has_agent: bool) -> bool:
    """Nothing marks `opencode run`. Unlike the TUI it lists no mentioned agents, and picks none or quotes its words."""
    message = _first_of("user", rows)
    if not message or not len(message.files) or len(message.agents):
        return False
    return not has_agent or message.text.startswith('"')


def first_directory(rows: Iterable[Row]) -> str:
    """Where a session that has moved began. Its own row has only the latest directory."""
    move = _first_of("location-switched", rows)
    return string(mapping(mapping(move.previous).get("location")).get("directory")) if move else ""


def _first_of(kind: str, rows: Iterable[Row]) -> Message | None:
    return next((decode_part(_MESSAGE, row.data) for row in rows if row.kind == kind), None)


class Conversation2(Conversation):
    def __init__(self, head: Head, waits: dict[str, Wait]) -> None:
        super().__init__(head, waits)
        self._cwd = head.cwd
        self._goals: set[str] = set()
        self._is_mid_turn = False
        self._has_stopped = False
        """The turn's interrupt or limit has been given. Both its last reply and its `idle` row can show it."""

    def events(self, row: Row) -> Iterator[Event]:
        if row.kind in _NOT_THE_USERS:
            return
        for message in self.decoded(_MESSAGE, [row.data]):
            if row.kind == "assistant":
                yield from self._assistant(row, message)
            else:
                self.advance(message.time.created)
                yield from self._other(row.kind, message)

    def _other(self, kind: str, message: Message) -> Iterator[Event]:
        if kind in ("user", "synthetic"):
            yield from self._said(kind, message)
        elif kind == "shell":
            if string(message.command) and message.status != "running":
                yield Command(self.clock, message.command, calls.exit_status(message.exit))
        elif kind == "compaction":
            if message.status == "completed":
                yield Compaction(self.clock, string(message.summary).strip())
        elif kind == "location-switched":
            self._cwd = string(mapping(message.location).get("directory")) or self._cwd
            yield Place(self.clock, self._cwd)
        elif kind == "idle":
            self._is_mid_turn = False
            yield from self._stop({"type": "aborted"} if message.outcome == "interrupted" else mapping(message.error))
        else:
            self.has_unknown_kind = True

    def _said(self, kind: str, message: Message) -> Iterator[Event]:
        self._has_stopped = False
        metadata = mapping(message.metadata)
        if metadata.get("source") == "goal":
            yield from self._goal(string(metadata.get("goalID")), message.text)
        elif kind == "user" and "schedule" not in metadata:
            yield from self.prompt(_ATTACHED.sub("", message.text).strip(), self._is_mid_turn)

    def _goal(self, goal: str, template: str) -> Iterator[Event]:
        """The user's words are escaped in a template, which OpenCode sends again for each round."""
        objective = _OBJECTIVE.search(template)
        if objective and goal not in self._goals and not self.head.subagent:
            self._goals.add(goal)
            yield Prompt(self.clock, f"/goal {html.unescape(objective[1])}", "command")

    def _assistant(self, row: Row, message: Message) -> Iterator[Event]:
        if provider := mapping(message.model).get("providerID"):
            self.models.append(f"{provider}/{message.model.get('id')}")
        error = mapping(message.error)
        is_unfinished = error.get("type") == "aborted" or not (error or message.finish)
        limit = self.limit_waited_for(row, message.time) if is_unfinished else None
        if not limit:
            self.advance(message.time.completed or message.time.created)
        # Parts that have rows of their own replace those in the message.
        yield from self._reply(message, list(self.decoded(_PART, list(row.parts) or message.content)))
        self._is_mid_turn = message.finish == "tool-calls"
        self._has_stopped = limit is not None
        if limit:
            yield limit
        else:
            yield from self._stop(error or _long_wait(message))

    def _reply(self, message: Message, parts: list[Part]) -> Iterator[Event]:
        tools = [part for part in parts if part.type == "tool"]
        if text := "\n\n".join(part.text for part in parts if part.type == "text").strip():
            ends_turn = message.finish not in (None, "tool-calls", "error") and not tools
            yield Reply(self.clock, text, ends_turn)
        for call in tools:
            state = call.state
            if state.status == "completed" and isinstance(state.input, calls.Input):
                yield from calls.results(self.clock, self._cwd, call.name, state.input, state.metadata, state.text)
        # One answer refuses every call that was waiting.
        for feedback in dict.fromkeys(map(_feedback_on, tools)):
            yield from self.feedback(feedback)

    def _stop(self, error: dict[str, Any]) -> Iterator[Event]:
        if self._has_stopped or not error:
            return
        event = Interrupt(self.clock) if error.get("type") == "aborted" else _limit(self.clock, error)
        if event:
            self._has_stopped = True
            yield event


def _feedback_on(call: Part) -> str:
    error = mapping(call.state.error)
    said = string(error.get("message"))
    if said.startswith(FEEDBACK):  # In a session that version 1 began.
        return said.removeprefix(FEEDBACK)
    has_waited = call.time.completed - call.time.ran >= _QUICKEST_FEEDBACK_MILLISECONDS
    is_the_users = error.get("type") == "permission.rejected" and has_waited and not said.startswith(_REFUSALS_BY_RULE)
    return said if is_the_users else ""


def _long_wait(message: Message) -> dict[str, Any]:
    """The error after which a reply is waiting, if the provider said for how long. Any other may soon pass."""
    error = mapping(mapping(message.retry).get("error"))
    return error if "retryAfterMs" in error else {}


def _limit(at: float, error: dict[str, Any]) -> Limit | None:
    if error.get("type") == _ONE_MODELS_LIMIT:  # The account's other models still work.
        return None
    milliseconds = error.get("retryAfterMs")
    wait = milliseconds / 1000 if isinstance(milliseconds, int) and 0 <= milliseconds <= LATEST_TIME else None
    if _PLAN_LIMITS.fullmatch(string(error.get("type"))):
        return Limit(at, moment(at + wait) if wait else None)
    said = f"{string(error.get('message'))}\n{string(mapping(error.get('response')).get('body'))}"
    return limit_in(at, said, error.get("status"), wait)
