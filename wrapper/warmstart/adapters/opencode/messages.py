"""OpenCode 1's messages and their parts, as events."""

import calendar
import re
import time
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.opencode import calls
from warmstart.adapters.opencode.conversation import FEEDBACK, Conversation
from warmstart.adapters.opencode.stored import Row, Times
from warmstart.adapters.readers import mapping, string
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Compaction, Event, Interrupt, Reply

_ABORTED = "MessageAbortedError"
_NUMBER = re.compile(r"[0-9]{1,12}(?:\.[0-9]+)?")


class Message(Struct):
    role: str = ""
    time: Times = field(default_factory=Times)
    finish: str | None = None
    summary: Any = None
    error: Any = None
    providerID: Any = None
    modelID: Any = None


class ToolState(Struct):
    status: str = ""
    input: calls.Input = field(default_factory=calls.Input)
    metadata: calls.Metadata = field(default_factory=calls.Metadata)
    output: Raw = Raw()
    error: Any = None

    def text(self) -> str:
        return decode_part(_STRING, self.output) or ""


class Part(Struct):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    command: Any = None
    prompt: Any = None
    tool: str = ""
    state: ToolState = field(default_factory=ToolState)


_STRING = Decoder(str)
_MESSAGE = Decoder(Message)
_PART = Decoder(Part)


class Conversation1(Conversation):
    def events(self, row: Row) -> Iterator[Event]:
        for message in self.decoded(_MESSAGE, [row.data]):
            if message.role == "user":
                yield from self._user(row, message)
            elif message.role == "assistant":
                yield from self._assistant(row, message)
            else:
                self.has_unknown_kind = True

    def _user(self, row: Row, message: Message) -> Iterator[Event]:
        is_mid_turn = message.time.created / 1000 < self.clock
        self.advance(message.time.created)
        parts = list(self.decoded(_PART, row.parts))
        yield from self.prompt(_text_of(parts), is_mid_turn)
        for part in parts:
            # A command that runs in a subagent, as /review does, leaves only this part.
            if part.type == "subtask":
                yield from self.command(string(part.command), string(part.prompt))

    def _assistant(self, row: Row, message: Message) -> Iterator[Event]:
        if message.providerID:
            self.models.append(f"{message.providerID}/{message.modelID}")
        parts = list(self.decoded(_PART, row.parts))
        error = mapping(message.error)
        is_unfinished = error.get("name") == _ABORTED or not (error or message.finish)
        if is_unfinished and (limit := self.limit_waited_for(row, message.time)):
            yield from self._reply(message, parts)
            yield limit
            return
        self.advance(message.time.completed or message.time.created)
        if message.summary is True and not error:
            yield Compaction(self.clock, _text_of(parts))
        else:
            yield from self._reply(message, parts)
            yield from self._error(error)

    def _reply(self, message: Message, parts: list[Part]) -> Iterator[Event]:
        tools = [part for part in parts if part.type == "tool"]
        if text := _text_of(parts):
            ends_turn = message.finish not in (None, "tool-calls") and not tools
            yield Reply(self.clock, text, ends_turn)
        for call in tools:
            state = call.state
            if state.status == "completed":
                yield from calls.results(self.clock, self.head.cwd, call.tool, state.input, state.metadata, state.text)
            elif string(state.error).startswith(FEEDBACK):
                yield from self.feedback(state.error.removeprefix(FEEDBACK))

    def _error(self, error: dict[str, Any]) -> Iterator[Event]:
        """OpenCode logs a provider's error only once its retries have failed too."""
        if error.get("name") == _ABORTED:
            yield Interrupt(self.clock)
        elif error and error.get("name") != "ContextOverflowError":
            details = mapping(error.get("data"))
            said = f"{string(details.get('message'))}\n{string(details.get('responseBody'))}"
            wait = _wait_asked_for(mapping(details.get("responseHeaders")), self.clock)
            if limit := limit_in(self.clock, said, details.get("statusCode"), wait):
                yield limit


def _wait_asked_for(headers: dict[str, Any], now: float) -> float | None:
    """In seconds. The header holds a number of them, or a date."""
    value = string(headers.get("retry-after"))
    if _NUMBER.fullmatch(value):
        return float(value)
    try:
        return calendar.timegm(time.strptime(value, "%a, %d %b %Y %H:%M:%S GMT")) - now
    except ValueError:
        return None


def _text_of(parts: list[Part]) -> str:
    """Without the parts that OpenCode marks as its own, or hides from the model."""
    texts = [part.text for part in parts if part.type == "text" and not (part.synthetic or part.ignored)]
    return "\n\n".join(texts).strip()
