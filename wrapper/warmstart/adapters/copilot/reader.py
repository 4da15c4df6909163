"""Reads a Copilot CLI transcript: a log of typed events. A rewind cuts the file, which is then read from its start."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import field

from warmstart.adapters.copilot import dialogs
from warmstart.adapters.copilot.limits import limit_of
from warmstart.adapters.copilot.records import Data, Record
from warmstart.adapters.copilot.tools import Tools
from warmstart.adapters.readers import Head, Reader, mapping, seconds, string
from warmstart.handoff.events import Compaction, Event, FileChange, Interrupt, Place, Prompt, Reply
from warmstart.handoff.markers import BRIEFING_OPEN

__all__ = ["VERSION", "LogReader", "Record", "is_injected", "recognise"]

VERSION = 2
LOG_FORMAT = 1
# No field says that a run is scripted, but the opening of its system prompt does (1.0.102).
_SCRIPTED = "running in non-interactive mode"
_OPENING_CHARACTERS = 300
# What it shows in the user's name when it takes up an interrupted turn. It gives no source (1.0.102).
_CONTINUATION = "Continue the work that was interrupted."
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)")
_TAG = re.compile(r"</?\w{1,40}>")
# Events of these kinds are known, and need not be read.
_FAMILIES = ("session.", "model.", "hook.", "system.", "assistant.turn_", "skill.", "permission.", "subagent.")


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    records = iter(records)
    first = next(records, {})
    start = mapping(first.get("data"))
    if first.get("type") != "session.start" or not {"sessionId", "copilotVersion"} <= start.keys():
        return None
    system = next((record for record in records if record.get("type") in ("system.message", "assistant.message")), {})
    opening = string(mapping(system.get("data")).get("content"))[:_OPENING_CHARACTERS]
    return Head(
        session=string(start["sessionId"]),
        cwd=string(mapping(start.get("context")).get("cwd")),
        started=seconds(start.get("startTime")),
        subagent=bool(start.get("detachedFromSpawningParentSessionId")),
        scripted=system.get("type") == "system.message" and _SCRIPTED in opening,
    )


def is_injected(record: dict[str, Any]) -> bool:
    if record["type"] == "user.message":
        return string(record["data"]["content"]).startswith(BRIEFING_OPEN)
    return bool(record["type"] == "system.message")


class LogReader(Reader):
    cwd: str = ""
    is_other_format: bool = False
    tools: Tools = field(default_factory=Tools)

    def read(self, records: Iterable[Record]) -> Iterator[Event]:
        for record in records:
            if record.type == "session.start":
                self.is_other_format = record.data.version != LOG_FORMAT
            if self.is_other_format:
                self.unknown = True
            elif record.agentId or record.data.parentToolCallId:
                yield from self._of_subagent(record)
            else:
                yield from self._of_session(record.type, record.data, self.at(record.timestamp))

    def _of_subagent(self, record: Record) -> Iterator[FileChange]:
        """Its words and commands are not the session's, but the files that it changed are."""
        if record.type == "tool.execution_complete":
            yield from self.tools.changed_files(record.data, self.at(record.timestamp), self.cwd)

    def _of_session(self, kind: str, data: Data, at: float) -> Iterator[Event]:
        match kind:
            case "session.start" | "session.resume":
                context = mapping(data.context)
                yield from self._place(at, context.get("cwd"), context.get("branch"), context.get("headCommit"))
            case "session.context_changed" if not data.pendingGitContext:
                yield from self._place(at, data.cwd, data.branch, data.headCommit)
            case "user.message":
                yield from self._prompt(data, at)
            case "assistant.message":
                yield from self._reply(data, at)
            case "session.task_complete" if data.success is not False and string(data.summary):
                yield Reply(at, data.summary)
            case "session.compaction_complete" if data.success is True:
                yield Compaction(at, _TAG.sub("", string(data.summaryContent)).strip())
            case "abort" if data.reason != "autopilot_credit_limit":
                yield Interrupt(at)
            case "session.error":
                if limit := limit_of(data, at):
                    yield limit
            case _:
                yield from self._of_tool(kind, data, at)

    def _of_tool(self, kind: str, data: Data, at: float) -> Iterator[Event]:
        match kind:
            case "tool.execution_start" | "tool.user_requested":
                self.understood = True
                yield from self.tools.begin(data, at)
            case "tool.execution_complete":
                yield from self.tools.end(data, at, self.cwd)
            case "system.notification":
                yield from self.tools.notified(data, at)
            case "permission.completed":
                yield from dialogs.refusal(data, at)
            case "human_response.recorded":
                yield from dialogs.response(data, at)
            case _ if not kind.startswith(_FAMILIES):
                self.unknown = True

    def _place(self, at: float, cwd: object, branch: object, head: object) -> Iterator[Place]:
        if string(cwd):
            self.cwd = string(cwd)
            yield Place(at, self.cwd, string(branch), string(head))

    def _prompt(self, data: Data, at: float) -> Iterator[Prompt]:
        """`content` is what the user saw. Templates, reminders and attached files are in other fields."""
        if not isinstance(data.content, str):
            self.unknown = True
            return
        self.understood = True
        text = data.content.strip()
        # A skill, a hook, a schedule or another agent names itself as the source.
        is_users = data.source in (None, "user") and not data.isAutopilotContinuation and text != _CONTINUATION
        if not text or not is_users or self.subagent:
            return
        if _SLASH_COMMAND.match(text):
            yield Prompt(at, text, "command")
        elif data.delivery == "steering":
            yield Prompt(at, text, "steer")
        else:
            yield Prompt(at, text)

    def _reply(self, data: Data, at: float) -> Iterator[Reply]:
        if not isinstance(data.content, str):
            self.unknown = True
            return
        self.understood = True
        # One response can be logged in several chunks, of which only the last has its tool calls.
        is_last_chunk = not isinstance(data.chunkCount, int) or data.chunkIndex == data.chunkCount - 1
        is_final = is_last_chunk and not data.toolRequests and data.phase != "commentary"
        if (text := data.content.strip()) and data.phase != "thinking":
            yield Reply(at, text, is_final)
