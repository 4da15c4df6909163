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
    """Of the files that changed since the launch, those with a known id in their name, or with the launch's marker."""
    endings = tuple(f"-{session[:8]}.jsonl" for session in (trail.marker, *trail.reported))
    recent = (path for path in named(trail.logs, "") if _modified(path) >= trail.at - CLOCK_SLACK)
    return [
        path
        for path in recent
        if path.endswith(endings) or carries_marker(path, trail.marker, _is_injected, WHOLE_FILE)
    ]


def named(logs: str, session: str) -> list[str]:
    """The transcripts of the session with that id, or of every session if `session` is empty."""
    paths = []
    for project in stems(logs):
        folder = f"{logs}/{project}/chats"
        if os.path.isdir(folder):
            paths += [f"{folder}/{stem}.jsonl" for stem in stems(folder, ".jsonl")]
    return [path for path in paths if not session or path.endswith(f"-{session[:8]}.jsonl")]


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0.0


def _is_injected(record: Any) -> bool:
    """Whether the record holds the session's context. Any other record may only quote another launch's marker."""
    messages = record["$patch"]["updates"] if "$patch" in record else [record]
    return any("<session_context>" in str(message.get("content"))[:40] for message in messages)
