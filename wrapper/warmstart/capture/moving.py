"""Takes a session out of its workstream. Needs a transaction."""

import time

from warmstart.capture.publish import publish
from warmstart.store import removed, sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream
from warmstart.store.workstreams import Stop


def move(project: Project, source: Workstream, target: Workstream, key: str) -> None:
    """Its branch, CLI and time go with it."""
    workstreams.add(target)
    workstreams.update(target, done=0.0)
    sessions.move(target, key)
    about = sessions.about(project.folder, key)
    if about and not workstreams.has_stop(project.folder, key):  # It was pulled.
        origin = about.origin
        workstreams.add_stop(
            target, key, Stop(about.ended, source.branch, "", "", origin.cli, origin.title, origin.mode)
        )
    publish(project, target, "agent move")
    settle(project, source, "agent move")


def settle(project: Project, workstream: Workstream, cause: str = "") -> None:
    """For one that has lost a session. If nothing is left it goes, unless others know it and must hear of that."""
    workstream = workstreams.reloaded(workstream)
    is_empty = not (sessions.keys(workstream) or workstream.edited)
    if is_empty and not workstream.shared:
        removed.remove(workstream)
        return
    if is_empty:
        workstreams.update(workstream, done=time.time())
    publish(project, workstream, cause)
