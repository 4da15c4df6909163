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
from warmstart.adapters.lines import decode_part
from warmstart.adapters.readers import MAX_REMEMBERED, MAX_TODOS, absolute, mapping, objects, remember, string, todo
from warmstart.handoff.events import Answer, Command, Event, FileChange, Todo

_SHELLS = frozenset(["exec_command", "shell_command", "shell", "container.exec"])
_SHELL_FLAGS = ("-lc", "-c", "-Command")
_PATCH_COMMAND = re.compile(r"(?:cd \S{1,500} && )?apply_?patch\b")

Step = str | int | None
"""What a call does: runs this command, polls the process with this number, or applies a patch."""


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
    processes: dict[int, str] = {}
    """Commands that outlived their call."""
    reported: dict[str, None] = {}
    """Calls and processes whose outcome came in an output, and may come again in an event."""
    questions: dict[str, dict[str, Question]] = {}

    def start(self, call: Payload, *, has_items: bool) -> tuple[Todo, ...] | None:
        """Notes a call. Returns the task list if the call sets it."""
        name, call_id = call.name, call.call_id or ""
        if name == "apply_patch":
            remember(self.calls, call_id, [None])
        elif name == "exec":
            script = decode_part(_STRING, call.input) or ""
            # The items of a script's commands have ids of their own, so they could not be told from copies.
            if not has_items and (steps := scripts.shell_steps(script)):
                remember(self.calls, call_id, list[Step](steps[:MAX_REMEMBERED]))
            return scripts.plan_in(script) or None
        elif name in _SHELLS or name in ("write_stdin", "wait", "update_plan", "request_user_input"):
            source = call.arguments if isinstance(call.arguments, str) else decode_part(_STRING, call.input)
            if given := decode_part(_ARGUMENTS, source or ""):
                return self._start_function(name or "", call_id, given)
        return None

    def _start_function(self, name: str, call_id: str, given: Arguments) -> tuple[Todo, ...] | None:
        if name in _SHELLS:
            if command := command_text(given.cmd or given.command):
                remember(self.calls, call_id, [None if _PATCH_COMMAND.match(command) else command])
        elif name == "update_plan":
            return tuple(todo(step.get("step"), step.get("status")) for step in objects(given.plan)[:MAX_TODOS])
        elif name == "request_user_input":
            remember(self.questions, call_id, _questions(given.questions))
        elif type(given.session_id) is int and given.session_id in self.processes:
            remember(self.calls, call_id, [given.session_id])
        elif steps := self.calls.pop(f"cell {given.cell_id}", None):
            self.calls[call_id] = steps
        return None

    def finish(self, at: float, result: Payload, cwd: str) -> list[Event]:
        call_id = result.call_id or ""
        if asked := self.questions.pop(call_id, None):
            return list(_answers(at, asked, outputs.answers(result.output)))
        steps = self.calls.pop(call_id, [])
        if cell := outputs.running_cell(result.output):
            remember(self.calls, f"cell {cell}", steps)
            return []
        if steps == [None]:
            changed = outputs.patched_files(result.output)
            remember(self.reported, call_id, None)
            return [FileChange(at, absolute(path, cwd), deleted) for path, deleted in changed]
        events: list[Event] = []
        for step, outcome in zip(steps, outputs.outcomes(result.output, len(steps)), strict=False):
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
        call_id, process = end.call_id or string(end.id), str(end.process_id)
        self.calls.pop(call_id, None)
        if self.processes and process.isdecimal() and len(process) <= 10:
            self.processes.pop(int(process), None)
        if self._was_reported(call_id) or self._was_reported(process) or end.status == "declined":
            return []
        command = command_text(end.command)
        # -1 stands for a process that Codex killed.
        return [Command(at, command, None if end.exit_code == -1 else end.exit_code)] if command else []

    def patch_ended(self, at: float, end: Payload, cwd: str) -> list[Event]:
        call_id = end.call_id or string(end.id)
        self.calls.pop(call_id, None)
        if self._was_reported(call_id) or not (end.success or end.status == "completed"):
            return []
        events: list[Event] = []
        for path, change in (decode_part(_CHANGES, end.changes) or {}).items():
            deleted = change.type == "delete" or bool(change.delete or change.move_path)
            events.append(FileChange(at, absolute(path, cwd), deleted))
            if change.move_path:
                events.append(FileChange(at, absolute(change.move_path, cwd)))
        return events

    def _was_reported(self, key: str) -> bool:
        return self.reported.pop(key, True) is None


def command_text(command: object) -> str:
    """The command as it would be typed, without the shell that Codex wraps it in."""
    if not isinstance(command, list):
        return string(command)
    if len(command) >= 3 and command[-2] in _SHELL_FLAGS and not string(command[0]).startswith("python"):
        return string(command[-1])
    return shlex.join(map(string, command))


def _questions(asked: object) -> dict[str, Question]:
    return {
        string(question.get("id")): Question(
            string(question.get("question")),
            [string(option.get("label")) for option in objects(question.get("options"))],
        )
        for question in objects(asked)[:MAX_REMEMBERED]
        if not (question.get("isSecret") or question.get("is_secret"))
    }


def _answers(at: float, asked: dict[str, Question], answers: dict[str, Any]) -> Iterator[Event]:
    for key, question in asked.items():
        given = mapping(answers.get(key)).get("answers")
        chosen = [string(answer).removeprefix("user_note: ") for answer in given] if isinstance(given, list) else []
        if any(chosen):
            declined = tuple(option for option in question.options if option not in chosen)
            yield Answer(at, question.text, ", ".join(chosen), declined)
