"""Whether this process runs inside an agent's session, and what it may reach from there."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.errors import OnlyAPersonError
from warmstart.store import launches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.home import Home
    from warmstart.store.project import Project


def is_inside_a_session(home: Home) -> bool:
    """One of ours, or one that a CLI runs without us."""
    if launches.VARIABLE in os.environ:
        return launches.enclosing() is not None
    return any(variable in os.environ for variable in adapters.declared_by_all("session_variables", home.cache))


def is_out_of_reach(project_id: str) -> bool:
    """A session reaches only the project in which it was launched."""
    launch = launches.enclosing()
    return launch is not None and os.path.basename(launch.project_folder) != project_id


def ensure_in_reach(project: Project) -> Project:
    if is_out_of_reach(project.id):
        raise OnlyAPersonError(f"reach another project ({project.checkout.root})")
    return project
