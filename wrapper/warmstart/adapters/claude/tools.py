"""Pairs tool calls with their results, since only a result says whether anything happened."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import Raw, Struct
from msgspec.json import Decoder

from warmstart.adapters.claude import user_text
from warmstart.adapters.claude.records import Block, ClaudeLine, Input, ToolResult, text_of
from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import MAX_TODOS, mapping, objects, option_labels, remember, string, todo
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Answer, Command, Event, FileChange, Plan, Prompt, Todo, Todos
from warmstart.text.paths import absolute

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
FOLLOWED = frozenset([*_SHELLS, *_EDITORS, "TodoWrite", "TaskCreate", "TaskUpdate", "ExitPlanMode", "AskUserQuestion"])

_CONTENT: Decoder[str | list[Block]] = Decoder(str | list[Block])
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_NOTIFIED_EXIT_CODE = re.compile(r"exit code (-?\d{1,10})\)?$")
_PLAN_FILE = re.compile(r"[\\/]\.claude[\\/]plans[\\/]")
_NO_RESULT = ToolResult()


class Call(Struct, array_like=True, gc=False):
    tool: str
    text: str
    """The command, path, plan or task's subject."""
    task: str = ""
    status: str = ""


class Tools(Struct):
    calls: dict[str, Call] = {}
    """The calls that have no result yet, by id."""
    background: dict[str, str] = {}
    """The commands that run in the background, by the id of their call."""
    tasks: dict[str, Todo] = {}

    def start(self, at: float, block: Block) -> Event | None:
        """Notes a call. Returns an event if the call itself gives one: a task list, or a proposed plan."""
        tool = block.name
        given = block.input
        if not isinstance(given, Input):
            return None
        if tool == "TodoWrite":
            items = objects(given.todos)[:MAX_TODOS]
            return Todos(at, tuple([todo(item.get("content"), item.get("status")) for item in items]))
        text = string(given.command or given.file_path or given.notebook_path or given.plan or given.subject)
        if given.taskId:
            remember(self.calls, block.id, Call(tool, text, str(given.taskId), string(given.status)))
        else:
            remember(self.calls, block.id, Call(tool, text))
        if tool == "ExitPlanMode" and text:
            return Plan(at, text)
        return None

    def finish(self, at: float, block: Block, record: ClaudeLine) -> Iterator[Event]:
        call = self.calls.pop(block.tool_use_id, None)
        outcome = record.toolUseResult if isinstance(record.toolUseResult, ToolResult) else _NO_RESULT
        if block.is_error:
            yield from _failure(at, call, content_text(block.content), record)
        elif call is None:
            return
        elif call.tool in _SHELLS:
            if outcome.backgroundTaskId:
                remember(self.background, block.tool_use_id, call.text)
            elif call.text:
                passed = verdict(call.text, partial(content_text, block.content))
                yield Command(at, call.text, _status_without_error(outcome), passed)
        elif call.tool in _EDITORS:
            if call.text and not ("plans" in call.text and _PLAN_FILE.search(call.text)):
                yield FileChange(at, absolute(call.text, record.cwd or ""))
        elif call.tool == "ExitPlanMode":
            if plan := string(outcome.plan) or call.text:
                yield Plan(at, plan, approved=True)
        elif call.tool == "AskUserQuestion":
            yield from _answers(at, outcome)
        elif self._change_task(call, outcome):
            yield Todos(at, tuple(self.tasks.values()))

    def notified(self, at: float, text: str) -> Iterator[Event]:
        """A background command's status comes in a notification, which the log can hold three times."""
        if command := self.background.pop(user_text.inside("tool-use-id", text), None):
            code = _NOTIFIED_EXIT_CODE.search(user_text.inside("summary", text))
            yield Command(at, command, int(code[1]) if code else None)

    def _change_task(self, call: Call, outcome: ToolResult) -> bool:
        """Applies a TaskCreate or a TaskUpdate. Returns whether the task list changed."""
        if call.tool == "TaskCreate":
            number = mapping(outcome.task).get("id") or len(self.tasks) + 1
            remember(self.tasks, str(number), Todo(call.text, "pending"), MAX_TODOS)
            return True
        if outcome.success is False or not (task := self.tasks.get(call.task)):
            return False
        if call.status == "deleted":
            del self.tasks[call.task]
        else:
            self.tasks[call.task] = todo(call.text or task.text, call.status or task.status)
        return self.tasks.get(call.task) != task


def content_text(content: Raw) -> str:
    return text_of(decode_part(_CONTENT, content)) if content else ""


def _status_without_error(outcome: ToolResult) -> int | None:
    """The exit status of a command whose result is not marked as an error."""
    if outcome.interrupted:
        return None
    if outcome.returnCodeInterpretation:  # Status 1 is an answer and not an error, as from grep or diff.
        return 1
    return 0


def _failure(at: float, call: Call | None, message: str, record: ClaudeLine) -> Iterator[Event]:
    if feedback := (record.userFeedback or "").strip() or user_text.feedback_in(message):
        yield Prompt(at, feedback, "feedback")
    elif call and call.tool in _SHELLS and (code := _EXIT_CODE.match(message)):
        # A command that the user stopped did not fail.
        stopped = message.startswith("\n[Request interrupted by user", code.end())
        yield Command(at, call.text, None if stopped else int(code[1]))


def _answers(at: float, outcome: ToolResult) -> Iterator[Event]:
    labels = {string(asked.get("question")): option_labels(asked) for asked in objects(outcome.questions)}
    for question, given in mapping(outcome.answers).items():
        answer = ", ".join(map(string, given)) if isinstance(given, list) else string(given)
        declined = tuple(label for label in labels.get(question, []) if f", {label}, " not in f", {answer}, ")
        if answer:
            yield Answer(at, question, answer, declined)
        if notes := string(mapping(mapping(outcome.annotations).get(question)).get("notes")).strip():
            yield Prompt(at, notes, "feedback")
