"""Where Claude Code keeps its transcripts."""

import os
import unicodedata
from typing import Any

from warmstart.adapters.locating import Locator, ProcessWatch, Trail, dashed
from warmstart.launcher.files import stems
from warmstart.system.checkout import locate

# Claude Code cuts a longer name of a project's folder at this length, and adds a hash.
FOLDER_NAME_LENGTH = 200


class Logs(Locator):
    def transcripts(self, trail: Trail) -> list[str]:
        if not trail.reported:
            return self.bound(_under(trail.logs, trail.directory), trail)
        moved = (_where_now(path, trail.logs) for path in trail.reported)
        return list(dict.fromkeys(filter(None, moved)))

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        if root:
            return _under(self.spec.logs_folder(), root)
        return _named(self.spec.logs_folder(), f"{session}.jsonl")

    def app_folders(self, root: str, since: float) -> list[str]:
        logs = self.spec.logs_folder()
        return list(dict.fromkeys([f"{logs}/{_folder_name(root)}", *_folders_under(logs, root)]))

    def is_injected(self, record: Any) -> bool:
        if record["type"] == "user":
            content = record["message"]["content"]
            return isinstance(content, str) and content.startswith("<warmstart")
        if record["type"] == "api-request-shape":
            return True
        return record["attachment"]["type"] in ("prompt_snapshot", "hook_additional_context")

    def watch(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.claude.live_session import LiveSession  # It loads psutil, which commands do without.

        return LiveSession(pid, self.spec.logs_folder())


def worktree_named(name: str) -> str:
    """The folder that `--worktree NAME` opens, if it is there already."""
    folder = f"{locate('.').common_dir.removesuffix('/.git')}/.claude/worktrees/{name}"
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
    return [f"{folder}/{stem}.jsonl" for folder in _folders_under(logs, directory) for stem in stems(folder, ".jsonl")]


def _folders_under(logs: str, directory: str) -> list[str]:
    prefix = _folder_name(directory)[:FOLDER_NAME_LENGTH]
    chosen_name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return [f"{logs}/{name}" for name in stems(logs) if name.startswith(prefix) or name == chosen_name]


def _folder_name(directory: str) -> str:
    return dashed(unicodedata.normalize("NFC", directory))
