"""Which paths are pages of a history. A CLI's hook asks this before the agent reads a file."""

import os

from warmstart.launcher import files


def holds(project_folder: str, path: str) -> bool:
    """Whether a path, with its links followed, is in the history of one of the project's workstreams."""
    inner = os.path.relpath(os.path.realpath(path), os.path.realpath(f"{project_folder}/workstreams")).split("/")
    return files.is_id(inner[0]) and (inner[1:] == ["record.md"] or inner[1:2] == ["history"])
