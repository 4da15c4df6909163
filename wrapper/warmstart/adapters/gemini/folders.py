"""The folders tmp/PROJECT, and the directory that each is for. An older log has only that directory's SHA-256."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from typing import Any

from warmstart.adapters.gemini import config
from warmstart.adapters.loose_json import read_settings
from warmstart.adapters.readers import mapping
from warmstart.adapters.routes import folders_above
from warmstart.errors import WarmstartError
from warmstart.launcher import files

_LONGEST_PATH = 4096


def projects(logs: str) -> list[str]:
    """Those in the usual place, and those that it writes under Seatbelt."""
    tops = (logs, f"{config.under_seatbelt(os.path.dirname(logs))}/tmp")
    return [f"{top}/{name}" for top in tops for name in names_in(top)]


def names_in(folder: str) -> list[str]:
    try:
        return files.stems(folder)
    except OSError:
        return []


def modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0.0


def with_hash(project_hash: str, paths: Iterable[str]) -> str:
    """The one of these paths, or of the folders above them, that has the hash. Empty if none has."""
    for path in paths:
        if not os.path.isabs(path):
            continue
        for folder in folders_above(path[:_LONGEST_PATH]):
            if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
                return folder
    return ""


def owner_of(project_folder: str) -> str:
    """The directory that tmp/PROJECT is marked with. Empty in a version that names PROJECT by the hash."""
    try:
        return os.fsdecode(files.read_small(f"{project_folder}/.project_root")).strip()
    except (OSError, WarmstartError):
        return ""


def recorded_for(project_folder: str, project_hash: str) -> str:
    """By the files beside the logs. Failing those, a known folder that has the hash."""
    if owner := owner_of(project_folder):
        return owner
    gemini_folder = os.path.dirname(os.path.dirname(project_folder))
    names = mapping(_read(f"{gemini_folder}/projects.json").get("projects"))
    known = [*names, *_read(f"{gemini_folder}/trustedFolders.json")]
    with contextlib.suppress(OSError):
        known.append(os.getcwd())
    named = (directory for directory, name in names.items() if name == os.path.basename(project_folder))
    return with_hash(project_hash, known) or next(named, "")


def _read(path: str) -> dict[str, Any]:
    try:
        return read_settings(path)
    except (OSError, WarmstartError):
        return {}
