"""Opens a project for a briefing, which waits for the store only briefly."""

from collections.abc import Callable

from warmstart.capture import apps
from warmstart.capture.catch_up import catch_up, is_behind
from warmstart.home import Home
from warmstart.launcher.background import BackgroundJob
from warmstart.store import layout, nesting
from warmstart.store.project import Project
from warmstart.system.lock import BusyError

LAUNCH_PATIENCE = 2.0
BEHIND = "another session is still being saved, so the handoff may be behind."
UPGRADING = "the store is being upgraded in the background, so this briefing may lack some of it."


def open_project(home: Home, directory: str = "") -> tuple[Project, str]:
    """Also returns why it may be behind, if it is."""
    project = nesting.ensure_in_reach(Project(home, directory or None))
    apps.pick_up(project, apps.LAUNCH_PATIENCE)
    return project, bring_up_to_date(project, LAUNCH_PATIENCE) if project.settings.enabled else ""


def bring_up_to_date(project: Project, patience: float, but: str = "") -> str:
    """Captures what all launches `but` one have left. Returns why that is not done in time; it then goes on alone."""
    if not is_behind(project, but):
        return ""

    def work(report: Callable[[str], object]) -> None:
        try:
            catch_up(project, patience, but=but)
        except BusyError:
            report(BEHIND)

    job = BackgroundJob(project.home, "catching up", work)
    said = job.result(patience)
    project.read_recent()
    if said == "":
        return job.failure
    return UPGRADING if layout.MIGRATION in layout.stale(project.folder) else BEHIND
