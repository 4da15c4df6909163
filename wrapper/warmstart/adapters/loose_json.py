"""JSON as people and models write it. A spec may import this, so what is rarely needed is imported only then."""

from __future__ import annotations

import os

from warmstart.errors import WarmstartError
from warmstart.launcher import files, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TRAILING_COMMA = r",(?=\s*[\]}])"
_MOST_BRACES = 1000


def settings_in(data: bytes, source: str) -> dict[str, Any]:
    """A JSON object, which may have comments and trailing commas. `source` names it in messages."""
    try:
        settings = quick_json.loads(data)
    except ValueError:
        settings = _loads_with_comments(data, source)
    if not isinstance(settings, dict):
        raise WarmstartError(f"{source} is not a JSON object")
    return settings


def read_settings(path: str) -> dict[str, Any]:
    """Empty if there is no such file."""
    if not os.path.isfile(path):
        return {}
    return settings_in(files.read_small(path), path)


def object_in(reply: str) -> object:
    """The longest JSON object in a model's reply, which may have words with braces around it. None if it has none."""
    import json

    answer = reply.rpartition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    found, longest = None, 0
    start = answer.find("{")
    for _ in range(_MOST_BRACES):
        if start < 0:
            break
        try:
            value, end = json.JSONDecoder().raw_decode(answer, start)
        except json.JSONDecodeError as error:
            end = max(error.pos, start + 1)  # What lies inside a broken object is no answer.
        except RecursionError:
            break
        else:
            if end - start > longest:
                found, longest = value, end - start
        start = answer.find("{", end)
    return found


def _loads_with_comments(data: bytes, source: str) -> object:
    import json
    import re

    def string_or_line_breaks(match: re.Match[str]) -> str:
        return match[1] or "\n" * match[0].count("\n")  # The line numbers in a message stay right.

    # An invalid byte, as in a comment, must not cost the user the briefing.
    text = data.decode(json.detect_encoding(data), "replace")
    for extension in (_COMMENT, _TRAILING_COMMA):
        text = re.sub(f"(?s){_STRING}|{extension}", string_or_line_breaks, text)
    if not text.strip():
        return {}
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise WarmstartError(f"{source} is not a JSON object: {error.msg}, in line {error.lineno}") from None
