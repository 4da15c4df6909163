"""Deleting workstreams. Of a shared one the id is kept, so that a pull does not bring it back."""

import os
import shutil

from warmstart.launcher import files
from warmstart.store import database, transactions, unread
from warmstart.store.workstream import Workstream


def ids(project_folder: str) -> set[str]:
    return {row["workstream"] for row in database.rows(project_folder, "SELECT * FROM removed")}


def remember(project_folder: str, workstream_id: str) -> None:
    database.change(project_folder, "INSERT OR IGNORE INTO removed VALUES (?)", workstream_id)


def remove(workstream: Workstream) -> None:
    """Needs a transaction."""
    if workstream.shared:
        remember(workstream.project_folder, workstream.id)
    database.change(workstream.project_folder, "DELETE FROM workstreams WHERE id = ?", workstream.id)
    unread.forget_those_of(workstream)
    remove_derived_files(workstream)


def remove_derived_files(workstream: Workstream) -> None:
    """A draft stays, and so does what was set aside as damaged."""
    transactions.will_rewrite(workstream.project_folder, workstream.id)
    shutil.rmtree(workstream.history_folder, ignore_errors=True)
    for name in ("handoff.json", "fold.json", "record.md", "opened", "lock"):
        files.remove(f"{workstream.folder}/{name}")
    if os.path.isdir(workstream.folder) and not os.listdir(workstream.folder):
        os.rmdir(workstream.folder)
