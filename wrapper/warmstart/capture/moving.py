"""Takes a session out of its workstream. Needs the project's lock."""

import time

from warmstart.capture.publish import publish
from warmstart.store import sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.sessions import StoredSession
from warmstart.store.workstreams import Workstream
from warmstart.system import files


def move(project: Project, source: Workstream, target: Workstream, key: str, stored: StoredSession) -> None:
    record, origin = stored.record, stored.origin
    is_last = all(record.ended >= other["ended"] for other in source.sessions.values())
    branch = source.branch if is_last or record.branch in ("", "HEAD") else record.branch
    at = source.active if is_last and source.active > source.edited else record.ended
    target.save()
    sessions.hand_over(source, target, key)
    target.branches[branch] = max(at, target.branches.get(branch, 0))
    target.base, target.done = target.base or record.head or source.base, 0.0
    if at >= target.active or not target.cli:
        target.active, target.branch, target.head = at, branch, source.head if is_last else record.head
        target.cli, target.source, target.mode = origin.cli, origin.title, origin.mode
    publish(project, target, "agent move")
    _settle(project, source, "agent move")


def discard(project: Project, source: Workstream, key: str) -> None:
    """For a session that has been stored elsewhere."""
    source.sessions.pop(key, None)
    source.save()
    files.remove(f"{source.history_folder}/{key}.md")
    files.remove(sessions.path_of(source, key))
    _settle(project, source, "")


def _settle(project: Project, workstream: Workstream, cause: str) -> None:
    """It goes back to the last session that it still has."""
    if last := workstream.last_session:
        workstream.cli, workstream.source, workstream.mode = last["cli"], last["source"], last["mode"]
        workstream.active = min(workstream.active, max(last["ended"], workstream.edited))
        workstream.branches = {branch: min(at, workstream.active) for branch, at in workstream.branches.items()}
    is_empty = not (workstream.session_keys() or workstream.edited)
    if workstream.shared or not is_empty:
        workstream.done = time.time() if is_empty else workstream.done
        publish(project, workstream, cause)
    else:
        workstreams.delete(workstream)
    Recent(project.folder, rebuild=True).save(time.time())
