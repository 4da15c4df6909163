"""Gives each command and patch once, with its real outcome.

Depending on the version, that is in an event, in the call's output, in the output of a later poll, or in two of them.
"""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from warmstart.adapters.codex import outputs, scripts
from warmstart.adapters.codex.records import Change, Payload
from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import (
    MAX_OPTIONS,
    MAX_REMEMBERED,
    MAX_TODOS,
    mapping,
    objects,
    option_labels,
    remember,
    string,
    todo,
)
from warmstart.handoff.events import Answer, Command, Event, FileChange, Todo
from warmstart.text.paths import absolute

_SHELLS = frozenset(["exec_command", "shell_command", "shell", "container.exec"])
_PATCH_COMMAND = re.compile(r"(?:cd \S{1,500} && )?apply_?patch\b")

Step = str | int | None
"""What a call does: runs this command, polls the process with this number, or applies a patch."""
_PATCH: list[Step] = [None]


class Arguments(Struct, gc=False):
    cmd: Any = None
    command: Any = None
    session_id: Any = None
    cell_id: Any = None
    plan: Any = None
    questions: Any = None


class Question(Struct, array_like=True):
    text: str
    options: list[str]


_ARGUMENTS = Decoder(Arguments)
_CHANGES = Decoder(dict[str, Change])
_STRING = Decoder(str)


class Tools(Struct):
    calls: dict[str, list[Step]] = {}
    """The calls that have no outcome yet, by id."""
    processes: dict[int, str] = {}
    """The commands that were still running when their call returned, by the number of their process."""
    reported: dict[str, None] = {}
    """Calls and processes whose outcome came in an output, and may come again in an event."""
    questions: dict[str, dict[str, Question]] = {}

    def start(self, call: Payload, *, has_items: bool) -> tuple[Todo, ...] | None:
        """Notes a call. Returns the task list if the call sets it."""
        name = call.name
        call_id = call.call_id or ""
        if name in _SHELLS:
            given = _arguments(call)
            command = given.cmd or command_text(given.command)
            if command and isinstance(command, str):
                is_patch = "patch" in command and _PATCH_COMMAND.match(command)
                self._expect(call_id, _PATCH if is_patch else [command])
        elif name == "apply_patch":
            self._expect(call_id, _PATCH)
        elif name == "exec":
            script = decode_part(_STRING, call.input) or ""
            # In the paginated format, each of a script's commands gets an item with an id of its own. Taking the
            # commands from the script as well would give them twice.
            if not has_items and (steps := scripts.shell_steps(script)):
                self._expect(call_id, [*steps[:MAX_REMEMBERED]])
            return scripts.plan_in(script) or None
        elif name == "update_plan":
            plan = objects(_arguments(call).plan)[:MAX_TODOS]
            return tuple(todo(step.get("step"), step.get("status")) for step in plan) or None
        elif name == "request_user_input":
            remember(self.questions, call_id, _questions(_arguments(call).questions))
        elif name in ("write_stdin", "wait"):
            self._poll(call_id, _arguments(call))
        return None

    def _poll(self, call_id: str, given: Arguments) -> None:
        """Notes a call that asks for more output from a command or a script that is still running."""
        if type(given.session_id) is int and given.session_id in self.processes:
            self._expect(call_id, [given.session_id])
        elif steps := self.calls.pop(f"cell {given.cell_id}", None):
            self._expect(call_id, steps)

    def finish(self, at: float, result: Payload, cwd: str) -> list[Event]:
        call_id = result.call_id or ""
        if self.questions and (asked := self.questions.pop(call_id, None)):
            return list(_answers(at, asked, outputs.answers(result.output)))
        steps = self.calls.pop(call_id, [])
        if len(steps) == 1 and isinstance(command := steps[0], str) and outputs.succeeded(result.output):
            remember(self.reported, call_id, None)
            return [Command(at, command, 0)]
        if steps == _PATCH:
            changed = outputs.patched_files(result.output)
            remember(self.reported, call_id, None)
            return [FileChange(at, absolute(path, cwd), deleted) for path, deleted in changed]
        outcomes = outputs.outcomes(result.output, len(steps))
        if not outcomes and (cell := outputs.running_cell(result.output)):
            self._expect(f"cell {cell}", steps)
        events: list[Event] = []
        for step, outcome in zip(steps, outcomes, strict=False):
            if isinstance(step, str) and outcome.process is not None:
                remember(self.processes, outcome.process, step)
            elif isinstance(step, str):
                remember(self.reported, call_id, None)
                events.append(Command(at, step, outcome.status))
            elif outcome.status is not None and step in self.processes:
                remember(self.reported, str(step), None)
                events.append(Command(at, self.processes.pop(step), outcome.status))
        return events

    def command_ended(self, at: float, end: Payload) -> list[Event]:
        call_id = end.call_id or string(end.id)
        process = str(end.process_id)
        self.calls.pop(call_id, None)
        if self.processes and process.isdecimal() and len(process) <= 10:
            self.processes.pop(int(process), None)
        if process in self.reported:
            # Codex gives the number to another process later.
            del self.reported[process]
            return []
        if end.status == "declined" or call_id in self.reported:
            return []
        command = command_text(end.command)
        if not command:
            return []
        was_killed_by_codex = end.exit_code == -1
        return [Command(at, command, None if was_killed_by_codex else end.exit_code)]

    def patch_ended(self, at: float, end: Payload, cwd: str) -> list[Event]:
        call_id = end.call_id or string(end.id)
        self.calls.pop(call_id, None)
        if call_id in self.reported or not (end.success or end.status == "completed"):
            return []
        events: list[Event] = []
        for path, change in (decode_part(_CHANGES, end.changes) or {}).items():
            deleted = change.type == "delete" or bool(change.delete or change.move_path)
            events.append(FileChange(at, absolute(path, cwd), deleted))
            if change.move_path:
                events.append(FileChange(at, absolute(change.move_path, cwd)))
        return events

    def _expect(self, key: str, steps: list[Step]) -> None:
        remember(self.calls, key, steps)


def command_text(command: object) -> str:
    """The command as it would be typed, without the shell that Codex wraps it in."""
    if not isinstance(command, list):
        return string(command)
    if len(command) >= 3 and isinstance(script := command[-1], str):
        flag = command[-2]
        if flag in ("-lc", "-Command") or (flag == "-c" and string(command[0]).endswith("sh")):
            return script
    return shlex.join(map(string, command))


def _arguments(call: Payload) -> Arguments:
    source = call.arguments if isinstance(call.arguments, str) else decode_part(_STRING, call.input)
    return decode_part(_ARGUMENTS, source or "") or Arguments()


def _questions(asked: object) -> dict[str, Question]:
    """By id. A question whose answer is a secret is left out."""
    questions = {}
    for question in objects(asked)[:MAX_OPTIONS]:
        if not (question.get("isSecret") or question.get("is_secret")):
            questions[string(question.get("id"))] = Question(string(question.get("question")), option_labels(question))
    return questions


def _answers(at: float, asked: dict[str, Question], answers: dict[str, Any]) -> Iterator[Event]:
    for key, question in asked.items():
        given = mapping(answers.get(key)).get("answers")
        if not isinstance(given, list):
            continue
        chosen = [string(answer).removeprefix("user_note: ") for answer in given]
        if any(chosen):
            declined = tuple(option for option in question.options if option not in chosen)
            yield Answer(at, question.text, ", ".join(chosen), declined)
