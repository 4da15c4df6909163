"""OpenCode's messages and their parts, as events."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.opencode.inserted import Commands, without_plugin_text
from warmstart.adapters.readers import MAX_TODOS, Head, mapping, moment, objects, option_labels, string, todo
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
from warmstart.text.paths import absolute

_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
_STRING = Decoder(str)
_LONGEST_THROTTLE_SECONDS = 120

LATEST_TIME = 10**13
"""In milliseconds since the epoch, which is the year 2286. A row with a later time is damaged."""
Milliseconds = Annotated[float, Meta(ge=0, le=LATEST_TIME)]


class Times(Struct):
    created: Milliseconds = 0
    completed: Milliseconds | None = None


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
    """Turns one session's messages into events."""

    def __init__(self, head: Head) -> None:
        self.head = head
        self.clock = 0.0
        """When the latest message so far was completed, in seconds."""
        self.commands = Commands(head.cwd)

    def events(self, messages: Iterable[tuple[Message, list[Part]]]) -> Iterator[Event]:
        for message, parts in messages:
            is_mid_turn = message.time.created / 1000 < self.clock
            self.clock = max(self.clock, (message.time.completed or message.time.created) / 1000)
            text = _text_of(parts)
            if message.role == "user":
                yield from self._prompt(text, is_mid_turn)
            elif message.summary is True and not message.error:
                yield Compaction(self.clock, text)
            else:
                yield from self._reply(message, parts, text)
                yield from self._error(mapping(message.error))

    def _prompt(self, text: str, is_mid_turn: bool) -> Iterator[Event]:
        if self.head.subagent:  # The parent agent wrote it, not the user.
            return
        # `opencode run` puts quotes around an argument that has spaces.
        if self.head.scripted and text.startswith('"') and text.endswith('"'):
            text = text[1:-1].replace('\\"', '"')
        text = without_plugin_text(text)
        if not text:
            return
        if command := self.commands.as_typed(text):
            yield Prompt(self.clock, command, "command")
        else:
            yield Prompt(self.clock, text, "steer" if is_mid_turn else "typed")

    def _reply(self, message: Message, parts: list[Part], text: str) -> Iterator[Event]:
        calls = [part for part in parts if part.type == "tool"]
        if text:
            ends_turn = message.finish not in (None, "tool-calls") and not calls
            yield Reply(self.clock, text, ends_turn)
        for call in calls:
            if call.state.status == "completed":
                yield from self._result(call.tool, call.state)
            elif (refusal := string(call.state.error)).startswith(_FEEDBACK) and not self.head.subagent:
                yield Prompt(self.clock, refusal.removeprefix(_FEEDBACK), "feedback")

    def _error(self, error: dict[str, Any]) -> Iterator[Event]:
        details = mapping(error.get("data"))
        if error.get("name") == "MessageAbortedError":
            yield Interrupt(self.clock)
        elif details.get("statusCode") in (402, 429):  # OpenCode logs it only once its retries have failed too.
            wait = string(mapping(details.get("responseHeaders")).get("retry-after"))
            if not wait.isdecimal() or len(wait) > 8:
                yield Limit(self.clock)
            elif int(wait) > _LONGEST_THROTTLE_SECONDS:
                yield Limit(self.clock, moment(self.clock + int(wait)))

    def _result(self, tool: str, state: ToolState) -> Iterator[Event]:
        if tool == "bash" and (command := string(state.input.command)):
            status = state.metadata.exit if type(state.metadata.exit) is int else None
            passed = verdict(command, lambda: decode_part(_STRING, state.output) or "")
            yield Command(self.clock, command, status, passed)
        elif tool in ("write", "edit", "multiedit") and (path := string(state.input.filePath)):
            yield FileChange(self.clock, absolute(path, self.head.cwd))
        elif tool == "apply_patch":
            yield from self._patched(state.metadata.files)
        elif tool == "todowrite":
            tasks = [task for task in objects(state.input.todos)[:MAX_TODOS] if task.get("status") != "cancelled"]
            yield Todos(self.clock, tuple(todo(task.get("content"), task.get("status")) for task in tasks))
        elif tool == "question" and isinstance(state.metadata.answers, list):
            yield from self._answers(state.input.questions, state.metadata.answers)

    def _patched(self, files: object) -> Iterator[Event]:
        for file in objects(files):
            if isinstance(path := file.get("filePath"), str):
                is_gone = file.get("type") in ("delete", "move")
                yield FileChange(self.clock, absolute(path, self.head.cwd), is_gone)
            if isinstance(new_path := file.get("movePath"), str):
                yield FileChange(self.clock, absolute(new_path, self.head.cwd))

    def _answers(self, questions: object, answers: list[object]) -> Iterator[Event]:
        for question, chosen in zip(objects(questions), answers, strict=False):
            if isinstance(chosen, list) and any(map(string, chosen)):
                declined = tuple(label for label in option_labels(question) if label not in chosen)
                yield Answer(self.clock, string(question.get("question")), ", ".join(map(string, chosen)), declined)


def _text_of(parts: list[Part]) -> str:
    """Without the parts that OpenCode marks as its own, or hides from the model."""
    texts = [part.text for part in parts if part.type == "text" and not (part.synthetic or part.ignored)]
    return "\n\n".join(texts).strip()
