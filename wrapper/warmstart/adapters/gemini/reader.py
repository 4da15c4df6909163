"""Reads a Gemini CLI transcript: a log of changes, in which a message is written again whenever it grows."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct, field

from warmstart.adapters.gemini.tools import ToolCall, events_of
from warmstart.adapters.readers import MAX_REWIND, Head, Reader, objects, remember, seconds, string
from warmstart.handoff.events import Command, Compaction, Event, Interrupt, Limit, Place, Prompt, Reply, Rewind

VERSION = 1
_CONTEXT = "<session_context>"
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
_LIMIT = re.compile(r"(?i)exhausted your (?:daily )?(?:quota|capacity)|usage limit|PerDay")


class Part(Struct, gc=False):
    text: str = ""


class Patch(Struct, gc=False):
    removeIds: list[str] = []


class Record(Struct, gc=False):
    id: str = ""
    type: str = ""
    timestamp: Any = None
    content: str | list[Part] | None = None
    displayContent: str | list[Part] | None = None
    toolCalls: list[ToolCall] = []
    sessionId: Any = None
    settings: Any = field(name="$set", default=None)
    patch: Patch | None = field(name="$patch", default=None)
    rewind_to: str | None = field(name="$rewindTo", default=None)


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    records = iter(records)
    first = next(records, {})
    if not ("sessionId" in first and "projectHash" in first):
        return None
    context = next((record for record in records if "content" in record), {})
    directories = first.get("directories")
    cwd = _directory_in("".join(string(part.get("text")) for part in objects(context.get("content"))))
    if not cwd and isinstance(directories, list) and directories:
        cwd = string(directories[0])
    return Head(string(first["sessionId"]), cwd, seconds(first.get("startTime")), first.get("kind") == "subagent")


class LogReader(Reader):
    cwd: str = ""
    prompts: int = 0
    last_prompt: int = 0
    """The checksum of the last prompt."""
    seen: dict[str, int] = field(default_factory=dict)
    """For each recent message, how many prompts came before it."""
    finished_calls: dict[str, None] = field(default_factory=dict)
    may_go_on: bool = False
    """The last reply was logged before any tool call that it may have."""
    is_copying: bool = False
    """After a compression, recent messages are written again under new ids."""
    rewind_to: str = ""
    """The message that a rewind returns to. The next record shows whether the user or an API error rewound."""

    def read(self, records: Iterable[Record]) -> Iterator[Event]:
        for record in records:
            if self.rewind_to and not record.settings:
                yield from self._rewind(record)
            if record.id and record.type:
                yield from self._message(record)
            elif record.rewind_to:
                self.rewind_to = record.rewind_to
            elif record.patch:
                if record.patch.removeIds:  # A patch that removes messages ends a compression.
                    self.is_copying = False
            elif not (record.settings or record.sessionId):
                self.unknown = True

    def _rewind(self, following: Record) -> Iterator[Event]:
        prompts_kept = self.seen.get(self.rewind_to, self.prompts)
        self.rewind_to = ""
        if following.type != "error" and prompts_kept < self.prompts:
            yield Rewind(self.clock, self.prompts - prompts_kept)
            self.prompts = prompts_kept
            self.last_prompt = 0

    def _message(self, record: Record) -> Iterator[Event]:
        is_new = record.id not in self.seen
        text = _text(record.displayContent or record.content)
        if is_new:
            remember(self.seen, record.id, self.prompts, MAX_REWIND)
        if record.type == "gemini" and isinstance(record.content, str):  # A compression's copy has a list instead.
            self.is_copying = False
            yield from self._reply(record, text if is_new else "")
        elif record.type == "user" and is_new and not self.is_copying:
            yield from self._user(record, text)
        elif record.type == "error" and is_new and _LIMIT.search(text):
            yield Limit(self.at(record.timestamp))
        elif record.type == "info" and is_new and text == "Request cancelled.":
            yield Interrupt(self.at(record.timestamp))
        elif record.type not in ("user", "gemini", "error", "info", "warning"):
            self.unknown = True

    def _user(self, record: Record, text: str) -> Iterator[Event]:
        at = self.at(record.timestamp)
        self.understood = True
        if text.startswith(_CONTEXT):
            if (cwd := _directory_in(text)) and cwd != self.cwd:
                self.cwd = cwd
                yield Place(at, cwd)
        elif _SNAPSHOT in text and text.startswith((_SNAPSHOT, "<scratchpad>")):
            self.is_copying = True
            yield Compaction(at, re.sub(r"</?\w{1,40}>", "", text.partition(_SNAPSHOT)[2]).strip())
        elif typed := _TYPED_COMMAND.match(text):
            yield Command(at, typed[1])
        elif text and not self.subagent and not text.startswith(_WRITTEN_BY_THE_CLI):
            yield from self._prompt(at, text, _text(record.content))

    def _prompt(self, at: float, shown: str, sent: str) -> Iterator[Event]:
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
        yield prompt

    def _reply(self, record: Record, text: str) -> Iterator[Event]:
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
                yield from events_of(call, self.at(call.timestamp), self.cwd)


def _text(content: str | list[Part] | None) -> str:
    if isinstance(content, str):
        return content.strip()
    return "".join(part.text for part in content or ()).strip()


def _directory_in(context: str) -> str:
    match = _FIRST_DIRECTORY.search(context[:5000])
    return match[1] if match else ""
