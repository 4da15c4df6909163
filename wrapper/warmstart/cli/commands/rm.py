import shutil

import click

from warmstart.capture import learning, portable
from warmstart.cli import completion, output, scope
from warmstart.errors import WarmstartError
from warmstart.messages import count
from warmstart.store import backups, launches, names, passages, removed, sessions, workstreams
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream


@click.command()
@click.argument("name", shell_complete=completion.names)
@scope.yes_option
def rm(name: str, yes: bool) -> None:
    """Delete a workstream. What only it taught goes too. The CLIs' own transcripts stay."""
    scope.ensure_person("delete a workstream")
    project = scope.open_project()
    found = names.find(project, name)
    _ensure_closed(found)
    contents = f"{count(len(sessions.keys(found)), 'session')}, {count(found.version, 'version')}"
    scope.confirm(f"Delete {found.name} ({contents})?", yes)
    scope.caught_up(project)
    with transaction(project):
        _ensure_closed(found)
        if workstreams.reloaded(found).version != found.version:
            raise WarmstartError(
                f"{found.name} has changed since the question, so it is kept", "Look at it, and ask again."
            )
        learning.unlearn(project, sessions.keys(found))
        removed.remove(found)
        passages.purge(project.folder)
    shutil.rmtree(found.folder, ignore_errors=True)
    portable.remove_state_file(project, found.id)
    output.note(f"Deleted {found.name}.")
    for path in backups.damaged_copies(project.folder):
        output.note(f"This damaged copy may still hold it, until you delete that: {path}")
    if found.shared:
        output.note(f"The remote still has it. To take it off there:  agent push --delete {found.id}")
        output.note(f"A pull leaves it out, unless you name it:  agent pull {found.name}")


def _ensure_closed(workstream: Workstream) -> None:
    if workstream.id in launches.workstreams_yet_to_be_written(workstream.project_folder):
        raise WarmstartError(f"{workstream.name} has a session that is still running", "Quit that session first.")
