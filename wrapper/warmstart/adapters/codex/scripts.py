"""Finds tool calls in the JavaScript of code mode, where their arguments are literals. Nothing is evaluated."""

import re

from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import MAX_TODOS, todo
from warmstart.handoff.events import Todo

_LITERAL = r"""("(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)"""
_CALL = re.compile(
    rf"""tools\.(?:exec_command|shell_command|write_stdin)\(\s*+\{{[^{{}}]{{0,300}}?"""
    rf"""\b(?:(?:cmd|command)["']?\s*+:\s*+{_LITERAL}|session_id["']?\s*+:\s*+(\d{{1,10}}))"""
)
_PLAN_FIELD = re.compile(rf"""\b(step|status)["']?\s*+:\s*+{_LITERAL}""")
_ESCAPE = re.compile(r"\\(.)")
_STRING = Decoder(str)


def shell_steps(script: str) -> list[str | int]:
    """Each command that the script runs, or the number of the process that it polls."""
    return [_value(command) if command else int(process) for command, process in _CALL.findall(script)]


def plan_in(script: str) -> tuple[Todo, ...]:
    if "tools.update_plan(" not in script:
        return ()
    fields = [(name, _value(literal)) for name, literal in _PLAN_FIELD.findall(script)]
    steps = [value for name, value in fields if name == "step"]
    statuses = [value for name, value in fields if name == "status"]
    return tuple(map(todo, steps[:MAX_TODOS], statuses))


def _value(literal: str) -> str:
    if literal.startswith('"') and (text := decode_part(_STRING, literal)) is not None:
        return text
    return _ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal[1:-1])
