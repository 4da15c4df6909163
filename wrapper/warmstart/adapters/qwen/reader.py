"""Reads a Qwen Code transcript: a chain of records, whose messages have parts as in Gemini's API."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec import field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.qwen.records import Message, Payload, Record, texts_of
from warmstart.adapters.qwen.refusals import Refusals
from warmstart.adapters.qwen.tools import Tools
from warmstart.adapters.readers import MAX_REWIND, Head, Reader, mapping, remember, seconds, string
from warmstart.handoff.events import Compaction, Event, Interrupt, Place, Prompt, Remark, Reply, Rewind

__all__ = ["VERSION", "LogReader", "Record", "recognise"]

VERSION = 2
_MESSAGE = Decoder(Message)
_NO_PAYLOAD = Payload()
_REMINDER_END = "</system-reminder>"
_ATTACHMENT = re.compile(r"--- Content from (?:referenced files|MCP resource)")
_AFTER_SUMMARY = "Resume the prior task using the summary above."


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    records = iter(records)
    first = next(records, {})
    # Claude Code's records have the same ids, but neither of these fields.
    has_own_field = "parts" in mapping(first.get("message")) or "systemPayload" in first
    if not (has_own_field and "sessionId" in first and "uuid" in first):
        return None
    session = string(first["sessionId"])
    cwd = string(first.get("cwd"))
    started = seconds(first.get("timestamp"))
    if first.get("isSidechain"):  # A subagent's records carry the id of its parent session.
        return Head(f"{session}-agent-{string(first.get('agentId'))}", cwd, started, subagent=True)
    opening = set()
    has_reply = False
    for record in chain([first], records):
        if has_reply := record.get("type") == "assistant":
            break
        opening.add(string(record.get("subtype")))
    # No field marks a script. But only the TUI follows a prompt with a snapshot of the files, for rewinding (0.24.4).
    lacks_snapshot = "attribution_snapshot" in opening and "file_history_snapshot" not in opening
    is_scripted = has_reply and lacks_snapshot and "provenance" in first and "forkedFrom" not in first
    return Head(session, cwd, started, subagent="parent_session" in opening, scripted=is_scripted)


class LogReader(Reader):
    cwd: str = ""
    branch: str = ""
    prompts: int = 0
    turns: dict[str, int] = field(default_factory=dict)
    """How many prompts came before each recent turn, by the id of the record before it. A rewind names that record."""
    command: str = ""
    """The slash command whose template is the next message."""
    has_new_goal: bool = False
    is_stopped: bool = False
    tools: Tools = field(default_factory=Tools)
    refusals: Refusals = field(default_factory=Refusals)

    def read(self, records: Iterable[Record]) -> Iterator[Event]:
        for record in records:
            if record.isSidechain and not self.subagent:
                continue
            at = self.at(record.timestamp)
            if record.cwd and (record.cwd, record.gitBranch or "") != (self.cwd, self.branch):
                self.cwd = record.cwd
                self.branch = record.gitBranch or ""
                yield Place(at, self.cwd, self.branch)
            if record.type == "system":
                yield from self._system(at, record)
            elif record.type == "tool_result":
                yield from self._result(at, record)
            elif record.type in ("user", "assistant") and record.message and record.message.parts:
                self.understood = True
                self.is_stopped = False
                self.refusals = Refusals()
                yield from self._user(at, record) if record.type == "user" else self._reply(at, record.message)
            elif record.type != "assistant":  # A reply can be empty.
                self.unknown = True

    def _user(self, at: float, record: Record) -> Iterator[Event]:
        # After a UserPromptSubmit hook, this can be the whole request: in vim mode, or with -i (0.24.4).
        shown = _own_words(string((record.systemPayload or _NO_PAYLOAD).displayText))
        if record.subtype == "notification":
            yield from self.tools.notified(at, "".join(texts_of(record.message)))
        elif record.provenance not in (None, "real_user"):
            return
        elif record.subtype == "mid_turn_user_message":
            yield from self._prompt(Prompt(at, shown or _typed(record.message), "steer"))
        elif not record.subtype:
            remember(self.turns, record.parentUuid or "", self.prompts, MAX_REWIND)
            if self.command:
                yield from self._prompt(Prompt(at, self.command, "command"))
            else:
                yield from self._prompt(Prompt(at, shown or _typed(record.message)))
            self.command = ""

    def _prompt(self, prompt: Prompt) -> Iterator[Event]:
        if prompt.text and not self.subagent:
            self.prompts += 1
            yield prompt

    def _reply(self, at: float, message: Message) -> Iterator[Event]:
        calls = [part.functionCall for part in message.parts if part.functionCall]
        if text := "".join(texts_of(message)).strip():
            yield Reply(at, text, final=not calls)
        for call in calls:
            yield from self.tools.start(at, call)

    def _result(self, at: float, record: Record) -> Iterator[Event]:
        if not (result := record.toolCallResult):
            return
        yield from self.tools.finish(at, result, self.cwd)
        if result.status == "cancelled" and not self.is_stopped:  # Refusing a call also ends the turn.
            self.is_stopped = True
            yield Interrupt(at)

    def _system(self, at: float, record: Record) -> Iterator[Event]:
        payload = record.systemPayload or _NO_PAYLOAD
        if record.subtype == "ui_telemetry":
            event = payload.uiEvent
            if event and event.name == "qwen-code.api_error" and (limit := self.refusals.note(at, event)):
                yield limit
        elif record.subtype == "slash_command" and payload.phase == "invocation":
            yield from self._slash_command(at, payload)
        elif record.subtype == "goal_state":
            self.has_new_goal = payload.cause in ("create", "replace", "edit")
            if payload.cause == "clear":
                yield Remark(at, "goal_cleared")
            elif payload.cause == "complete":
                yield Remark(at, "goal_met")
        elif record.subtype == "custom_title" and (title := string(payload.customTitle).strip()):
            yield Remark(at, "title", title)
        elif record.subtype == "chat_compression":
            yield Compaction(at, _summary(payload))
        elif record.subtype == "rewind":
            kept = self.turns.get(record.parentUuid or "", self.prompts)
            if kept < self.prompts:
                yield Rewind(at, self.prompts - kept)
                self.prompts = kept

    def _slash_command(self, at: float, payload: Payload) -> Iterator[Event]:
        typed = string(payload.rawCommand).strip()
        self.command = typed if payload.sentToModel else ""
        if self.has_new_goal and typed.startswith("/goal "):
            yield from self._prompt(Prompt(at, typed, "command"))
        self.has_new_goal = False


def _typed(message: Message | None) -> str:
    """The user's words are the first part, after any reminders. Attached files and a hook's text follow them."""
    for text in texts_of(message):
        words = _own_words(text)
        if words.startswith("<qwen:"):
            break
        if words or _ATTACHMENT.search(text):
            return words
    return ""


def _own_words(text: str) -> str:
    """Without the reminders before them and the attachments after them."""
    words = _ATTACHMENT.split(text, maxsplit=1)[0].strip()
    if words.startswith("<system-reminder>"):
        return words.rpartition(_REMINDER_END)[2].strip() if _REMINDER_END in words else ""
    return words


def _summary(payload: Payload) -> str:
    """Empty where old tool output was only dropped, and the history still begins with the user's first message."""
    for content in payload.compressedHistory[:3]:
        for text in texts_of(decode_part(_MESSAGE, content)):
            summary, trailer, _ = text.rpartition(_AFTER_SUMMARY)
            if trailer:
                return re.sub(r"</?\w{1,40}>", "", summary).strip()
    return ""
