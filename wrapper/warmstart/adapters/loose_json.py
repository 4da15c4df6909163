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
    """The JSON object in a model's reply, which may have words or a code fence around it. None if there is none."""
    try:
        return quick_json.loads(reply[reply.find("{") : reply.rfind("}") + 1].encode())
    except (ValueError, RecursionError):
        return None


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
