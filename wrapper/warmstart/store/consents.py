"""What the user has approved or erased in a project. Each change needs a transaction."""

from collections.abc import Iterable, Mapping
from typing import Any

from warmstart.store import database


def approve(project_folder: str, digests: Mapping[str, str]) -> None:
    for path, digest in digests.items():
        database.change(project_folder, "INSERT OR REPLACE INTO approvals VALUES (?, ?)", path, digest)


def revoke_below(project_folder: str, root: str) -> None:
    """Other worktrees keep their approvals."""
    for row in database.rows(project_folder, "SELECT path FROM approvals"):
        if row["path"].startswith(f"{root}/"):
            database.change(project_folder, "DELETE FROM approvals WHERE path = ?", row["path"])


def add_erasures(project_folder: str, marks: Iterable[Mapping[str, Any]]) -> None:
    for mark in marks:
        values = (mark["salt"], mark["length"], mark["hint"], mark["digest"])
        database.change(project_folder, "INSERT OR IGNORE INTO erasures VALUES (?, ?, ?, ?)", *values)
