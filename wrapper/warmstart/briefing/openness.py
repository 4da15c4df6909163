"""Whether a piece of work is still open, by what its last session left and by what git shows now."""

import time
from math import inf
from typing import Any, Literal

from msgspec import Struct

from warmstart.handoff.snapshot import Snapshot
from warmstart.launcher.git_process import answer
from warmstart.store.names import TRUNK_BRANCHES
from warmstart.store.project import Project
from warmstart.store.recent import Card
from warmstart.store.workstream import Workstream
from warmstart.text.patterns import deferred

Fate = Literal["", "merged and deleted", "deleted", "gone"]
# A file's time can be a little later than the end of the session that wrote it.
_SLACK = 2.0
# Our own label would only be doubled by these.
_LABEL = deferred(r"(?i)\A(?:next(?: steps?)?|left|remaining|(?:still |left )?to ?do): +")


class Standing(Struct, frozen=True):
    is_open: bool
    state: str
    """In a few words, such as "open, uncommitted" or "committed"."""
    left: list[str] = []


def standing_of(handoff: dict[str, Any], now: Snapshot, fate: Fate, is_running: bool) -> Standing:
    """`is_running` says that a session is at work on it."""
    outline = handoff.get("outline")
    if is_running:
        return Standing(True, "running", outline["left"] if outline else [])
    if fate:
        return Standing(False, f"branch {fate}")
    if not outline:
        return Standing(True, "open")
    if is_open(handoff, now):
        return Standing(True, "open, uncommitted" if is_uncommitted(handoff, now) else "open", outline["left"])
    return Standing(False, "committed" if outline["is_committed"] else "finished")


def left_line(left: list[str]) -> str:
    return "Left: " + "; ".join(_LABEL.sub("", text).rstrip(".。") for text in left)


def is_open(handoff: dict[str, Any], now: Snapshot) -> bool:
    """A turn was cut off, or something is asked, left to do or uncommitted."""
    return "outline" not in handoff or handoff["outline"]["is_unfinished"] or is_uncommitted(handoff, now)


def is_uncommitted(handoff: dict[str, Any], now: Snapshot) -> bool:
    edited = handoff["outline"]["edited"]
    last: Snapshot = handoff["git"]
    seen = now if now["root"] == last["root"] and now["status"] else last
    status = seen["status"]
    if not status or status["count"] > len(status["files"]):
        return bool(edited)
    for file in status["files"]:
        # Git names a new folder, and not the files in it.
        is_ours = any(
            path == file["path"] or (file["path"][-1:] == "/" and path.startswith(file["path"])) for path in edited
        )
        # After a commit, a later change to the same file belongs to other work.
        if is_ours and (seen["head"] == last["head"] or file["at"] <= handoff["workstream"]["active"] + _SLACK):
            return True
    return False


class Branches:
    """What has become of the branches on which work was done."""

    def __init__(self, project: Project, deadline: float = inf) -> None:
        """After the `time.monotonic` of `deadline`, git is not asked how a branch went."""
        self._deadline = deadline
        self._root = project.checkout.root
        self._names = set(self._listed()) if project.checkout.git_dir else set()

    def fate_of(self, work: Workstream | Card) -> Fate:
        """Empty if its branch is still there, or if git cannot tell. One without a commit may just be renamed."""
        is_gone = bool(self._names) and work.branch not in self._names and not work.branch.startswith("(")
        if not is_gone or not work.branch or not work.head or work.head == work.base:
            return ""
        if time.monotonic() > self._deadline:
            return "gone"
        if not answer(self._root, "rev-parse", "--quiet", "--verify", f"{work.head}^{{commit}}"):
            return ""  # It was made on another machine.
        holders = self._listed(f"--contains={work.head}")
        if any(name in TRUNK_BRANCHES for name in holders):
            return "merged and deleted"
        return "" if holders else "deleted"

    def _listed(self, *filters: str) -> list[str]:
        """Local and remote branches, without the remote's name."""
        references = answer(self._root, "for-each-ref", "--format=%(refname)", *filters, "refs/heads", "refs/remotes")
        names = []
        for reference in references.splitlines():
            parts_before_name = 2 if reference.startswith("refs/heads/") else 3
            names.append(reference.split("/", parts_before_name)[-1])
        return names
