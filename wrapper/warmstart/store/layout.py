"""What a project's folder holds, and which of its derived files are out of date."""

import os
from pathlib import Path

from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.system import documents

DATABASE = "store.db"
BACKUP = "backup.db"
# Beside a workstream's id and the backup, these can be marked as stale.
PREPARED, DAMAGE, MIGRATION = "prepared", "damage", "migration"
# A project has these before its first capture.
_WITHOUT_DATABASE = ("project.json", "below.json", "lock", "launches", "briefings", "plans", "notices", "stale")


class UnavailableError(WarmstartError):
    """The database must first be upgraded or restored."""


def lacks_database(project_folder: str) -> bool:
    """Whether work is stored there with no database, as after an upgrade or a loss."""
    if os.path.exists(f"{project_folder}/{DATABASE}"):
        return False
    for name in files.stems(project_folder):
        if name not in _WITHOUT_DATABASE and files.UNFINISHED not in name and documents.DAMAGED not in name:
            return True
    return False


def mark_stale(project_folder: str, what: str) -> None:
    """Comes before a derived file is written, so that a kill leaves a sign of the unfinished work."""
    files.make_folder(f"{project_folder}/stale")
    os.close(os.open(f"{project_folder}/stale/{what}", os.O_WRONLY | os.O_CREAT, 0o600))


def mark_fresh(project_folder: str, what: str) -> None:
    files.remove(f"{project_folder}/stale/{what}")


def stale(project_folder: str) -> list[str]:
    return files.stems(f"{project_folder}/stale")


def discard_plans(project_folder: str) -> None:
    """The plans that were prepared for launches hold briefings, which must not outlast a change."""
    for path in Path(project_folder, "plans").glob("*.json"):
        path.unlink(missing_ok=True)
