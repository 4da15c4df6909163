"""What pi's tool calls did."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from warmstart.adapters.pi.records import Message, text_of
from warmstart.adapters.readers import mapping, objects, string
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Command, Event, FileChange
from warmstart.text.paths import absolute

_SHELLS = ("bash", "powershell")
_EDITORS = ("write", "edit")
# The last line of a failed command's result. Without it the command never ran, as when an extension blocks it.
_ENDING = re.compile(r"(?:\A|\n)Command (?:exited with code (-?\d{1,10})|aborted|timed out .*|terminated .*)\Z")


class Call(Struct, omit_defaults=True):
    """It has either a command, or the path of a file to change."""

    command: str = ""
    path: str = ""


def call_of(name: object, arguments: object) -> Call | None:
    """None for a tool that we do not follow."""
    given = mapping(arguments)
    if name in _SHELLS and (command := string(given.get("command"))):
        return Call(command=command)
    if name in _EDITORS and (path := string(given.get("path"))):
        return Call(path=path)
    return None


def finished(call: Call, result: Message, at: float, cwd: str) -> Iterator[Event]:
    if result.is_error is False:
        if call.path:
            yield _change(at, call.path, cwd)
        else:
            yield Command(at, call.command, 0, verdict(call.command, lambda: text_of(result.blocks())))
    elif call.command:
        output = text_of(result.blocks())
        if ending := _ENDING.search(output[-200:]):
            status = int(ending[1]) if ending[1] else None
            yield Command(at, call.command, status, verdict(call.command, lambda: output))


def nested(result: Message, at: float, cwd: str) -> Iterator[Event]:
    """The calls that a script made in code mode. Of a failed one, pi keeps only the start of the output."""
    for record in objects(mapping(result.nested_calls).get("calls")):
        if not (call := call_of(record.get("name"), record.get("arguments"))):
            continue
        if record.get("status") == "ok":
            yield _change(at, call.path, cwd) if call.path else Command(at, call.command, 0)
        elif call.command and (ending := _ENDING.search(string(record.get("error"))[-200:])):
            yield Command(at, call.command, int(ending[1]) if ending[1] else None)


def typed_command(message: Message, at: float) -> Iterator[Event]:
    """One that the user ran with `!`. With `!!` they kept it from the model, so it is left out."""
    if (command := string(message.command)) and not message.exclude_from_context:
        code = message.exit_code
        status = code if type(code) is int and abs(code) < 2**32 else None
        yield Command(at, command, status, verdict(command, lambda: string(message.output)))


def _change(at: float, path: str, cwd: str) -> FileChange:
    if path.startswith("file:///"):
        path = unquote(path.removeprefix("file://"))
    if path.startswith("~/"):  # The log does not say where the home folder is.
        return FileChange(at, path)
    return FileChange(at, absolute(path, cwd))
