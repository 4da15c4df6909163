"""Where Claude Code keeps its transcripts."""

from __future__ import annotations

import os

from warmstart.adapters.jsonl.marked import carries_marker
from warmstart.system.checkout import Checkout
from warmstart.system.files import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.adapters.contract import Trail

# Claude Code cuts a longer name of a project's folder at this length, and adds a hash.
FOLDER_NAME_LENGTH = 200
CLOCK_SLACK = 60


def logs_folder() -> str:
    config_folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return os.path.join(os.path.abspath(config_folder), "projects")


def transcripts(trail: Trail) -> list[str]:
    if trail.reported:
        moved = (_where_now(path, trail.logs) for path in trail.reported)
        return list(dict.fromkeys(filter(None, moved)))
    # No hook reported a path, so search for the launch's marker, in the files that changed since the launch.
    recent = (path for path in _under(trail.logs, trail.directory) if _changed_since(path, trail.at - CLOCK_SLACK))
    return [path for path in recent if carries_marker(path, trail.marker, _is_injected)]


def past_transcripts(root: str = "", session: str = "") -> list[str]:
    if root:
        return _under(logs_folder(), root)
    return _named(logs_folder(), f"{session}.jsonl")


def worktree_named(name: str) -> str:
    """The folder that `--worktree NAME` opens, if it is there already."""
    if not name:
        return ""
    folder = f"{Checkout('.').common_dir.removesuffix('/.git')}/.claude/worktrees/{name}"
    return folder if os.path.isdir(folder) else ""


def _where_now(path: str, logs: str) -> str:
    """Empty if the file is gone. `/cd` and entering a worktree move it to another project's folder."""
    if os.path.isfile(path):
        return path
    moved = _named(logs, os.path.basename(path))
    return moved[0] if moved else ""


def _named(logs: str, name: str) -> list[str]:
    return [path for folder in stems(logs) if os.path.isfile(path := f"{logs}/{folder}/{name}")]


def _under(logs: str, directory: str) -> list[str]:
    """Transcripts of sessions in `directory` or below. Folder names are lossy, so there may be others too."""
    prefix = _folder_name(directory)[:FOLDER_NAME_LENGTH]
    chosen_name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    folders = [name for name in stems(logs) if name.startswith(prefix) or name == chosen_name]
    return [f"{logs}/{folder}/{stem}.jsonl" for folder in folders for stem in stems(f"{logs}/{folder}", ".jsonl")]


def _folder_name(directory: str) -> str:
    """The name of a directory's folder of transcripts: a dash for all but ASCII letters and digits."""
    import unicodedata

    name = ""
    for character in unicodedata.normalize("NFC", directory):
        if character.isascii() and character.isalnum():
            name += character
        elif ord(character) > 0xFFFF:  # JavaScript counts it as two characters.
            name += "--"
        else:
            name += "-"
    return name


def _changed_since(path: str, moment: float) -> bool:
    try:
        return os.path.getmtime(path) >= moment
    except OSError:
        return False


def _is_injected(record: Any) -> bool:
    if record["type"] == "user":
        return isinstance(record["message"]["content"], str) and record["message"]["content"].startswith("<warmstart")
    return bool(record["type"] == "api-request-shape" or record["attachment"]["type"] == "prompt_snapshot")
