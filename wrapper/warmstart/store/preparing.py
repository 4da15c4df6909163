"""Derives from the database what a launch needs."""

import time
from typing import Any

from warmstart.store import database, instincts, workstreams
from warmstart.store.instinct import injected
from warmstart.store.prepared import STALE_SECONDS, Prepared
from warmstart.store.workstream import Workstream

LATEST = 8


def current(project_folder: str) -> Prepared:
    under_way = [workstream for workstream in workstreams.load_all(project_folder) if not workstream.done]
    oldest = time.time() - STALE_SECONDS
    branches: dict[str, tuple[float, str]] = {}
    for workstream in under_way:
        for branch, at in workstream.branches.items():
            if at >= oldest and (branch not in branches or at > branches[branch][0]):
                branches[branch] = (at, workstream.id)
    document = {
        "latest": [_card(workstream) for workstream in under_way[:LATEST]],
        "branches": branches,
        "instincts": injected(instincts.load(project_folder)),
        "approvals": {row["path"]: row["digest"] for row in database.rows(project_folder, "SELECT * FROM approvals")},
        "erasures": erasures(project_folder),
    }
    return Prepared(project_folder, document)


def continued_on(project_folder: str, branch: str, head: str, now: float) -> Workstream | None:
    """The workstream that a session on this branch joins, unless told otherwise."""
    return workstreams.load(project_folder, current(project_folder).continued_on(branch, head, now))


def erasures(project_folder: str) -> list[dict[str, Any]]:
    return database.rows(project_folder, "SELECT * FROM erasures")


def _card(workstream: Workstream) -> dict[str, object]:
    return {"id": workstream.id, "name": workstream.name, "active": workstream.active, "head": workstream.head}
