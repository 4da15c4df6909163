"""Removes unnamed workstreams that the project has left behind, where the user has set `retention`."""

from pathlib import Path

from warmstart.messages import count
from warmstart.settings import Settings
from warmstart.store import launches, notices, passages, removed, workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream
from warmstart.system import documents
from warmstart.system.checkout import locate

DAY = 86400
# After about a year without work, the user was away or the clock is wrong. Such a pause does not count as idle time.
LONGEST_PAUSE = 360 * DAY


def prune(project: Project, now: float) -> None:
    days = _days(project)
    if not days:
        return
    with transaction(project):
        expired = _expired(project, days * DAY, now)
        if not expired:
            return
        names = ", ".join(workstream.name for workstream in expired)
        # Noted first, so that a kill cannot leave a removal untold.
        notices.leave(
            project.folder, f"removed {names}: unnamed, and idle for over {count(days, 'day')} (`retention`)."
        )
        for workstream in expired:
            removed.remove(workstream)
        passages.purge(project.folder)


def _days(project: Project) -> int:
    """0 keeps everything. A table for a subfolder cannot shorten the time for the whole project."""
    here = project.settings
    # With a mistyped setting, the user may have meant to keep everything.
    if not here.retention or here.problems:
        return 0
    at_root = Settings(project.home, *locate(project.checkout.root).places)
    if not at_root.retention or at_root.problems:
        return 0
    return max(here.retention, at_root.retention)


def _expired(project: Project, period: float, now: float) -> list[Workstream]:
    known = workstreams.load_all(project.folder)
    in_use = {launch.workstream for launch in launches.pending(project.folder)}
    work_times = sorted(min(at, now) for at in workstreams.work_times(project.folder))
    expired = []
    for workstream in known:
        if workstream.named or workstream.id in in_use:
            continue
        last_used = max(workstream.active, workstream.imported, workstream.opened)
        # What was set aside as damaged is for the user to delete.
        if _idle_time(last_used, work_times) > period and not any(
            Path(workstream.folder).rglob(f"*{documents.DAMAGED}*")
        ):
            expired.append(workstream)
    return expired


def _idle_time(last_used: float, work_times: list[float]) -> float:
    """How far the project's own work has gone on since then. The clock alone adds nothing."""
    idle = 0.0
    previous = last_used
    for at in work_times:
        if at > previous:
            if at - previous < LONGEST_PAUSE:
                idle += at - previous
            previous = at
    return idle
