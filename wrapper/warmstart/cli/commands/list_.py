import time
from collections import Counter
from typing import Any

import click

from warmstart.briefing.openness import Branches
from warmstart.cli import output, scope
from warmstart.messages import age
from warmstart.store import launches, sessions, workstreams
from warmstart.store.project import Project, all_projects

_ASKED_OF_GIT = 20


@click.command("list")
@click.option("--all", "everywhere", is_flag=True, help="Of every project.")
@output.json_option
def list_workstreams(everywhere: bool, as_json: bool) -> None:
    """List this project's workstreams.

    The most recent comes first. The state is "open" while a session runs, "done" once you have said so,
    "merged and deleted" or "deleted" once its branch is, and "current" for the one that the other commands use
    by default.
    """
    if everywhere:
        scope.ensure_person("list other projects")
    here, now = scope.open_project(), time.time()
    others = [scope.caught_up(other) for other in all_projects(here.home) if other.id != here.id] if everywhere else []
    current = scope.default_workstream(here)
    rows = [row for project in (here, *others) for row in _rows(project, current.id if current else "")]
    if as_json:
        output.as_json([row | {"active": output.iso(row["active"])} for row in rows])
    elif not rows:
        output.note(str(scope.nothing_yet(here)))
    else:
        headers = ["name", "state", "active", "cli", "mode", "branch", "goal"]
        if everywhere:
            headers.insert(-1, "project")
        shown = [row | {"active": age(now - row["active"]), "state": _state(row)} for row in rows]
        output.table(
            headers, [[row[key] or "-" for key in headers] for row in shown], optional=("cli", "mode", "branch")
        )


def _state(row: dict[str, Any]) -> str:
    if row["open"]:
        return "open"
    if row["done"]:
        return "done"
    if row["branch_fate"]:
        return str(row["branch_fate"])
    return "current" if row["current"] else ""


def _rows(project: Project, current_id: str) -> list[dict[str, Any]]:
    session_counts = Counter(sessions.owners(project.folder).values())
    live = launches.open_workstreams(project.folder)
    known = workstreams.load_all(project.folder)
    branches = Branches(project)
    fates = {found.id: branches.fate_of(found) for found in known[:_ASKED_OF_GIT]}
    return [
        {
            **{
                field: getattr(found, field)
                for field in ("name", "named", "version", "active", "cli", "mode", "branch", "goal")
            },
            "sessions": session_counts[found.id],
            "current": found.id == current_id,
            "open": found.id in live,
            "done": bool(found.done),
            "branch_fate": fates.get(found.id, ""),
            "project": project.checkout.root,
        }
        for found in known
    ]
