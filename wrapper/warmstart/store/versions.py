"""The numbered versions of a workstream's handoff."""

import json
from typing import Any

from warmstart.store import database
from warmstart.store.workstream import Workstream
from warmstart.text.tokens import estimate

_COLUMNS = ("version", "goal", "at", "source", "inputs", "root", "text")


def numbers(workstream: Workstream) -> list[int]:
    query = "SELECT version FROM versions WHERE workstream = ? ORDER BY version"
    return [row["version"] for row in database.rows(workstream.project_folder, query, workstream.id)]


def load(workstream: Workstream, number: int) -> dict[str, Any] | None:
    query = "SELECT * FROM versions WHERE workstream = ? AND version = ?"
    rows = database.rows(workstream.project_folder, query, workstream.id, number)
    return rows[0] | {"items": json.loads(rows[0]["items"])} if rows else None


def last(workstream: Workstream) -> dict[str, Any] | None:
    """In place of the current handoff, where that cannot be had."""
    version = load(workstream, workstream.version)
    return version | {"tokens": estimate(version["text"])} if version else None


def add(workstream: Workstream, version: dict[str, Any]) -> None:
    """Unless there is one of that number. Needs a transaction."""
    values = [version[name] for name in _COLUMNS]
    statement = "INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    database.change(workstream.project_folder, statement, workstream.id, *values, json.dumps(version["items"]).encode())


def drop_after(workstream: Workstream, number: int) -> None:
    """Needs a transaction."""
    statement = "DELETE FROM versions WHERE workstream = ? AND version > ?"
    database.change(workstream.project_folder, statement, workstream.id, number)


def confirm(workstream: Workstream, inputs: str, goal: str) -> None:
    """The latest version still stands, with these inputs and this goal. Needs a transaction."""
    statement = "UPDATE versions SET inputs = ?1, goal = ?2 WHERE workstream = ?3 AND version = ?4"
    statement += " AND (inputs != ?1 OR goal != ?2)"
    database.change(workstream.project_folder, statement, inputs, goal, workstream.id, workstream.version)


def retitle(workstream: Workstream, name: str) -> None:
    """Puts another name in the title of each version. Needs a transaction."""
    statement = "UPDATE versions SET text = replace(text, ?, ?) WHERE workstream = ?"
    titles = (f"# Handoff: {workstream.name},", f"# Handoff: {name},")
    database.change(workstream.project_folder, statement, *titles, workstream.id)
