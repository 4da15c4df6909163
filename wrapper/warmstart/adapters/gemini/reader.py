"""Reads a Gemini CLI transcript: a log of changes, in which a message is written again whenever it grows."""

import re
import zlib
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec import Raw, Struct, field

from warmstart.adapters.gemini.copies import Before, Copies
from warmstart.adapters.gemini.folders import with_hash
from warmstart.adapters.gemini.tools import ToolCall, events_of
from warmstart.adapters.readers import MAX_REWIND, Head, Reader, mapping, objects, remember, seconds, string
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Command, Compaction, Event, Interrupt, Place, Prompt, Remark, Reply, Rewind

VERSION = 3
CONTEXT = "<session_context>"
_SNAPSHOT = "<state_snapshot>"
_FIRST_DIRECTORY = re.compile(r"Workspace Directories:\**\n +- (.+)")
_TYPED_COMMAND = re.compile(r"(?s)I ran the following shell command:\n```sh\n(.*?)\n```")
_STEERING = re.compile(r"(?s)User steering update:\n<user_input>\n(.*)\n</user_input>")
# The log has no flag for what the CLI writes in the user's name, so it is known by its fixed opening.
_WRITTEN_BY_THE_CLI = (
    "System: ",
    "<hook_context>",
    "- **Workspace Directories:**",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context,",
    "User has manually exited Plan Mode.",
)
_PATH_ARGUMENTS = ("file_path", "absolute_path", "dir_path", "path")
_ATTACHED_FILES = "--- Content from referenced files ---"


class Part(Struct, gc=False):
    text: str = ""
    functionCall: Raw = Raw()


class Patch(Struct, gc=False):
    removeIds: list[str] = []


class Message(Struct, gc=False):
    id: str = ""
    type: str = ""
    timestamp: Any = None
    content: str | list[Part] | None = None
    displayContent: str | list[Part] | None = None
    toolCalls: list[ToolCall] = []


class Settings(Struct, gc=False):
    summary: Any = None
    messages: list[Message] | None = None
    """Up to 0.58, the whole conversation is written here again after any change but a new message."""


class Record(Message, gc=False):
    sessionId: Any = None
    messages: list[Message] = []
    """Up to 0.38, the whole session is one object."""
    settings: Settings | None = field(name="$set", default=None)
    patch: Patch | None = field(name="$patch", default=None)
    rewind_to: str | None = field(name="$rewindTo", default=None)


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    records = iter(records)
    first = next(records, {})
    if not ("sessionId" in first and "projectHash" in first):
        return _without_header(first, next(records, {}))
    directories = first.get("directories")
    cwd = _directory_of(chain([first], records), string(first["projectHash"]))
    if not cwd and isinstance(directories, list) and directories:
        cwd = string(directories[0])
    return Head(string(first["sessionId"]), cwd, seconds(first.get("startTime")), first.get("kind") == "subagent")


def _without_header(first: dict[str, Any], second: dict[str, Any]) -> Head | None:
    """A launch deletes each log with no prompt yet, and an open session then writes on without a header (0.72.0)."""
    if {"id", "type", "content"} <= first.keys() and "lastUpdated" in mapping(second.get("$set")):
        return Head(started=seconds(first.get("timestamp")))
    return None


