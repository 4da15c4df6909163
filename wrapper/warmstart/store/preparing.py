"""Derives from the database what a briefing needs."""

import time
from typing import Any

from warmstart.store import database, instincts, sessions, workstreams
from warmstart.store.instinct import injected
from warmstart.store.recent import STALE_SECONDS, Card, Recent
from warmstart.store.workstream import Workstream

LATEST = 20
MOST_BRANCHES = 200


def current(project_folder: str) -> Recent:
    """It has the latest workstreams, and the latest of each branch that was worked on lately."""
    under_way = [workstream for workstream in workstreams.load_all(project_folder) if not workstream.done]
    oldest = time.time() - STALE_SECONDS
    latest_by_branch: dict[str, tuple[float, str]] = {}
    for workstream in under_way:
        for branch, at in workstream.branches.items():
            if at >= oldest:
                latest_by_branch[branch] = max(latest_by_branch.get(branch, (0.0, "")), (at, workstream.id))
    wanted = {workstream.id for workstream in under_way[:LATEST]}
    wanted.update(workstream_id for _, workstream_id in sorted(latest_by_branch.values())[-MOST_BRANCHES:])
    return Recent(
        cards=[_card(workstream) for workstream in under_way if workstream.id in wanted],
        instincts=injected(instincts.load(project_folder)),
        approvals={row["path"]: row["digest"] for row in database.rows(project_folder, "SELECT * FROM approvals")},
        erasures=erasures(project_folder),
        is_known=True,
    )


def erasures(project_folder: str) -> list[dict[str, Any]]:
    return database.rows(project_folder, "SELECT * FROM erasures")


def _card(workstream: Workstream) -> Card:
    last = sessions.last(workstream)
    origin = last.origin if last and not last.origin.author else None
    return Card(
        id=workstream.id,
        name=workstream.name,
        goal=workstream.goal,
        active=workstream.active,
        branch=workstream.branch,
        head=workstream.head,
        base=workstream.base,
        branches=workstream.branches,
        root=origin.root if origin else "",
        package=origin.package if origin else "",
    )
