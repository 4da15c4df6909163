"""Reads a Codex rollout, in the legacy format, the paginated one, or both."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import field

from warmstart.adapters.codex import base_files, markup
from warmstart.adapters.codex.limits import limit_of
from warmstart.adapters.codex.messages import EVENT, INPUT, ITEM, Messages
from warmstart.adapters.codex.records import BOOKKEEPING, CodexLine, Payload, texts
from warmstart.adapters.codex.tools import Tools
from warmstart.adapters.readers import Base, Head, Reader, mapping, moment, objects, seconds, string, text_key
from warmstart.handoff.events import Command, Compaction, Event, Finding, Interrupt, Limit, Place, Prompt, Remark, Todos

VERSION = 5
Record = CodexLine

_TYPED_COMMAND = re.compile(
    r"<user_shell_command>\n<command>\n(.*?)\n</command>\n<result>\nExit code: (-?\d{1,10})", re.S
)
# In `rate_limits`: a window of which 100% or more is used, and when it resets.
_FULL_WINDOW = re.compile(rb'"used_percent": ?1\d\d[^{}]{0,80}"resets_at": ?(\d{10})')


def recognise(records: Iterable[dict[str, Any]]) -> Head | None:
    for record in records:
        meta = mapping(record.get("payload"))
        if record.get("type") == "session_meta":
            subagent = meta.get("thread_source") == "subagent" or "subagent" in mapping(meta.get("source"))
            started = seconds(meta.get("timestamp")) or seconds(record.get("timestamp"))
            scripted = meta.get("source") == "exec"
            # Not by its source, which is "vscode" for a terminal's session too, if the daemon ran that.
            in_app = not scripted and meta.get("originator") in ("Codex Desktop", "codex_vscode")
            return Head(string(meta.get("id")), string(meta.get("cwd")), started, subagent, scripted, in_app)
        if meta and record.get("type") in ("response_item", "event_msg", "turn_context"):
            return Head(started=seconds(record.get("timestamp")))
    return None


class LogReader(Reader):
    cwd: str = ""
    branch: str = ""
    head: str = ""
    first_ordinal: int = 0
    """Records before this one are skipped: a subagent's file starts with a copy of its parent's history."""
    reviewing: bool = False
    limited: bool = False
    """This turn has given its Limit. Codex can log the same limit twice."""
    resets_at: int | None = None
    goal_key: int = 0
    """The checksum of the current goal."""
    typed_command_ended: bool = False
    """An event gave the command that the user typed with "!", so the message that repeats it is skipped."""
    messages: Messages = field(default_factory=Messages)
    tools: Tools = field(default_factory=Tools)

    @staticmethod
    def bases(path: str) -> list[Base]:
        return base_files.bases(path)

    def read(self, records: Iterable[CodexLine]) -> Iterator[Event]:
        for record in records:
            if (payload := record.payload) is None:
                self.unknown = True
                continue
            payload = payload.item or payload
            kind = payload.type or record.type
            if kind not in _HANDLERS:
                if kind not in BOOKKEEPING:
                    self.unknown = True
            elif self.first_ordinal and (record.ordinal or 0) < self.first_ordinal:
                continue
            elif events := _HANDLERS[kind](self, record, payload):
                yield from events

    def _session(self, record: CodexLine, meta: Payload) -> list[Event]:
        self.first_ordinal = meta.subagent_history_start_ordinal or self.first_ordinal
        git = mapping(meta.git)
        return self._move(record, meta.cwd, string(git.get("branch")), string(git.get("commit_hash")))

    def _context(self, record: CodexLine, context: Payload) -> list[Event]:
        if context.cwd in (None, self.cwd):
            return []
        return self._move(record, context.cwd, "", "")

    def _move(self, record: CodexLine, cwd: str | None, branch: str, head: str) -> list[Event]:
        cwd = cwd or self.cwd
        if (cwd, branch, head) == (self.cwd, self.branch, self.head):
            return []
        self.cwd = cwd
        self.branch = branch
        self.head = head
        return [Place(self.at(record.timestamp), cwd, branch, head)]

    def _input(self, record: CodexLine, message: Payload) -> list[Event]:
        """A message as the model was given it. Most repeat an event, as `messages.py` explains."""
        if message.role == "assistant" and not self.messages.has_events:
            return self._reply(record, message, "".join(texts(message.content)), INPUT)
        if message.role != "user":
            return []
        parts = texts(message.content)
        if parts and (typed := _TYPED_COMMAND.match(parts[0])):
            self.understood = True
            if self.typed_command_ended:
                self.typed_command_ended = False
                return []
            return [Command(self.at(record.timestamp), typed[1], int(typed[2]))]
        if parts and markup.clears_goal(parts[0]):
            self.goal_key = 0
            return [Remark(self.at(record.timestamp), "goal_cleared")]
        if self.messages.has_events and self.messages.in_turn:
            return []
        labels = message.internal_chat_message_metadata_passthrough
        if labels and labels.content_item_kinds:
            parts = [part for part, kind in zip(parts, labels.content_item_kinds, strict=False) if kind == "user.text"]
        text = "".join([part for part in parts if not markup.is_inserted(part, any_tag=True)])
        return self._prompt(record, text, INPUT) if text else []

    def _user_message(self, record: CodexLine, message: Payload) -> list[Event]:
        text, source = _text_and_source(message)
        if markup.is_inserted(text, any_tag=False) or message.kind not in (None, "plain"):
            return []
        return self._prompt(record, text, source)

    def _prompt(self, record: CodexLine, text: str, source: int) -> list[Event]:
        self.understood = True
        self.limited = False
        # Neither is the user's: Codex writes a review's prompt, and the parent agent writes a subagent's.
        if self.subagent or self.reviewing:
            return []
        return self.messages.user(self.at(record.timestamp), text, source)

    def _agent_message(self, record: CodexLine, message: Payload) -> list[Event]:
        if record.type != "event_msg":  # As a `response_item`, it is a message from another agent.
            return []
        text, source = _text_and_source(message)
        return self._reply(record, message, text, source)

    def _reply(self, record: CodexLine, message: Payload, text: str, source: int) -> list[Event]:
        if text:
            self.understood = True
        if self.reviewing:
            return []
        final = message.phase != "commentary" and message.delivery != "async"
        return self.messages.agent(self.at(record.timestamp), text, source, final=final)

    def _plan(self, record: CodexLine, plan: Payload) -> list[Event]:
        return self.messages.propose(self.at(record.timestamp), string(plan.text).strip())

    def _goal(self, record: CodexLine, update: Payload) -> list[Event]:
        objective = string(mapping(update.goal).get("objective")).strip()
        if not objective or self.subagent or self.goal_key == (key := text_key(objective)):
            return []
        self.goal_key = key
        self.understood = True
        return [Prompt(self.at(record.timestamp), f"/goal {objective}", "command")]

    def _title(self, record: CodexLine, update: Payload) -> list[Event]:
        return [Remark(self.at(record.timestamp), "title", string(update.thread_name))]

    def _delegation(self, record: CodexLine, result: Payload) -> list[Event]:
        """The request with which another agent started this thread. Such a thread has no message from the user."""
        if not (request := markup.delegated_request("".join(texts(result.output)))):
            return []
        self.understood = True
        self.messages.count(prompted=True)
        return [Prompt(self.at(record.timestamp), request, "delegation")]

    def _call(self, record: CodexLine, call: Payload) -> list[Event]:
        self.messages.in_turn = True
        todos = self.tools.start(call, has_items=record.ordinal is not None)
        return [] if todos is None else [Todos(self.at(record.timestamp), todos)]

    def _output(self, record: CodexLine, result: Payload) -> list[Event]:
        if result.call_id in self.tools.calls or result.call_id in self.tools.questions:
            return self.tools.finish(self.at(record.timestamp), result, self.cwd)
        return []

    def _command_end(self, record: CodexLine, end: Payload) -> list[Event]:
        if end.source == "user_shell":
            self.typed_command_ended = True
        return self.tools.command_ended(self.at(record.timestamp), end)

    def _patch_end(self, record: CodexLine, end: Payload) -> list[Event]:
        return self.tools.patch_ended(self.at(record.timestamp), end, self.cwd)

    def _turn_start(self, record: CodexLine, _: Payload) -> list[Event]:
        # `end_turn` would forget the last message, but an older log has the prompt before this event and a copy after.
        self.messages.in_turn = False
        self.limited = False
        return []

    def _turn_end(self, record: CodexLine, end: Payload) -> list[Event]:
        self.messages.end_turn()
        self.reviewing = False
        error = mapping(end.error) or {"message": end.message, "codex_error_info": end.codex_error_info}
        if any(error.values()) and not self.limited:
            limit = limit_of(self.at(record.timestamp), error.get("codex_error_info"), string(error.get("message")))
            if limit:
                self.limited = True
                return [Limit(limit.at, self.resets_at or limit.resets_at)]
        if end.reason == "interrupted":
            return [Interrupt(self.at(record.timestamp))]
        return []

    def _usage(self, record: CodexLine, usage: Payload) -> list[Event]:
        """Notes when the used-up rate limits reset, for the Limit event that may follow."""
        if usage.rate_limits:
            self.resets_at = moment(max(map(int, _FULL_WINDOW.findall(usage.rate_limits)), default=0))
        return []

    def _compacted(self, record: CodexLine, compaction: Payload) -> list[Event]:
        return [Compaction(self.at(record.timestamp), markup.summary_in(string(compaction.message)))]

    def _rolled_back(self, record: CodexLine, rollback: Payload) -> list[Event]:
        return self.messages.roll_back(self.at(record.timestamp), rollback.num_turns)

    def _review_start(self, record: CodexLine, review: Payload) -> list[Event]:
        self.reviewing = True
        self.understood = True
        self.messages.has_events = True
        self.messages.count(prompted=True)
        return [Prompt(self.at(record.timestamp), f"/review {string(review.user_facing_hint)}".strip(), "command")]

    def _review_end(self, record: CodexLine, review: Payload) -> list[Event]:
        self.reviewing = False
        findings = map(_finding, objects(mapping(review.review_output).get("findings")))
        return [Finding(self.at(record.timestamp), text) for text in findings if text]


# By the type of a payload or of its item. The names in CamelCase are the items of the paginated format.
_HANDLERS: dict[str, Callable[[LogReader, CodexLine, Payload], list[Event]]] = {
    "session_meta": LogReader._session,
    "turn_context": LogReader._context,
    "message": LogReader._input,
    "user_message": LogReader._user_message,
    "UserMessage": LogReader._user_message,
    "agent_message": LogReader._agent_message,
    "AgentMessage": LogReader._agent_message,
    "Plan": LogReader._plan,
    "thread_goal_updated": LogReader._goal,
    "thread_name_updated": LogReader._title,
    "FunctionCallOutput": LogReader._delegation,
    "function_call": LogReader._call,
    "custom_tool_call": LogReader._call,
    "function_call_output": LogReader._output,
    "custom_tool_call_output": LogReader._output,
    "exec_command_end": LogReader._command_end,
    "CommandExecution": LogReader._command_end,
    "patch_apply_end": LogReader._patch_end,
    "FileChange": LogReader._patch_end,
    "task_started": LogReader._turn_start,
    "turn_started": LogReader._turn_start,
    "task_complete": LogReader._turn_end,
    "turn_complete": LogReader._turn_end,
    "turn_aborted": LogReader._turn_end,
    "error": LogReader._turn_end,
    "token_count": LogReader._usage,
    "compacted": LogReader._compacted,
    "thread_rolled_back": LogReader._rolled_back,
    "entered_review_mode": LogReader._review_start,
    "EnteredReviewMode": LogReader._review_start,
    "exited_review_mode": LogReader._review_end,
    "ExitedReviewMode": LogReader._review_end,
}


def _text_and_source(message: Payload) -> tuple[str, int]:
    if message.content:
        return "".join(texts(message.content)), ITEM
    return string(message.message), EVENT


def _finding(finding: dict[str, Any]) -> str:
    location = mapping(finding.get("code_location"))
    path = string(location.get("absolute_file_path"))
    line = mapping(location.get("line_range")).get("start")
    place = f"{path}:{line}" if path and line else path
    return markup.finding(string(finding.get("title")), place, string(finding.get("body")))
