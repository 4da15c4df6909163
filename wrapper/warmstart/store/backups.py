"""The copy of a project's database from which it is restored. Needs the project's lock, and no open transaction."""

import os
import shutil
import time
from pathlib import Path

from warmstart.launcher import files
from warmstart.store import database, layout
from warmstart.system import documents

_ALWAYS_BELOW_BYTES = 4 << 20
# After captures alone, a database of 100 MB is copied at most every 100 minutes.
_WAIT_PER_BYTE = 60 / 1e6


def path_in(project_folder: str) -> str:
    return f"{project_folder}/{layout.BACKUP}"


def renew(project_folder: str, may_wait: bool = False) -> None:
    source, backup = database.path_in(project_folder), path_in(project_folder)
    size = os.path.getsize(source)
    if may_wait and size >= _ALWAYS_BELOW_BYTES and os.path.exists(backup):
        age = abs(time.time() - os.path.getmtime(backup))
        if age < size * _WAIT_PER_BYTE:
            return
    if not database.is_sound(source):
        layout.mark_stale(project_folder, layout.DAMAGE)
        return
    try:
        _copy(source, backup)
    except OSError:
        # The change itself is saved, even if the disk has no room for a copy. The old copy may hold what was deleted.
        if layout.BACKUP in layout.stale(project_folder):
            files.remove(backup)


def restore(project_folder: str) -> bool:
    """Sets the damaged database aside. False if there is no sound backup, and an empty database takes its place."""
    target, backup = database.path_in(project_folder), path_in(project_folder)
    is_usable = database.is_sound(backup)
    documents.set_aside(f"{target}-journal")
    documents.set_aside(target)
    if is_usable:
        _copy(backup, target)
    else:
        documents.set_aside(backup)
        database.create(target)
    return is_usable


def damaged_copies(project_folder: str) -> list[Path]:
    """The databases that were set aside."""
    return sorted(Path(project_folder).glob(f"*.db*{documents.DAMAGED}*"))


def _copy(source: str, target: str) -> None:
    unfinished = target + files.UNFINISHED
    try:
        shutil.copy(source, unfinished)
        files.sync(unfinished)
        os.replace(unfinished, target)
    finally:
        files.remove(unfinished)
