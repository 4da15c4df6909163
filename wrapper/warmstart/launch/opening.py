"""Opens a project for a launch, which waits for the store only briefly."""

from __future__ import annotations

from warmstart.capture.catch_up import catch_up, is_behind
from warmstart.launch import nesting
from warmstart.launch.background import BackgroundJob
from warmstart.messages import say
from warmstart.store import layout
from warmstart.store.project import Project
from warmstart.system.lock import BusyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from warmstart.home import Home

CATCH_UP_PATIENCE = 2.0
BEHIND = "another session is still being saved, so the handoff may be behind."
UPGRADING = "the store is being upgraded in the background, so this briefing may lack some of it."


def open_project(home: Home, directory: str = "") -> Project:
    """The project, with what earlier and running sessions have left, as far as it can be had in time."""
    project = nesting.ensure_in_reach(Project(home, directory or None))
    if project.settings.enabled and is_behind(project):
        job = BackgroundJob(home, "catching up", lambda report: _catch_up_unless_busy(project, report))
        if (problem := job.result(CATCH_UP_PATIENCE + 0.2)) != "":
            is_upgrading = layout.MIGRATION in layout.stale(project.folder)
            say(home.as_installed(UPGRADING if is_upgrading and problem in (None, BEHIND) else problem or BEHIND))
        project.read_prepared()
    return project


def _catch_up_unless_busy(project: Project, report: Callable[[str], object]) -> None:
    try:
        catch_up(project, CATCH_UP_PATIENCE)
    except BusyError:
        report(BEHIND)
