"""Which project a session belongs to, where that may not be the one in which it was launched."""

import os
from collections import Counter
from pathlib import Path

from warmstart.adapters.transcripts import Transcript
from warmstart.capture.placing import is_unrelated_to
from warmstart.handoff.session.record import Session
from warmstart.store import workstreams
from warmstart.store.identity import project_id
from warmstart.store.launches import Launch
from warmstart.store.project import Project, stored_project
from warmstart.system.checkout import locate

_MOST_FOLDERS = 30


def project_holding(project: Project, key: str) -> Project | None:
    """Any project that has stored the session. Its page in the history shows that without opening each database."""
    path = next(Path(project.home.projects).glob(f"*/workstreams/*/history/{key}.md"), None)
    return stored_project(project.home, path.parents[3].name) if path else None


def home_of_resumed(project: Project, transcript: Transcript, key: str) -> Project:
    """A session stays with its own project, wherever it is resumed."""
    if workstreams.owner_of(project.folder, key):
        return project
    own = project_holding(project, key)
    own = own or (Project(project.home, transcript.cwd) if os.path.isdir(transcript.cwd) else project)
    return project if own.id == project.id else own


def project_worked_in(project: Project, launch: Launch, session: Session) -> Project:
    """Another than `project`, if the session changed nothing there and went to work somewhere else."""
    began, record = launch.header.directory, session.record
    changes = (step.text for turn in record.turns for step in turn.of_kind("changed", "deleted"))
    folders = Counter(os.path.dirname(os.path.join(record.root, path)) for path in changes).most_common(_MOST_FOLDERS)
    went_to, roots = locate(record.cwd or began, ignored_too=True), Counter[str]()
    if not folders and went_to.common_dir and not locate(began).common_dir:
        folders = [(went_to.root, 1)]
    for folder, count in folders:
        checkout = locate(folder, ignored_too=True)
        if not checkout.common_dir or _is_within(began, checkout.root):
            roots[began] += count * bool(checkout.common_dir or _is_within(checkout.root, began))
        elif checkout.root == went_to.root or _is_within(checkout.root, began):
            roots[checkout.root] += count
    chosen = [root for root, count in roots.most_common() if count and os.path.isdir(root)]
    if not chosen:
        return Project(project.home, began) if _was_lent_in_vain(project, launch, session) else project
    if any(project_id(project.home, locate(root)) == project.id for root in chosen):
        return project
    return Project(project.home, began if began in chosen else chosen[0])


def _was_lent_in_vain(project: Project, launch: Launch, session: Session) -> bool:
    """A launch in the folder above was given this project's handoff, and its session is about something else."""
    is_lent = not _is_within(launch.header.directory, launch.header.root)
    workstream = workstreams.load(project.folder, launch.header.workstream) if is_lent else None
    return bool(workstream and is_unrelated_to(project, workstream, session))


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
