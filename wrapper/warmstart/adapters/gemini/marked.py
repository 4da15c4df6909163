"""Whether a log is of a given launch."""

from functools import partial
from typing import Any

from warmstart.adapters.gemini.reader import CONTEXT, messages_in, text_in
from warmstart.adapters.jsonl.logfile import TranscriptError
from warmstart.adapters.jsonl.marked import carries_marker
from warmstart.adapters.routes import logged
from warmstart.handoff.markers import opening_tag

# A resumed session gets its marker wherever the file had got to.
_ANYWHERE = 256 << 20
_TREE_BRANCH = "───"


def is_marked(path: str, marker: str, within: int = _ANYWHERE) -> bool:
    if path.endswith(".jsonl"):
        return carries_marker(path, marker, partial(_is_given, marker), within)
    try:
        return any(_is_given(marker, record) for record in logged(path, dict[str, Any]))
    except TranscriptError:
        return False


def _is_given(marker: str, record: dict[str, Any]) -> bool:
    """Whether the record has this launch's briefing, or names its folder as included."""
    for message in messages_in(record):
        text = text_in(message).lstrip()
        if message.get("type", "user") != "user" or marker not in text:
            continue
        if text.startswith(opening_tag(marker)):
            return True
        # The context also draws the project's files as a tree, which can show the folder of another launch.
        if text.startswith(CONTEXT) and any(marker in line and _TREE_BRANCH not in line for line in text.splitlines()):
            return True
    return False
