"""Gets a launch its plan: the one that the last session prepared, if nothing that it was made from has changed.

`briefing/planning.py` makes plans, and says what each field means.
"""

from __future__ import annotations

import os
import time

from warmstart.errors import UsageError, WarmstartError
from warmstart.launcher import files, journal, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from warmstart.home import Home

# Planning has shorter limits of its own for the store and for git. This one is for a disk that hangs.
PLANNING_PATIENCE = 10.0
GIT_PATIENCE = 0.15


def plan_for(home: Home, order: dict[str, Any]) -> dict[str, Any]:
    return kept_plan(home, order) or new_plan(home, order)


def path_of(home: Home, order: dict[str, Any]) -> str:
    return f"{home.cache}/plans/{files.checksum(quick_json.dumps(order))}.json"


def kept_plan(home: Home, order: dict[str, Any]) -> dict[str, Any] | None:
    try:
        with open(path_of(home, order), "rb") as file:
            plan: dict[str, Any] = quick_json.loads(file.read())
        return plan if not journal.enclosing() and holds(plan["basis"]) else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None  # It is missing or damaged, and is simply made again.


def holds(basis: dict[str, Any]) -> bool:
    """Whether all that a plan was made from is still the same."""
    if not basis["git_question"]:
        return _holds_without_git(basis)
    from warmstart.launcher.git_process import Question

    question = Question(*basis["git_question"])
    try:
        # Git takes some milliseconds, in which a launch can load what it needs next.
        import warmstart.launcher.terminal.relay  # noqa: F401

        is_same = _holds_without_git(basis)
    finally:
        said = question.answer(GIT_PATIENCE)
    return is_same and files.checksum(os.fsencode(said)) == basis["git_checksum"]


def _holds_without_git(basis: dict[str, Any]) -> bool:
    if not basis["since"] <= time.time() < basis["until"]:
        return False
    if any(files.stamp(path) != stamp for path, stamp in basis["stamps"].items()):
        return False
    if any(os.environ.get(name) != value for name, value in basis["variables"].items()):
        return False
    return not any(files.stems(folder, suffix) for folder, suffix in basis["no_files"].items())


def git_checksum(question: list[str]) -> str:
    """`question` is a folder, and then git's arguments."""
    from warmstart.launcher.git_process import answer

    return files.checksum(os.fsencode(answer(*question, patience=GIT_PATIENCE)))


def new_plan(home: Home, order: dict[str, Any]) -> dict[str, Any]:
    """Made in another process, whose imports, hangs and crashes cannot touch the user's session."""
    import gc

    from warmstart.launcher.background import BackgroundJob

    def work(report: Callable[[str], object]) -> None:
        gc.disable()  # The user is waiting, and this process ends in a moment.
        from warmstart.briefing.keeping import answer

        report(answer(home, order))

    job = BackgroundJob(home, "preparing a launch", work)
    reply = job.result(PLANNING_PATIENCE)
    if not reply:
        raise UnplannedError(job.problem or "preparing the briefing took too long")
    plan: dict[str, Any] = quick_json.loads(reply.encode())
    if "refusal" in plan:
        raise UsageError(plan["refusal"])
    return plan


class UnplannedError(WarmstartError):
    """Planning failed, and has logged why."""
