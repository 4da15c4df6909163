"""Pairs Qwen Code's tool calls with their results, since only a result says whether anything happened."""

import re
from collections.abc import Iterator

from msgspec import Struct, convert
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.qwen.records import CallArguments, Display, FunctionCall, ToolResult
from warmstart.adapters.readers import MAX_TODOS, mapping, objects, option_labels, remember, string, todo
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Answer, Command, Event, FileChange, Plan, Todos
from warmstart.text.paths import absolute

_SHELL = "run_shell_command"
_EDITORS = ("write_file", "edit", "notebook_edit")
_MOST_QUESTIONS = 10
_IN_BACKGROUND = re.compile(r"\bbg_\w{1,40}")
_TASK = re.compile(r"<task-id>(\w{1,40})</task-id>")
_EXIT_CODE = re.compile(r"\n<exit-code>(-?\d{1,10})</exit-code>")
_TEXT = Decoder(str)


class Call(Struct, array_like=True, gc=False):
    tool: str
    text: str = ""
    """The command or the path."""
    questions: list[list[str]] = []
    """Each question, followed by its choices."""


class Tools(Struct):
    calls: dict[str, Call] = {}
    """The calls that have no result yet, by id."""
    background: dict[str, str] = {}
    """The commands that run in the background, by the id of their task."""

    def start(self, at: float, call: FunctionCall) -> Iterator[Event]:
        tool = call.name
        given = call.args
        if not isinstance(given, CallArguments):
            return
        if tool == "tool_call":  # It calls a tool whose definition was loaded late.
            tool = string(given.name)
            given = convert(mapping(given.arguments), CallArguments)
        if tool == _SHELL:
            remember(self.calls, call.id, Call(tool, string(given.command)))
        elif tool in _EDITORS:
            remember(self.calls, call.id, Call(tool, string(given.file_path or given.notebook_path)))
        elif tool == "ask_user_question":
            asked = objects(given.questions)[:_MOST_QUESTIONS]
            questions = [[string(question.get("question")), *option_labels(question)] for question in asked]
            remember(self.calls, call.id, Call(tool, questions=questions))
        elif tool == "exit_plan_mode" and (plan := string(given.plan)):
            yield Plan(at, plan)

    def finish(self, at: float, result: ToolResult, cwd: str) -> Iterator[Event]:
        call = self.calls.pop(result.callId, None) or Call("")
        shown = result.resultDisplay
        if call.tool == _SHELL and call.text:
            yield from self._command(at, call.text, result)
        elif result.status != "success":
            return
        elif call.tool in _EDITORS and call.text:
            yield FileChange(at, absolute(call.text, cwd))
        elif not isinstance(shown, Display):
            return
        elif shown.type == "todo_list":
            items = objects(shown.todos)[:MAX_TODOS]
            yield Todos(at, tuple(todo(item.get("content"), item.get("status")) for item in items))
        elif shown.type == "plan_summary" and not shown.rejected and (plan := string(shown.plan)):
            yield Plan(at, plan, approved=True)
        elif shown.type == "ask_user_question_answers":
            yield from _answers(at, call, shown)

    def notified(self, at: float, text: str) -> Iterator[Event]:
        """A background command's status comes in a notification, which can tell of several."""
        for notification in text.split("<task-notification>"):
            task = _TASK.search(notification)
            if task and (command := self.background.pop(task[1], None)):
                code = _EXIT_CODE.search(notification)
                yield Command(at, command, int(code[1]) if code else None)

    def _command(self, at: float, command: str, result: ToolResult) -> Iterator[Event]:
        """A command that was refused, or never started, gives nothing."""
        shown = result.resultDisplay
        if isinstance(shown, Display) and shown.type == "shell_result":
            has_ended = shown.outcome in ("completed", "failed") and not shown.signal
            if has_ended and type(shown.exitCode) is int:
                passed = verdict(command, lambda: decode_part(_TEXT, shown.output) or "")
                yield Command(at, command, shown.exitCode, passed)
            else:
                yield Command(at, command)
        elif result.status != "success":
            return
        elif isinstance(shown, str) and (task := _IN_BACKGROUND.search(shown[:200])):
            remember(self.background, task[0], command)
        else:
            yield Command(at, command)


def _answers(at: float, call: Call, shown: Display) -> Iterator[Event]:
    choices = {question[0]: question[1:] for question in call.questions if question}
    for given in objects(shown.answers):
        question = string(given.get("question"))
        if answer := string(given.get("answer")):
            declined = tuple(label for label in choices.get(question, []) if f", {label}, " not in f", {answer}, ")
            yield Answer(at, question, answer, declined)
