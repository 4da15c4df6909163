"""A workstream's history on disk: the index, and a page for each session."""

import os
from collections.abc import Iterator
from pathlib import Path

from warmstart.store.workstreams import Workstream
from warmstart.system import files


def pages(workstream: Workstream) -> Iterator[bytes]:
    """The index, then the sessions, of which the latest come first."""
    yield Path(workstream.record_path).read_bytes()
    keys = files.stems(workstream.history_folder, ".md")
    for key in sorted(keys, key=lambda key: -workstream.sessions.get(key, {}).get("ended", 0)):
        yield Path(workstream.history_folder, f"{key}.md").read_bytes()


def holds(project_folder: str, path: str) -> bool:
    """Whether a path, with its links followed, is in the history of one of the project's workstreams."""
    inner = os.path.relpath(os.path.realpath(path), os.path.realpath(f"{project_folder}/workstreams")).split("/")
    return files.is_id(inner[0]) and (inner[1:] == ["record.md"] or inner[1:2] == ["history"])
