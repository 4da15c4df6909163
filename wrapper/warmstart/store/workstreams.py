"""Queries and changes of workstreams. A change needs a transaction."""

from msgspec import Struct
from msgspec.structs import astuple, replace

from warmstart.store import database
from warmstart.store.workstream import Workstream, with_facts

# A stop without a CLI, such as a note's, only counts where there is no other.
_WITH_FACTS = """
    SELECT w.id, name, named, renamed, done, imported, shared, last.branch, last.head, last.cli, last.source, last.mode,
        (SELECT max(at) FROM stops WHERE workstream = w.id) AS stopped,
        (SELECT base FROM stops WHERE workstream = w.id AND base != '' ORDER BY at LIMIT 1) AS base,
        (SELECT max(changed) FROM edits WHERE workstream = w.id) AS edited,
        (SELECT max(version) FROM versions WHERE workstream = w.id) AS version,
        (SELECT goal FROM versions WHERE workstream = w.id ORDER BY version DESC LIMIT 1) AS goal
    FROM workstreams AS w
    LEFT JOIN stops AS last
        ON last.id = (SELECT id FROM stops WHERE workstream = w.id ORDER BY cli != '' DESC, at DESC, id DESC LIMIT 1)
"""
_BRANCHES = "SELECT workstream, branch, max(at) AS at FROM stops WHERE claims_branch {} GROUP BY workstream, branch"


class Stop(Struct, frozen=True):
    """Where work stood at a moment."""

    at: float
    branch: str
    head: str = ""
    base: str = ""
    cli: str = ""
    source: str = ""
    mode: str = ""
    claims_branch: bool = True


def load(project_folder: str, workstream_id: str) -> Workstream | None:
    rows = database.rows(project_folder, f"{_WITH_FACTS} WHERE w.id = ?", workstream_id)
    branches = database.rows(project_folder, _BRANCHES.format("AND workstream = ?"), workstream_id)
    return next(iter(_assembled(project_folder, rows, branches)), None)


def load_all(project_folder: str) -> list[Workstream]:
    """The most recently active first, and those that are done last."""
    rows = database.rows(project_folder, _WITH_FACTS)
    found = _assembled(project_folder, rows, database.rows(project_folder, _BRANCHES.format("")))
    return sorted(found, key=lambda workstream: (bool(workstream.done), -workstream.active, workstream.id))


def reloaded(workstream: Workstream) -> Workstream:
    """As it stands now, or as it was if it is not stored."""
    return load(workstream.project_folder, workstream.id) or workstream


def owner_of(project_folder: str, session_key: str) -> Workstream | None:
    rows = database.rows(project_folder, "SELECT workstream FROM sessions WHERE key = ?", session_key)
    return load(project_folder, rows[0]["workstream"]) if rows else None


def add(workstream: Workstream) -> None:
    """Unless it is stored already."""
    statement = "INSERT OR IGNORE INTO workstreams (id, name, named) VALUES (?, ?, ?)"
    database.change(workstream.project_folder, statement, workstream.id, workstream.name, workstream.named)


def update(workstream: Workstream, **columns: str | float) -> None:
    assignments = ", ".join(f"{name} = ?" for name in columns)
    statement = f"UPDATE workstreams SET {assignments} WHERE id = ?"
    database.change(workstream.project_folder, statement, *columns.values(), workstream.id)


def add_stop(workstream: Workstream, session_key: str | None, stop: Stop) -> None:
    """It replaces that session's earlier stop on the branch, except for the commit at which the work began."""
    folder, place = workstream.project_folder, (workstream.id, session_key, stop.branch)
    same_place = "FROM stops WHERE workstream = ? AND session IS ? AND branch = ?"
    if earlier := database.rows(folder, f"SELECT * {same_place}", *place):
        if earlier[0]["at"] > stop.at:
            return
        stop = replace(stop, base=earlier[0]["base"] or stop.base)
        database.change(folder, f"DELETE {same_place}", *place)
    statement = "INSERT INTO stops VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    database.change(folder, statement, workstream.id, session_key, *astuple(stop))


def branches_without(workstream: Workstream, session_key: str) -> set[str]:
    """Those on which its other sessions stopped."""
    query = "SELECT DISTINCT branch FROM stops WHERE workstream = ? AND session IS NOT ?"
    return {row["branch"] for row in database.rows(workstream.project_folder, query, workstream.id, session_key)}


def has_stop(project_folder: str, session_key: str) -> bool:
    return bool(database.rows(project_folder, "SELECT 1 FROM stops WHERE session = ? LIMIT 1", session_key))


def work_times(project_folder: str) -> list[float]:
    query = "SELECT at FROM stops UNION SELECT ended FROM sessions UNION SELECT changed FROM edits"
    return [row["at"] for row in database.rows(project_folder, query)]


def _assembled(project_folder: str, rows: list[database.Row], branches: list[database.Row]) -> list[Workstream]:
    found = {}
    for row in rows:
        facts = {name: value for name, value in row.items() if value is not None}
        facts["named"] = bool(row["named"])
        facts["active"] = max(row["stopped"] or 0.0, row["edited"] or 0.0)
        found[row["id"]] = with_facts(project_folder, row["id"], facts)
    for row in branches:
        if row["workstream"] in found:
            found[row["workstream"]].branches[row["branch"]] = row["at"]
    return list(found.values())
