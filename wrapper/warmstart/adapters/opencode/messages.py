"""OpenCode's messages and their parts, as events."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.opencode.inserted import Commands, without_plugin_text
from warmstart.adapters.readers import MAX_OPTIONS, MAX_TODOS, Head, absolute, mapping, moment, objects, string, todo
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import (
    Answer,
    Command,
    Compaction,
    Event,
    FileChange,
    Interrupt,
    Limit,
    Prompt,
    Reply,
    Todos,
)

_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
_STRING = Decoder(str)
_LONGEST_THROTTLE = 120


class Times(Struct):
    created: float = 0
    completed: float | None = None


class Message(Struct):
    role: str = ""
    time: Times = field(default_factory=Times)
    finish: str | None = None
    summary: Any = None
    error: Any = None


class Input(Struct):
    command: Any = None
    filePath: Any = None
    todos: Any = None
    questions: Any = None


class Metadata(Struct):
    exit: Any = None
    files: Any = None
    answers: Any = None


class ToolState(Struct):
    status: str = ""
    input: Input = field(default_factory=Input)
    metadata: Metadata = field(default_factory=Metadata)
    output: Raw = Raw()
    error: Any = None


class Part(Struct):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    state: ToolState = field(default_factory=ToolState)


class Conversation:
    def __init__(self, head: Head) -> None:
        self.head, self.clock, self.has_unknown = head, 0.0, False
        self.commands = Commands(head.cwd)

    def events(self, messages: Iterable[tuple[Message, list[Part]]]) -> Iterator[Event]:
        for message, parts in messages:
            is_midway = message.time.created / 1000 < self.clock
            self.clock = max(self.clock, (message.time.completed or message.time.created) / 1000)
            text = "\n\n".join(one.text for one in parts if one.type == "text" and not (one.synthetic or one.ignored))
            if message.role == "user":
                yield from self._prompt(text.strip(), is_midway)
            elif message.summary is True and not message.error:
                yield Compaction(self.clock, text.strip())
            else:
                yield from self._work(message, parts, text.strip())

    def _prompt(self, text: str, is_midway: bool) -> Iterator[Event]:
        if self.head.scripted and text.startswith('"') and text.endswith('"'):  # `run` quotes an argument with spaces.
            text = text[1:-1].replace('\\"', '"')
        text = "" if self.head.subagent else without_plugin_text(text)
        if text and (command := self.commands.as_typed(text)):
            yield Prompt(self.clock, command, "command")
        elif text:
            yield Prompt(self.clock, text, "steer" if is_midway else "typed")

    def _work(self, message: Message, parts: list[Part], text: str) -> Iterator[Event]:
        calls = [part for part in parts if part.type == "tool"]
        if text:
            yield Reply(self.clock, text, message.finish not in (None, "tool-calls") and not calls)
        for call in calls:
            if call.state.status == "completed":
                yield from self._result(call.tool, call.state)
            elif (refusal := string(call.state.error)).startswith(_FEEDBACK) and not self.head.subagent:
                yield Prompt(self.clock, refusal.removeprefix(_FEEDBACK), "feedback")
        error = mapping(message.error)
        details = mapping(error.get("data"))
        if error.get("name") == "MessageAbortedError":
            yield Interrupt(self.clock)
        elif details.get("statusCode") in (402, 429):  # It is logged only once the retries have failed too.
            header = string(mapping(details.get("responseHeaders")).get("retry-after"))
            wait = int(header) if header.isdecimal() and len(header) < 9 else None
            if wait is None or wait > _LONGEST_THROTTLE:
                yield Limit(self.clock, wait and moment(self.clock + wait))

    def _result(self, tool: str, state: ToolState) -> Iterator[Event]:
        at, given, known = self.clock, state.input, state.metadata
        if tool == "bash" and (command := string(given.command)):
            passed = verdict(command, lambda: decode_part(_STRING, state.output) or "")
            yield Command(at, command, known.exit if type(known.exit) is int else None, passed)
        elif tool in ("write", "edit", "multiedit") and (path := string(given.filePath)):
            yield FileChange(at, absolute(path, self.head.cwd))
        elif tool == "apply_patch":
            for file in objects(known.files):
                paths = [(file.get("filePath"), file.get("type") in ("delete", "move")), (file.get("movePath"), False)]
                yield from (
                    FileChange(at, absolute(path, self.head.cwd), gone) for path, gone in paths if isinstance(path, str)
                )
        elif tool == "todowrite":
            open_or_done = (one for one in objects(given.todos)[:MAX_TODOS] if one.get("status") != "cancelled")
            yield Todos(at, tuple(todo(one.get("content"), one.get("status")) for one in open_or_done))
        elif tool == "question" and isinstance(known.answers, list):
            for asked, chosen in zip(objects(given.questions), known.answers, strict=False):
                labels = [string(option.get("label")) for option in objects(asked.get("options"))[:MAX_OPTIONS]]
                if isinstance(chosen, list) and any(map(string, chosen)):
                    declined = tuple(label for label in labels if label not in chosen)
                    yield Answer(at, string(asked.get("question")), ", ".join(map(string, chosen)), declined)
