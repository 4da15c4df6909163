"""Whether this process runs inside an agent's session, and what it may reach from there."""

import os

from warmstart import adapters
from warmstart.errors import OnlyAPersonError
from warmstart.launcher import journal
from warmstart.store import launches
from warmstart.store.project import Project


def is_inside_a_session() -> bool:
    """One of ours, or one that a CLI runs without us."""
    if journal.VARIABLE in os.environ:
        return bool(journal.enclosing())
    return any(variable in os.environ for variable in adapters.session_variables())


def is_out_of_reach(project_id: str) -> bool:
    """A session reaches only the project in which it was launched."""
    launch = launches.enclosing()
    return launch is not None and os.path.basename(launch.project_folder) != project_id


def ensure_in_reach(project: Project) -> Project:
    if is_out_of_reach(project.id):
        raise OnlyAPersonError(f"reach another project ({project.checkout.root})")
    return project
