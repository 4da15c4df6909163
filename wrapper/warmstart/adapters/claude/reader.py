"""Reads a Claude Code transcript."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import field

from warmstart.adapters.claude import remarks, user_text
from warmstart.adapters.claude.branches import Branches
from warmstart.adapters.claude.limits import limit_of
from warmstart.adapters.claude.queued import Queue
from warmstart.adapters.claude.records import BOOKKEEPING, Block, ClaudeLine, Message, is_from_user, text_of
from warmstart.adapters.claude.tools import FOLLOWED, Tools, content_text
from warmstart.adapters.readers import Head, Reader, mapping, seconds, string, text_key
from warmstart.handoff.events import Compaction, Event, FileChange, Place, Prompt, Reply, Rewind

VERSION = 6
Record = ClaudeLine

_APPS = ("claude-desktop", "claude-vscode")
_OWN_KEYS = ("sessionId", "parentUuid", "leafUuid", "messageId")


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    is_claude_log = False
    session = ""
    cwd = ""
    started = 0.0
    agent = None
    for record in records:
        if "systemPayload" in record or "parts" in mapping(record.get("message")):
            return None  # Qwen Code's records have the same ids and types.
        is_message = record.get("type") in ("user", "assistant") and "message" in record
        if not is_message and not ("type" in record and any(key in record for key in _OWN_KEYS)):
            continue
        is_claude_log = True
        session = string(record.get("sessionId")) or session
        cwd = cwd or string(record.get("cwd"))
        started = started or seconds(record.get("timestamp"))
        if is_message and record.get("isSidechain"):
            # Older versions write subagents' records into the main file, where they can come first.
            agent = string(record.get("agentId"))
        elif is_message:
            entry = string(record.get("entrypoint"))
            return Head(session, cwd, started, scripted=entry.startswith("sdk"), in_app=entry.startswith(_APPS))
    if agent is not None:
        # A subagent's records carry the id of its parent session.
        return Head(f"{session}-agent-{agent}", cwd, started, subagent=True)
    return Head(session, cwd, started) if is_claude_log else None


class LogReader(Reader):
    cwd: str | None = None
    branch: str | None = None
    after_caveat: bool = False
    """The last message was the notice that Claude Code writes before a command of its own, such as /model."""
    title_key: int = 0
    """The checksum of the last title."""
    is_named: bool = False
    """The user gave the title, so a generated one no longer counts."""
    may_go_on: bool = False
    """The last reply was logged without saying whether it ended the turn."""
    tools: Tools = field(default_factory=Tools)
    queue: Queue = field(default_factory=Queue)
    branches: Branches = field(default_factory=Branches)

    def read(self, records: Iterable[ClaudeLine]) -> Iterator[Event]:
        for record in records:
            kind = record.type
            if kind == "assistant":
                events = self._assistant(record)
            elif kind == "user":
                events = self._user(record)
            elif kind in BOOKKEEPING:
                continue
            elif kind in remarks.RECORDS:
                events = self._remark(record)
            else:
                events = self._other(record)
            if events:
                yield from self._admitted(record, events)

    def _admitted(self, record: ClaudeLine, events: list[Event]) -> list[Event]:
        """Drops the events that are not this conversation's, and adds a Place if the directory or branch changed."""
        if self.subagent:
            events = [event for event in events if not isinstance(event, Prompt | Rewind)]
        elif record.isSidechain:
            return [event for event in events if isinstance(event, FileChange)]
        for event in events:
            if type(event) is Prompt:
                self.branches.prompts += 1
        if (record.cwd != self.cwd or record.gitBranch != self.branch) and record.cwd:
            self.cwd = record.cwd
            self.branch = record.gitBranch
            # A detached checkout is logged as the branch "HEAD".
            place = Place(self.clock, record.cwd, "" if self.branch == "HEAD" else self.branch or "")
            # It goes after a Rewind, which would otherwise take it back.
            starts_with_rewind = bool(events) and type(events[0]) is Rewind
            events.insert(1 if starts_with_rewind else 0, place)
        return events

    def _assistant(self, record: ClaudeLine) -> list[Event]:
        message = record.message
        if type(message) is not Message or (content := message.content) is None:
            self.unknown = True
            return []
        if record.parentUuid:
            self.branches.linked = True
        if self.queue.absorbed:
            self.queue.absorbed = []
        if record.isApiErrorMessage or message.model == "<synthetic>":
            limit = limit_of(self.at(record.timestamp), record, text_of(content))
            return [limit] if limit else []
        if isinstance(content, str):
            content = [Block("text", content)]
        events: list[Event] = []
        for block in content:
            if block.type == "text":
                self.understood = True
                if (text := block.text.strip()) and text != "(no content)":
                    # 2.1.71 and earlier may log no `stop_reason`. A final colon then shows that a tool call follows.
                    goes_on = message.stop_reason == "tool_use" or (not message.stop_reason and text[-1] in ":：")
                    events.append(Reply(self.at(record.timestamp), text, not goes_on))
                    self.may_go_on = not (goes_on or message.stop_reason or record.isSidechain)
            elif block.type == "tool_use":
                events += self._tool_call(record, block)
        return events

    def _tool_call(self, record: ClaudeLine, block: Block) -> list[Event]:
        events: list[Event] = []
        if self.may_go_on:  # This call shows that the last reply did not end the turn.
            events.append(Reply(self.at(record.timestamp), "", final=False))
            self.may_go_on = False
        if block.name in FOLLOWED and (event := self.tools.start(self.at(record.timestamp), block)):
            events.append(event)
        return events

    def _remark(self, record: ClaudeLine) -> list[Event]:
        if not (remark := remarks.remark_in(self.at(record.timestamp), record)):
            return []
        if remark.kind == "title":
            is_repeated = self.title_key == text_key(remark.text)  # Claude Code logs the same title many times.
            is_overruled = self.is_named and not record.customTitle
            if is_repeated or is_overruled or not self.branches.prompts:
                return []
            self.title_key = text_key(remark.text)
            self.is_named = bool(record.customTitle)
        return [remark]

    def _user(self, record: ClaudeLine) -> list[Event]:
        message = record.message
        if type(message) is not Message or (content := message.content) is None:
            self.unknown = True
            return []
        if isinstance(content, str):
            return self._message(record, content)
        events: list[Event] = []
        has_text = False
        has_result = False
        for block in content:
            if block.type == "tool_result":
                has_result = True
                if block.is_error or block.tool_use_id in self.tools.calls:
                    events += self.tools.finish(self.at(record.timestamp), block, record)
            elif block.type == "text":
                has_text = True
            elif block.type not in ("image", "document"):
                self.unknown = True
        if has_result and has_text and is_from_user(record):
            # What the user adds when approving a tool call.
            return events + _sent_as("feedback", user_text.user_events(self.at(record.timestamp), text_of(content)))
        if has_text and not has_result:
            return self._message(record, text_of(content))
        return events

    def _message(self, record: ClaudeLine, text: str) -> list[Event]:
        self.understood = True
        self.may_go_on = False
        if record.isSidechain or self.branches.repeats(record, text):
            return []
        at = self.at(record.timestamp)
        is_summary = record.isCompactSummary or text.startswith(user_text.SUMMARY_START)
        if is_summary:
            self.branches.compact()
        events: list[Event] = []
        if taken_back := self.branches.follow(record, text):
            events.append(Rewind(at, taken_back))
        follows_caveat = self.after_caveat
        self.after_caveat = text.startswith(("<local-command-caveat>", "Caveat: The"))
        if is_summary:
            events.append(Compaction(at, user_text.summary_in(text)))
        elif text.startswith("<task-notification>"):
            events += self.tools.notified(at, text)
        elif is_from_user(record) and not self.queue.is_copy(text):
            events += user_text.user_events(at, text, local=follows_caveat)
        return events

    def _other(self, record: ClaudeLine) -> list[Event]:
        if record.type == "queue-operation":
            text = content_text(record.content)
            absorbed = self.queue.apply(record.operation, text)
            if text.startswith("<task-notification>"):
                return self._steer(record, text)
            # With any other reason it was cancelled, dropped by a hook, or sent to another agent.
            return self._steer(record, absorbed) if record.reason in (None, "absorbed_mid_turn") else []
        if record.type != "attachment":
            self.unknown = True
            return []
        if record.parentUuid:
            self.branches.linked = True
        attachment = record.attachment
        if attachment and attachment.type == "goal_status":
            return self._remark(record)
        if attachment is None or attachment.type != "queued_command":
            return []
        text = content_text(attachment.prompt)
        is_prompt = is_from_user(attachment) and attachment.commandMode in (None, "prompt")
        if self.queue.is_copy(text):
            return []
        self.queue.deliver(text)
        return self._steer(record, text) if is_prompt or text.startswith("<task-notification>") else []

    def _steer(self, record: ClaudeLine, text: str) -> list[Event]:
        """The events of a message or a notification that arrived in the middle of a turn."""
        if not text:
            return []
        at = self.at(record.timestamp)
        if text.startswith("<task-notification>"):
            return list(self.tools.notified(at, text))
        return _sent_as("steer", user_text.user_events(at, text))


def _sent_as(via: Any, events: list[Event]) -> list[Event]:
    """The same events, with `via` set on each Prompt."""
    return [Prompt(event.at, event.text, via) if isinstance(event, Prompt) else event for event in events]
