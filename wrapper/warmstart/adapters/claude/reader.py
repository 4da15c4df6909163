"""Reads a Claude Code transcript."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import field

from warmstart.adapters.claude import remarks, user_text
from warmstart.adapters.claude.branches import Branches
from warmstart.adapters.claude.queued import Queue
from warmstart.adapters.claude.records import BOOKKEEPING, Block, ClaudeLine, Message, is_from_user, text_of
from warmstart.adapters.claude.tools import FOLLOWED, Tools, content_text
from warmstart.adapters.readers import Head, Reader, mapping, moment, seconds, string, text_key
from warmstart.handoff.events import Compaction, Event, FileChange, Limit, Place, Prompt, Reply, Rewind

VERSION = 3
Record = ClaudeLine

_OWN_KEYS = ("sessionId", "parentUuid", "leafUuid", "messageId")


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    found, session, cwd, started = False, "", "", 0.0
    agent = None
    for record in records:
        is_message = record.get("type") in ("user", "assistant") and "message" in record
        if not is_message and not ("type" in record and any(key in record for key in _OWN_KEYS)):
            continue
        found = True
        session = string(record.get("sessionId")) or session
        cwd = cwd or string(record.get("cwd"))
        started = started or seconds(record.get("timestamp"))
        if is_message and record.get("isSidechain"):
            # Older versions write subagents' records into the main file, where they can come first.
            agent = string(record.get("agentId"))
        elif is_message:
            return Head(session, cwd, started, scripted=string(record.get("entrypoint")).startswith("sdk"))
    if agent is not None:
        # A subagent's records carry the id of its parent session.
        return Head(f"{session}-agent-{agent}", cwd, started, subagent=True)
    return Head(session, cwd, started) if found else None


class LogReader(Reader):
    cwd: str | None = None
    branch: str | None = None
    after_caveat: bool = False
    title_key: int = 0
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
        """Keeps the events that belong to this conversation, and says first where it runs."""
        if self.subagent:
            events = [event for event in events if not isinstance(event, Prompt | Rewind)]
        elif record.isSidechain:
            return [event for event in events if isinstance(event, FileChange)]
        for event in events:
            if type(event) is Prompt:
                self.branches.prompts += 1
        if (record.cwd != self.cwd or record.gitBranch != self.branch) and record.cwd:
            self.cwd, self.branch = record.cwd, record.gitBranch
            # A detached checkout is logged as the branch "HEAD".
            place = Place(self.clock, record.cwd, "" if self.branch == "HEAD" else self.branch or "")
            events.insert(1 if events and type(events[0]) is Rewind else 0, place)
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
            return self._limit(record, text_of(content))
        events: list[Event] = []
        for block in [Block("text", content)] if isinstance(content, str) else content:
            if block.type == "text":
                self.understood = True
                if (text := block.text.strip()) and text != "(no content)":
                    # 2.1.71 and earlier can log no reason. A colon then announces the tool call that follows.
                    goes_on = message.stop_reason == "tool_use" or (not message.stop_reason and text[-1] in ":：")
                    events.append(Reply(self.at(record.timestamp), text, not goes_on))
                    self.may_go_on = not (goes_on or message.stop_reason or record.isSidechain)
            elif block.type == "tool_use":
                events += self._tool_call(record, block)
        return events

    def _limit(self, record: ClaudeLine, text: str) -> list[Event]:
        is_refused = record.error in ("rate_limit", "billing_error") or record.apiErrorStatus == 429
        if record.apiErrorIsTransient or not (is_refused or user_text.tells_of_limit(text)):
            return []
        return [Limit(self.at(record.timestamp), moment(mapping(record.quotaLimits).get("resetsAt")))]

    def _tool_call(self, record: ClaudeLine, block: Block) -> list[Event]:
        events: list[Event] = [Reply(self.at(record.timestamp), "", final=False)] if self.may_go_on else []
        self.may_go_on = False
        if block.name in FOLLOWED and (event := self.tools.start(self.at(record.timestamp), block)):
            events.append(event)
        return events

    def _remark(self, record: ClaudeLine) -> list[Event]:
        """Titles and links are logged again and again."""
        if not (remark := remarks.remark_in(self.at(record.timestamp), record)):
            return []
        if remark.kind == "title":
            is_known = self.title_key == text_key(remark.text) or (self.is_named and not record.customTitle)
            if is_known or not self.branches.prompts:
                return []
            self.title_key, self.is_named = text_key(remark.text), bool(record.customTitle)
        return [remark]

    def _user(self, record: ClaudeLine) -> list[Event]:
        message = record.message
        if type(message) is not Message or (content := message.content) is None:
            self.unknown = True
            return []
        if isinstance(content, str):
            return self._message(record, content)
        events: list[Event] = []
        has_text = has_result = False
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
        return self._message(record, text_of(content)) if has_text and not has_result else events

    def _message(self, record: ClaudeLine, text: str) -> list[Event]:
        self.understood, self.may_go_on = True, False
        if record.isSidechain or self.branches.repeats(record, text):
            return []
        at = self.at(record.timestamp)
        is_summary = record.isCompactSummary or text.startswith(user_text.SUMMARY_START)
        if is_summary:
            self.branches.compact()
        taken_back = self.branches.follow(record, text)
        events: list[Event] = [Rewind(at, taken_back)] if taken_back else []
        local, self.after_caveat = self.after_caveat, text.startswith(("<local-command-caveat>", "Caveat: The"))
        if is_summary:
            events.append(Compaction(at, user_text.summary_in(text)))
        elif text.startswith("<task-notification>"):
            events += self.tools.notified(at, text)
        elif is_from_user(record) and not self.queue.is_copy(text):
            events += user_text.user_events(at, text, local=local)
        return events

    def _other(self, record: ClaudeLine) -> list[Event]:
        if record.type == "queue-operation":
            text = content_text(record.content)
            absorbed = self.queue.apply(record.operation, text)
            return self._steer(record, text if text.startswith("<task-notification>") else absorbed)
        if record.type != "attachment":
            self.unknown = True
            return []
        if record.parentUuid:
            self.branches.linked = True
        if (attachment := record.attachment) is None or attachment.type != "queued_command":
            return self._remark(record) if attachment and attachment.type == "goal_status" else []
        text = content_text(attachment.prompt)
        is_prompt = is_from_user(attachment) and attachment.commandMode in (None, "prompt")
        if self.queue.is_copy(text) or not (is_prompt or text.startswith("<task-notification>")):
            return []
        self.queue.deliver(text)
        return self._steer(record, text)

    def _steer(self, record: ClaudeLine, text: str) -> list[Event]:
        if not text:
            return []
        at = self.at(record.timestamp)
        if text.startswith("<task-notification>"):
            return list(self.tools.notified(at, text))
        return _sent_as("steer", user_text.user_events(at, text))


def _sent_as(via: Any, events: list[Event]) -> list[Event]:
    return [Prompt(event.at, event.text, via) if isinstance(event, Prompt) else event for event in events]