def messages_in(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The messages that a record of any kind holds or changes."""
    if "$patch" in record:
        return objects(mapping(record["$patch"]).get("updates"))
    if "$set" in record:
        return objects(mapping(record["$set"]).get("messages"))
    return objects(record["messages"]) if "messages" in record else [record]


def text_in(message: dict[str, Any]) -> str:
    content = message.get("content")
    return string(content) or "".join(string(part.get("text")) for part in objects(content))


def _directory_of(records: Iterable[dict[str, Any]], project_hash: str) -> str:
    """The one that the context names. Without a context, the folder above a tool's path that has the project's hash."""
    for message in chain.from_iterable(map(messages_in, records)):
        text = text_in(message)
        if text.startswith(CONTEXT) and (cwd := _directory_in(text)):
            return cwd
        for call in objects(message.get("toolCalls")):
            given = mapping(call.get("args"))
            if cwd := with_hash(project_hash, (string(given.get(name)) for name in _PATH_ARGUMENTS)):
                return cwd
    return ""


class LogReader(Reader):
    cwd: str = ""
    prompts: int = 0
    has_spoken: bool = False
    """There has been a prompt, though a rewind may have taken it back."""
    last_prompt: int = 0
    """The checksum of the last prompt."""
    seen: dict[str, int] = field(default_factory=dict)
    """For each recent message, how many prompts came before it."""
    finished_calls: dict[str, None] = field(default_factory=dict)
    may_go_on: bool = False
    """The last reply was logged before any tool call that it may have."""
    is_copying: bool = False
    """After a compression, recent messages are written again under new ids."""
    copies: Copies = field(default_factory=Copies)
    rewind_to: str = ""
    """The message that a rewind returns to. The next record shows whether the user or an API error rewound."""

    def read(self, records: Iterable[Record]) -> Iterator[Event]:
        for record in records:
            settings = record.settings
            if self.rewind_to and (settings is None or settings.messages is not None):
                yield from self._rewind(record)
            if record.id and record.type:
                yield from self._message(record)
            elif record.rewind_to:
                self.rewind_to = record.rewind_to
                self.copies = Copies()
            elif record.patch:
                if record.patch.removeIds:  # A patch that removes messages ends the copies.
                    self.is_copying = False
                    yield from self._drop_copies(record.patch.removeIds)
            elif settings is not None:
                yield from self._settings(settings)
            elif record.sessionId:
                for message in record.messages:
                    yield from self._message(message)
            else:
                self.unknown = True

    def _settings(self, settings: Settings) -> Iterator[Event]:
        if settings.messages is not None:
            yield from self._drop_copies(self.copies.suspects.keys() - {message.id for message in settings.messages})
            # After the first prompt, each message but the context has also been logged by itself.
            is_all_news = not self.has_spoken
            for message in settings.messages:
                if is_all_news:
                    yield from self._message(message)
                elif message.type == "user" and (text := _text(message.content)).startswith(CONTEXT):
                    yield from self._user(message, text)
            self.is_copying = False
            self.copies = Copies()
        if title := string(settings.summary).strip():
            yield Remark(self.clock, "title", title)

    def _drop_copies(self, removed: Container[str]) -> Iterator[Event]:
        if not (before := self.copies.settle(removed)):
            return
        yield Rewind(self.clock, self.prompts - before.prompts)
        self.prompts = before.prompts
        self.last_prompt = before.last_prompt
        self.seen = {message: min(count, self.prompts) for message, count in self.seen.items()}

    def _rewind(self, following: Record) -> Iterator[Event]:
        prompts_kept = self.seen.get(self.rewind_to, self.prompts)
        self.rewind_to = ""
        if following.type != "error" and prompts_kept < self.prompts:
            yield Rewind(self.clock, self.prompts - prompts_kept)
            self.prompts = prompts_kept
            self.last_prompt = 0

    def _message(self, record: Message) -> Iterator[Event]:
        is_new = record.id not in self.seen
        text = _text(record.displayContent or record.content)
        if is_new:
            remember(self.seen, record.id, self.prompts, MAX_REWIND)
        if record.type == "gemini" and isinstance(record.content, str):  # A copy has a list instead.
            self.is_copying = False
            self.copies = Copies()
            yield from self._reply(record, text if is_new else "")
        elif record.type == "gemini" and isinstance(record.content, list):
            if text or any(part.functionCall for part in record.content):  # An empty reply has a list too.
                self.copies.note_copied_reply()
        elif record.type == "user" and is_new and not self.is_copying:
            yield from self._user(record, text)
        elif record.type == "error" and is_new:
            # Other errors, such as a command's or an MCP server's, are logged in the same way.
            if text.startswith("[API Error") and (limit := limit_in(self.at(record.timestamp), text)):
                yield limit
        elif record.type == "info" and is_new and text == "Request cancelled.":
            yield Interrupt(self.at(record.timestamp))
        elif record.type not in ("user", "gemini", "error", "info", "warning"):
            self.unknown = True

    def _user(self, record: Message, text: str) -> Iterator[Event]:
        at = self.at(record.timestamp)
        self.understood = True
        if text.startswith(CONTEXT):
            if (cwd := _directory_in(text)) and cwd != self.cwd:
                self.cwd = cwd
                yield Place(at, cwd)
        elif _SNAPSHOT in text and text.startswith((_SNAPSHOT, "<scratchpad>")):
            self.is_copying = True
            yield Compaction(at, re.sub(r"</?\w{1,40}>", "", text.partition(_SNAPSHOT)[2]).strip())
        elif typed := _TYPED_COMMAND.match(text):
            yield Command(at, typed[1])
        elif text and not self.subagent and not text.startswith(_WRITTEN_BY_THE_CLI):
            before = Before(self.prompts, self.last_prompt)
            for prompt in self._prompt(at, _own_words(text), _text(record.content)):
                if prompt.via != "steer":  # If its turn is cut short, the CLI adds a reply that looks like a copy.
                    self.copies.note_prompt(record.id, before)
                yield prompt

    def _prompt(self, at: float, shown: str, sent: str) -> Iterator[Prompt]:
        """`shown` is the text as the user saw it, and `sent` as the model got it."""
        checksum = zlib.crc32(shown.encode(errors="replace"))
        if steering := _STEERING.match(shown):
            prompt = Prompt(at, steering[1], "steer")
        elif shown != sent and shown.startswith("/"):
            prompt = Prompt(at, shown, "command")
        elif checksum == self.last_prompt and not sent.startswith(shown):
            return  # When the CLI or a hook tells the model to go on, the log shows the prompt again.
        else:
            prompt = Prompt(at, shown)
            self.last_prompt = checksum
        self.prompts += 1
        self.has_spoken = True
        yield prompt

    def _reply(self, record: Message, text: str) -> Iterator[Event]:
        at = self.at(record.timestamp)
        self.understood = True
        if text:
            yield Reply(at, text, final=not record.toolCalls)
        elif record.toolCalls and self.may_go_on:
            yield Reply(at, "", final=False)
        self.may_go_on = bool(text) and not record.toolCalls
        for call in record.toolCalls:
            if call.status in ("success", "error", "cancelled") and call.id not in self.finished_calls:
                remember(self.finished_calls, call.id, None)
                for event in events_of(call, self.at(call.timestamp), self.cwd):
                    if isinstance(event, Prompt):
                        self.prompts += 1
                    yield event


def _text(content: str | list[Part] | None) -> str:
    if isinstance(content, str):
        return content.strip()
    return "".join(part.text for part in content or ()).strip()


def _own_words(text: str) -> str:
    """Older versions, and experimental.contextManagement, log only what was sent: with files and a hook's text."""
    if text.endswith("</hook_context>"):
        text = text.partition("<hook_context>")[0]
    return text.partition(_ATTACHED_FILES)[0].strip()


def _directory_in(context: str) -> str:
    match = _FIRST_DIRECTORY.search(context[:5000])
    return match[1] if match else ""
