"""Where Gemini CLI keeps its transcripts: tmp/PROJECT/chats/session-TIME-<start of the id>.jsonl."""

from __future__ import annotations

import os

from warmstart.adapters.jsonl.marked import carries_marker
from warmstart.system.files import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.adapters.contract import Trail

CLOCK_SLACK = 60
# A resumed session gets its marker wherever the file had got to.
WHOLE_FILE = 256 << 20


def transcripts(trail: Trail) -> list[str]:
    """The time only spares us opening old files. The id or the marker decides."""
    endings = tuple(f"-{one[:8]}.jsonl" for one in (trail.marker, *trail.reported))
    recent = (path for path in named(trail.logs, "") if _modified(path) >= trail.at - CLOCK_SLACK)
    return [
        path
        for path in recent
        if path.endswith(endings) or carries_marker(path, trail.marker, _is_injected, WHOLE_FILE)
    ]


def named(logs: str, session: str) -> list[str]:
    """Of every session, or of the one with that id."""
    folders = (f"{logs}/{project}/chats" for project in stems(logs))
    paths = (
        f"{folder}/{stem}.jsonl" for folder in folders if os.path.isdir(folder) for stem in stems(folder, ".jsonl")
    )
    return [path for path in paths if not session or path.endswith(f"-{session[:8]}.jsonl")]


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0.0


def _is_injected(record: Any) -> bool:
    """A patch can also hold tool output that quotes another launch's marker, but then not as the context."""
    messages = record["$patch"]["updates"] if "$patch" in record else [record]
    return any("<session_context>" in str(message.get("content"))[:40] for message in messages)
