"""What Copilot CLI's tool calls did."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.json import Decoder

from warmstart.adapters.copilot.records import Data
from warmstart.adapters.copilot.todos import TodoTable
from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import mapping, objects, remember, string
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Command, Event, FileChange, Plan
from warmstart.text.paths import absolute

_SHELLS = ("bash", "powershell", "local_shell")
# The note that ends a shell tool's result, after the command's own output.
_NOTE = re.compile(r"<(?:command [^<>]{0,60})?shellId: (?P<shell>[^\s<>]{1,100})(?P<rest>[^<>]*)>\s*\Z")
_EXIT_CODE = re.compile(r" completed with exit code (-?\d{1,10})")
_NOTE_CHARACTERS = 1000
_ANY = Decoder[Any]()


class Tools(Struct):
    calls: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each unfinished call: what it does, and its command, shell, path or query."""
    running: dict[str, str] = field(default_factory=dict)
    """The commands that outlived their calls, by their shell's id."""
    todos: TodoTable = field(default_factory=TodoTable)

    def begin(self, data: Data, at: float) -> Iterator[Plan]:
        given = mapping(data.arguments)
        call = string(data.toolCallId)
        if data.toolName in _SHELLS:
            remember(self.calls, call, ("run", string(given.get("command"))))
        elif data.toolName in ("read_bash", "read_powershell"):
            remember(self.calls, call, ("wait", string(given.get("shellId"))))
        elif data.toolName in ("create", "edit"):
            remember(self.calls, call, ("write", string(given.get("path"))))
        elif data.toolName == "sql" and given.get("database") in (None, "session"):
            remember(self.calls, call, ("query", string(given.get("query"))))
        elif data.toolName == "exit_plan_mode" and (plan := string(given.get("summary"))):
            yield Plan(at, plan)

    def end(self, data: Data, at: float, cwd: str) -> Iterator[Event]:
        action, subject = self.calls.pop(string(data.toolCallId), ("", ""))
        yield from self.changed_files(data, at, cwd)
        if not subject:
            return
        if action == "run":
            yield from self._ran(subject, data, at)
        elif action == "wait" and subject in self.running:
            yield from self._waited(subject, data, at)
        elif action == "write" and data.success is True and data.fileEdits is None:  # That field is experimental.
            yield FileChange(at, absolute(subject, cwd))
        elif action == "query" and data.success is True:
            yield from self.todos.apply(subject, at)

    def changed_files(self, data: Data, at: float, cwd: str) -> Iterator[FileChange]:
        """A patch that fails halfway still lists the files that it changed."""
        for edit in objects(data.fileEdits):
            if path := string(edit.get("path")):
                yield FileChange(at, absolute(path, cwd), edit.get("kind") == "delete")

    def notified(self, data: Data, at: float) -> Iterator[Command]:
        about = mapping(data.kind)
        if about.get("type") not in ("shell_completed", "shell_detached_completed"):
            return
        if command := self.running.pop(string(about.get("shellId")), ""):
            yield Command(at, command, _whole(about.get("exitCode")))

    def _ran(self, command: str, data: Data, at: float) -> Iterator[Command]:
        """A command that failed has `success` too. One that lacks it, and a status, never ran."""
        output, shell, status = _outcome(data)
        if status is not None:
            self.running.pop(shell, None)
            yield Command(at, command, status, verdict(command, lambda: output))
        elif data.success is True and shell:
            remember(self.running, shell, command)
        elif data.success is True:
            yield Command(at, command)

    def _waited(self, shell: str, data: Data, at: float) -> Iterator[Command]:
        output, _, status = _outcome(data)
        if status is not None:
            command = self.running.pop(shell)
            yield Command(at, command, status, verdict(command, lambda: output))


def _outcome(data: Data) -> tuple[str, str, int | None]:
    """The end of a command's output, its shell's id, and its status if it has ended."""
    ending = string(mapping(decode_part(_ANY, data.result)).get("content"))[-_NOTE_CHARACTERS:]
    status = _whole(mapping(data.shellExecution).get("exitCode"))
    note = _NOTE.search(ending)
    if not note:
        return ending, "", status
    if status is None and (code := _EXIT_CODE.fullmatch(note["rest"])):
        status = int(code[1])
    return ending[: note.start()], note["shell"], status


def _whole(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 1 << 32 else None
