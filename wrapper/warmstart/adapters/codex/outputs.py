"""Picks statuses out of tool output. Output is most of a rollout, so it is searched as bytes and seldom decoded."""

import re
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from warmstart.adapters.codex.records import texts
from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import mapping, string

_STATUS_LINE = re.compile(
    rb'"Exit code: (?P<exit_code>-?\d{1,10})'
    rb'|"(?:Command: .*?\\n)??(?:Chunk ID: \w++\\n)?Wall time: [\d.]++ seconds\\n'
    rb"Process (?:exited with code (?P<exited_with>-?\d{1,10})|running with session ID (?P<process>\d{1,10}))"
)
_SUCCESS = re.compile(rb'"Chunk ID: \w++\\nWall time: [\d.]++ seconds\\nProcess exited with code 0\\n')
_SCRIPT = re.compile(rb'[^S]{0,60}"Script (?:completed|failed|running with cell ID (?P<cell>\w{1,40}))')
_SCRIPT_STATUS = re.compile(rb'chunk_id\\":[^{}]{0,200}?\\"(exit_code|session_id)\\":(-?\d{1,10})')
_FIRST_RESULT_BYTES = 600
_PATCHED = "Success. Updated the following files:\n"
_OBJECT = Decoder(dict[str, Any])


class CommandStatus(Struct, frozen=True, gc=False):
    status: int | None = None
    process: int | None = None
    """Set if the command is still running."""


def succeeded(output: Raw) -> bool:
    """Whether the output says that its command exited with 0. For that common case it is faster than `outcomes`."""
    return _SUCCESS.match(output) is not None


def outcomes(output: Raw, steps: int) -> list[CommandStatus]:
    """A status for each step of a call, or none if the call was refused or stopped, or its script still runs."""
    if line := _STATUS_LINE.match(output):
        if line["process"]:
            return [CommandStatus(process=int(line["process"]))]
        return [CommandStatus(int(line["exit_code"] or line["exited_with"]))]
    if script := _SCRIPT.match(output):
        if script["cell"]:
            return []
        # A script shows a status only if it prints the whole result.
        end = _FIRST_RESULT_BYTES if steps == 1 else len(output)
        found = [
            CommandStatus(int(number)) if name == b"exit_code" else CommandStatus(process=int(number))
            for name, number in _SCRIPT_STATUS.findall(output, 0, end)
        ]
        return found if len(found) == steps else [CommandStatus()] * steps
    # Up to Codex 0.50 the output is JSON in a string.
    status = mapping(_object(output).get("metadata")).get("exit_code")
    return [CommandStatus(status)] if type(status) is int else []


def running_cell(output: Raw) -> str:
    """The number by which a `wait` call will ask for the rest of a script's output."""
    script = _SCRIPT.match(output)
    if script and script["cell"]:
        return script["cell"].decode()
    return ""


def patched_files(output: Raw) -> list[tuple[str, bool]]:
    """Each path, and whether it was deleted."""
    text = string(_object(output).get("output")) or "".join(texts(output))
    lines = text.partition(_PATCHED)[2].splitlines()
    return [(line[2:], line[0] == "D") for line in lines if line.startswith(("A ", "M ", "D "))]


def answers(output: Raw) -> dict[str, Any]:
    return mapping(_object(output).get("answers"))


def _object(output: Raw) -> dict[str, Any]:
    return decode_part(_OBJECT, "".join(texts(output))) or {}
