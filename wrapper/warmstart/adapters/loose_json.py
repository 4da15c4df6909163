"""JSON as people and models write it."""

from __future__ import annotations

import os

from warmstart.errors import WarmstartError
from warmstart.system import quick_json, textfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*")'


def settings_in(data: bytes, source: str) -> dict[str, Any]:
    """An object, which may have comments and closing commas."""
    try:
        found = quick_json.loads(data.strip() or b"{}")
    except ValueError:
        found = _without_comments(data.decode("utf-8-sig", "replace"))
    if not isinstance(found, dict):
        raise WarmstartError(f"{source} is not a JSON object")
    return found


def read_settings(path: str) -> dict[str, Any]:
    """Empty if there is no such file."""
    return settings_in(textfiles.read_bytes(path), path) if os.path.isfile(path) else {}


def object_in(reply: str) -> object:
    """Without a schema to hold it, a model puts words or a fence around its answer. None if there is none."""
    try:
        return quick_json.loads(reply[reply.find("{") : reply.rfind("}") + 1].encode())
    except (ValueError, RecursionError):
        return None


def _without_comments(text: str) -> object:
    import re

    for noise in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[\]}])"):
        text = re.sub(f"(?s){_STRING}|{noise}", lambda match: match[1] or "", text)
    return object_in(text)
