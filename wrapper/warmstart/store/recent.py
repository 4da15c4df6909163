"""A project's recent workstreams in one small file, so that a launch costs the same however long the history."""

from __future__ import annotations

from warmstart.store import workstreams
from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.store.workstreams import Workstream

STALE_SECONDS = 7 * 86400
INHERIT_SECONDS = 2 * 3600
LATEST = 8
SHAPE = {
    "latest": [{"id": str, "name": str, "active": float, "head": str}],
    "branches": dict,
}


class Recent:
    def __init__(self, project_folder: str, rebuild: bool = False) -> None:
        self.project_folder = project_folder
        self.path = f"{project_folder}/recent.json"
        document = None if rebuild else files.read(self.path, SHAPE)
        self.latest: list[dict[str, Any]] = document["latest"] if document else []
        self.branches: dict[str, tuple[float, str]] = document["branches"] if document else {}
        if not document:
            for workstream in workstreams.load_all(project_folder):
                self.add(workstream)

    def add(self, workstream: Workstream) -> None:
        if workstream.done:
            return
        card = {"id": workstream.id, "name": workstream.name, "active": workstream.active, "head": workstream.head}
        others = (other for other in self.latest if other["id"] != workstream.id)
        self.latest = sorted([card, *others], key=lambda entry: -entry["active"])[:LATEST]
        for branch, at in workstream.branches.items():
            if branch not in self.branches or at >= self.branches[branch][0]:
                self.branches[branch] = (at, workstream.id)

    def save(self, now: float) -> None:
        fresh = {branch: entry for branch, entry in self.branches.items() if now - entry[0] <= STALE_SECONDS}
        files.write(self.path, {"latest": self.latest, "branches": fresh}, durable=False)

    def continued_on(self, branch: str, head: str, now: float) -> Workstream | None:
        """The workstream that a session on this branch joins, unless told otherwise."""
        at, chosen = self.branches.get(branch, (0.0, ""))
        if list(self.branches) == [""]:  # All the work so far was before `git init`.
            at, chosen = self.branches[""]
        if now - at > STALE_SECONDS:
            heirs = (card for card in self.latest if card["head"] == head and now - card["active"] <= INHERIT_SECONDS)
            chosen = next((card["id"] for card in heirs), "")
        found = workstreams.load(self.project_folder, chosen)
        return None if found and found.done else found

    def clock_shift(self, now: float) -> float:
        """What to add to the time, after the clock was set back, for new work to count as the newest."""
        ahead: float = self.latest[0]["active"] - now if self.latest else 0.0
        return ahead + 1 if ahead > 0 else 0.0
