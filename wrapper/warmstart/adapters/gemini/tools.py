"""What a finished tool call of Gemini CLI's did."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.loose_json import object_in
from warmstart.adapters.readers import MAX_TODOS, mapping, objects, option_labels, string, todo
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Answer, Command, Event, FileChange, Prompt, Remark, Todos
from warmstart.text.paths import absolute

# A command that failed has the status "success" too. Only these lines after its output show the failure.
_ENDING = re.compile(
    r"(?:\nExit Code: (?P<code>-?\d{1,10}))?(?P<signal>\nSignal: \w+)?(?:\nBackground PIDs: .*)?"
    r"(?:\nProcess Group PGID: \d+)?(?:\n</untrusted_context>)?\Z"
)
# The tag has a source if the command reaches the network, as gh, curl, wget and ssh do.
_OPENING = re.compile(r"(?:<untrusted_context(?: [^>\n]*)?>\n)?Output:")
_PLAN_FEEDBACK = re.compile(r"(?s)Plan rejected\. User feedback: (.*)\n\nThe plan is stored at: ")
_ANY = Decoder[Any]()


class Arguments(Struct, gc=False):
    command: Any = None
    is_background: Any = None
    file_path: Any = None
    todos: Any = None
    questions: Any = None
    title: Any = None


class ToolCall(Struct, gc=False):
    id: str = ""
    name: str = ""
    status: str = ""
    timestamp: Any = None
    args: Arguments = field(default_factory=Arguments)
    result: Raw = Raw()


def events_of(call: ToolCall, at: float, cwd: str) -> Iterator[Event]:
    given = call.args
    if call.status != "success":
        return
    if call.name == "run_shell_command" and (command := string(given.command)) and not given.is_background:
        output = _output(call)
        yield Command(at, command, _exit_status(output), verdict(command, lambda: output))
    elif call.name in ("write_file", "replace") and (path := string(given.file_path)):
        yield FileChange(at, absolute(path, cwd))
    elif call.name == "write_todos":
        tasks = [task for task in objects(given.todos)[:MAX_TODOS] if task.get("status") != "cancelled"]
        yield Todos(at, tuple(todo(task.get("description"), task.get("status")) for task in tasks))
    elif call.name == "update_topic" and (title := string(given.title)):
        yield Remark(at, "title", title)
    elif call.name == "exit_plan_mode" and (rejected := _PLAN_FEEDBACK.match(_output(call))):
        yield Prompt(at, rejected[1], "feedback")
    elif call.name == "ask_user":
        answers = mapping(mapping(object_in(_output(call))).get("answers"))
        for number, asked in enumerate(objects(given.questions)):
            if answer := string(answers.get(str(number))):
                declined = tuple(label for label in option_labels(asked) if f", {label}, " not in f", {answer}, ")
                yield Answer(at, string(asked.get("question")), answer, declined)


def _exit_status(output: str) -> int | None:
    """None if a signal ended the command, or the output has an unknown form. Without an exit code, it is 0."""
    ending = _ENDING.search(output[-300:])
    if not ending or ending["signal"] or not _OPENING.match(output):
        return None
    return int(ending["code"] or 0)


def _output(call: ToolCall) -> str:
    responses = (mapping(part.get("functionResponse")) for part in objects(decode_part(_ANY, call.result)))
    return "".join(string(mapping(response.get("response")).get("output")) for response in responses)
