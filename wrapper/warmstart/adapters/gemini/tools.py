"""What a finished tool call of Gemini CLI's did."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.loose_json import object_in
from warmstart.adapters.readers import MAX_OPTIONS, MAX_TODOS, mapping, objects, string, todo
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Answer, Command, Event, FileChange, Remark, Todos
from warmstart.text.paths import absolute

# A command that failed has the status "success" too. Only these lines, which follow its output, tell.
_ENDING = re.compile(
    r"(?:\nExit Code: (-?\d{1,10}))?(\nSignal: \w+)?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?"
    r"(?:\n</untrusted_context>)?\Z"
)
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
        ending = _ENDING.search(output[-300:])
        is_unknown = not ending or ending[2] or not output.removeprefix("<untrusted_context>\n").startswith("Output:")
        status = None if is_unknown or not ending else int(ending[1] or 0)
        yield Command(at, command, status, verdict(command, lambda: output))
    elif call.name in ("write_file", "replace") and (path := string(given.file_path)):
        yield FileChange(at, absolute(path, cwd))
    elif call.name == "write_todos":
        open_or_done = (one for one in objects(given.todos)[:MAX_TODOS] if one.get("status") != "cancelled")
        yield Todos(at, tuple(todo(one.get("description"), one.get("status")) for one in open_or_done))
    elif call.name == "update_topic" and (title := string(given.title)):
        yield Remark(at, "title", title)
    elif call.name == "ask_user":
        answers = mapping(mapping(object_in(_output(call))).get("answers"))
        for number, asked in enumerate(objects(given.questions)):
            labels = [string(option.get("label")) for option in objects(asked.get("options"))[:MAX_OPTIONS]]
            if answer := string(answers.get(str(number))):
                declined = tuple(label for label in labels if f", {label}, " not in f", {answer}, ")
                yield Answer(at, string(asked.get("question")), answer, declined)


def _output(call: ToolCall) -> str:
    responses = (mapping(part.get("functionResponse")) for part in objects(decode_part(_ANY, call.result)))
    return "".join(string(mapping(response.get("response")).get("output")) for response in responses)
