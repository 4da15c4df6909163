"""Reads a pi transcript: a header, and then entries that form a tree."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import field

from warmstart.adapters.pi import templates, tools, user_text
from warmstart.adapters.pi.branches import Branches
from warmstart.adapters.pi.limits import limit_after
from warmstart.adapters.pi.records import Block, Entry, Message, text_of
from warmstart.adapters.readers import Head, Reader, mapping, objects, remember, seconds, string
from warmstart.handoff.events import Compaction, Event, Interrupt, Place, Prompt, Remark, Reply
from warmstart.handoff.markers import BRIEFING_OPEN

VERSION = 2
Record = Entry

# Our extension adds this entry before a message that is not as the user typed it.
_TYPED = "warmstart-typed"
_SILENT_ENTRIES = "model_change thinking_level_change usage context_edit branch_summary custom_message label".split()
_SILENT_ROLES = ("system", "custom", "hookMessage", "branchSummary", "compactionSummary")
_FILE_LISTS = re.compile(r"\n<(?:read|modified)-files>\n")


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    first = next(iter(records), {})
    if first.get("type") != "session" or not ("id" in first and "cwd" in first):
        return None
    return Head(string(first["id"]), string(first["cwd"]), seconds(first.get("timestamp")))


def is_injected(record: Any) -> bool:
    message = record["message"]
    if message["role"] == "user":
        text = "".join(string(block.get("text")) for block in objects(message["content"]))
        return user_text.without_files(text).startswith(BRIEFING_OPEN)
    return bool(message["role"] == "system")


class LogReader(Reader):
    cwd: str = ""
    is_placed: bool = False
    is_mid_turn: bool = False
    failures: int = 0
    """How many requests have failed in a row."""
    is_limited: bool = False
    """One of those failures was a usage limit."""
    typed: dict[str, str] = field(default_factory=dict)
    """What the user typed for the next message, by that message's time. Empty text if an extension sent it."""
    calls: dict[str, tools.Call] = field(default_factory=dict)
    branches: Branches = field(default_factory=Branches)

    def read(self, records: Iterable[Entry]) -> Iterator[Event]:
        for entry in records:
            # A fork's header is newer than the entries that it copies. Those keep their times, and so count once.
            if entry.type == "session":
                self.cwd = string(entry.cwd)
                continue
            at = self.at(entry.timestamp)
            if not self.is_placed:
                self.is_placed = True
                yield Place(at, self.cwd)
            # Entries of the first format have no ids, and never branch.
            own_id = string(entry.id)
            parent = string(entry.parent_id)
            if own_id and parent != self.branches.leaf:
                self.is_mid_turn = False
                yield from self.branches.move(at, parent)
            for event in self._events(entry, at):
                if isinstance(event, Prompt):
                    self.branches.begin_turn(event, parent)
                yield event
            self.branches.add(own_id)

    def _events(self, entry: Entry, at: float) -> Iterator[Event]:
        if entry.type == "message":
            yield from self._message(entry.message, at)
        elif entry.type == "compaction":
            yield Compaction(at, _FILE_LISTS.split(string(entry.summary))[0].strip())
        elif entry.type == "session_info":
            if title := string(entry.name).strip():
                yield Remark(at, "title", title)
        elif entry.type == "custom":
            if entry.custom_type == _TYPED:
                note = mapping(entry.data)
                self.typed = {_time_key(note.get("timestamp")): string(note.get("text"))}
        elif entry.type not in _SILENT_ENTRIES:
            self.unknown = True

    def _message(self, message: Message, at: float) -> Iterator[Event]:
        if message.role == "toolResult":
            if call := self.calls.pop(string(message.tool_call_id), None):
                yield from tools.finished(call, message, at, self.cwd)
            yield from tools.nested(message, at, self.cwd)
        elif message.role == "bashExecution":
            self.understood = True
            yield from tools.typed_command(message, at)
        elif message.role in ("user", "assistant") and (blocks := message.blocks()) is not None:
            self.understood = True
            if message.role == "user":
                yield from self._user(message, text_of(blocks), at)
            else:
                yield from self._assistant(message, blocks, at)
        elif message.role not in _SILENT_ROLES:
            self.unknown = True

    def _user(self, message: Message, sent: str, at: float) -> Iterator[Event]:
        sent = user_text.without_image_hints(sent)
        self.failures = 0
        self.is_limited = False
        typed = self.typed.get(_time_key(message.timestamp))
        self.typed = {}
        if typed is None:
            typed = templates.command_behind(sent, self.cwd) or None
        if typed and typed.startswith("/"):
            yield Prompt(at, typed.strip(), "command")
        elif prompt := user_text.prompt_in(at, sent if typed is None else typed.strip(), self.is_mid_turn):
            yield prompt

    def _assistant(self, message: Message, blocks: list[Block], at: float) -> Iterator[Event]:
        self.is_mid_turn = False
        if message.stop_reason == "error":  # pi drops whatever it had received of such a reply.
            yield from self._failure(string(message.error_message), at)
            return
        self.failures = 0
        self.is_limited = False
        calls = [block for block in blocks if block.type == "toolCall"]
        is_cut_off = message.stop_reason in ("aborted", "length")
        if text := text_of(blocks):
            yield Reply(at, text, final=not (calls or is_cut_off))
        if message.stop_reason == "aborted":
            yield Interrupt(at)
            return
        self.is_mid_turn = bool(calls)
        for block in calls:
            if call := tools.call_of(block.name, block.arguments):
                remember(self.calls, string(block.id), call)

    def _failure(self, error: str, at: float) -> Iterator[Event]:
        self.failures += 1
        if not self.is_limited and (limit := limit_after(at, error, self.failures)):
            self.is_limited = True
            yield limit


def _time_key(milliseconds: object) -> str:
    return str(milliseconds) if isinstance(milliseconds, int) else ""
