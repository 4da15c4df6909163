"""Which project and workstream a launch's session belongs to."""

import os
from collections import Counter
from pathlib import Path

from warmstart.adapters.transcripts import Transcript
from warmstart.handoff.session.record import Session
from warmstart.handoff.state.belonging import is_unrelated
from warmstart.store import edits, launches, names, preparing, sessions, workstreams
from warmstart.store.identity import project_id
from warmstart.store.launches import Launch
from warmstart.store.project import Project, stored_project
from warmstart.store.workstream import Workstream
from warmstart.system import files
from warmstart.system.checkout import Checkout

_SESSIONS_COMPARED = 6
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
    began, record = launch.header["directory"], session.record
    changes = (step.text for turn in record.turns for step in turn.of_kind("changed", "deleted"))
    folders = Counter(os.path.dirname(os.path.join(record.root, path)) for path in changes).most_common(_MOST_FOLDERS)
    went_to, roots = Checkout(record.cwd or began, ignored_too=True), Counter[str]()
    if not folders and went_to.common_dir and not Checkout(began).common_dir:
        folders = [(went_to.root, 1)]
    for folder, count in folders:
        checkout = Checkout(folder, ignored_too=True)
        if not checkout.common_dir or _is_within(began, checkout.root):
            roots[began] += count * bool(checkout.common_dir or _is_within(checkout.root, began))
        elif checkout.root == went_to.root or _is_within(checkout.root, began):
            roots[checkout.root] += count
    chosen = [root for root, count in roots.most_common() if count and os.path.isdir(root)]
    if not chosen:
        return Project(project.home, began) if _was_lent_in_vain(project, launch, session) else project
    if any(project_id(project.home, Checkout(root)) == project.id for root in chosen):
        return project
    return Project(project.home, began if began in chosen else chosen[0])


def _was_lent_in_vain(project: Project, launch: Launch, session: Session) -> bool:
    """A launch in the folder above was given this project's handoff, and its session is about something else."""
    is_lent = not _is_within(launch.header["directory"], launch.header["root"])
    workstream = workstreams.load(project.folder, launch.header["workstream"]) if is_lent else None
    return bool(workstream and _is_unrelated_to(project, workstream, session))


def joined(project: Project, launch: Launch) -> Workstream:
    """Chosen at the first capture, so that a launch with no message leaves nothing, and two at once end up together."""
    header = launch.header
    found = workstreams.load(project.folder, launch.workstream)
    if not found and header["name"]:
        found = names.lookup(workstreams.load_all(project.folder), header["name"])
    elif not found and not launch.workstream:
        found = preparing.continued_on(project.folder, header["branch"], header["head"], header["at"] + header["shift"])
    workstream = found or begun(project, launch.workstream, header["name"])
    if workstream.id != launch.workstream:
        launch.note(workstream=workstream.id)
    return workstream


def joined_in(project: Project, launch: Launch, checkout: Checkout) -> Workstream:
    """For a session in another checkout than its launch's, which inherits nothing from where the launch was."""
    began = launch.header["at"] + launch.header["shift"]
    return preparing.continued_on(project.folder, checkout.label, "unrelated", began) or begun(project)


def begun(project: Project, chosen_id: str = "", name: str = "") -> Workstream:
    """It is stored with its first session."""
    return Workstream(project.folder, chosen_id or files.new_id(), name=name, named=bool(name))


def must_leave(project: Project, launch: Launch, workstream: Workstream, session: Session) -> bool:
    """Unrelated work leaves alone a workstream that has a name, or that another terminal is working on."""
    others = {key: about for key, about in sessions.latest(workstream).items() if key != session.key}
    began = launch.header["at"] + launch.header["shift"]
    is_shared = any(about.ended > began and key not in launch.values("placed") for key, about in others.items())
    is_open = any(
        other.id != launch.id and other.workstream == workstream.id for other in launches.running(project.folder)
    )
    return (workstream.named or is_shared or is_open) and _is_unrelated_to(project, workstream, session)


def _is_unrelated_to(project: Project, workstream: Workstream, session: Session) -> bool:
    keys = [key for key in sessions.latest(workstream) if key != session.key][-_SESSIONS_COMPARED:]
    earlier = [stored.for_fold(key) for key in keys if (stored := sessions.load(project.folder, key))]
    notes = [edit.text for edit in edits.load(workstream, project.checkout.root) if edit.action == "add"]
    return is_unrelated(session, earlier, notes)


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
