import click

from warmstart.capture import moving
from warmstart.capture.catch_up import open_sessions
from warmstart.cli import completion, output, scope
from warmstart.errors import UsageError, WarmstartError
from warmstart.launcher import files
from warmstart.store import names, sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream, short_id
from warmstart.text.suggestions import nearest

SEE_THEM = "See a workstream's sessions:  agent log NAME --sessions"


@click.command()
@click.argument("session", required=False, default="")
@click.option("--to", "name", required=True, metavar="NAME", shell_complete=completion.names, help="The workstream.")
def move(session: str, name: str) -> None:
    """Move a session to another workstream, or to a new one.

    SESSION is any part of its id that tells it apart. By default it is this project's last.
    """
    project, name = scope.open_project(), names.checked(name)
    key = _named(project, session) if session else _last(project)
    with transaction(project):
        known = workstreams.load_all(project.folder)
        source = workstreams.owner_of(project.folder, key)
        existing = names.lookup(known, name)
        is_new = existing is None
        target = existing or Workstream(project.folder, files.new_id(), name=name, named=True)
        if not source:
            raise WarmstartError(f"session {short_id(key)} was deleted meanwhile")
        if target.id == source.id:
            raise UsageError(f"session {short_id(key)} is in {source.name} already", SEE_THEM)
        if key in open_sessions(project):
            raise WarmstartError(f"session {short_id(key)} is still running", "Quit it first.")
        moving.move(project, source, target, key)
    place = f"a new workstream, {target.name}" if is_new else target.name
    output.note(f"Moved session {short_id(key)} from {source.name} to {place}.")
    if is_new and (match := nearest(name, [other.name for other in known if other.id != source.id])):
        output.note(f"If you meant {match}:  agent move {short_id(key)} --to {match}")
    output.note(f"To take this back:  agent move {short_id(key)} --to {source.name}")


def _last(project: Project) -> str:
    keys = list(sessions.owners(project.folder))
    if not keys:
        raise scope.nothing_yet(project)
    return keys[-1]


def _named(project: Project, part: str) -> str:
    owners = sessions.owners(project.folder)
    matches = [key for key in owners if part.lower() in key]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise UsageError(f'{len(matches)} sessions match "{part}"', SEE_THEM)
    guess = nearest(part, list(map(short_id, owners)))
    hints = [f"Did you mean {guess}?"] if guess else []
    raise UsageError(f'no session "{part[:80]}" in this project', *hints, SEE_THEM)
