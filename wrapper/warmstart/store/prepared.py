"""What a launch needs of a project, in one small file that each change renews. So a launch opens no database."""

from __future__ import annotations

from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STALE_SECONDS = 7 * 86400
INHERIT_SECONDS = 2 * 3600
FILE = "recent.json"
_SHAPE = {"latest": [{"id": str, "name": str, "active": float, "head": str}], "branches": dict}


class Prepared:
    def __init__(self, project_folder: str, document: dict[str, Any]) -> None:
        self.path = f"{project_folder}/{FILE}"
        self.document = document
        self.latest: list[dict[str, Any]] = document.get("latest", [])
        """The most recent workstreams that are not done."""
        self.branches: dict[str, tuple[float, str]] = document.get("branches", {})
        """For each branch, the time and the id of its latest workstream."""
        self.instincts: list[Any] = document.get("instincts", [])
        self.approvals: dict[str, str] = document.get("approvals", {})
        self.erasures: list[dict[str, Any]] = document.get("erasures", [])

    def save(self) -> None:
        files.write(self.path, self.document, durable=False)

    def continued_on(self, branch: str, head: str, now: float) -> str:
        """The id of the workstream that a session on this branch joins, unless told otherwise. Empty if none."""
        at, chosen = self.branches.get(branch, (0.0, ""))
        if list(self.branches) == [""]:  # All the work so far was before `git init`.
            at, chosen = self.branches[""]
        if now - at <= STALE_SECONDS:
            return chosen
        for card in self.latest:
            if card["head"] == head and now - card["active"] <= INHERIT_SECONDS:
                return str(card["id"])
        return ""

    def clock_shift(self, now: float) -> float:
        """What to add to the time, after the clock was set back, for new work to count as the newest."""
        ahead: float = self.latest[0]["active"] - now if self.latest else 0.0
        return ahead + 1 if ahead > 0 else 0.0


def read(project_folder: str) -> Prepared:
    """Empty if the file is missing or damaged."""
    return Prepared(project_folder, files.read(f"{project_folder}/{FILE}", _SHAPE) or {})
