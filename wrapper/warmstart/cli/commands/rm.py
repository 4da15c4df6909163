import time

import click

from warmstart.capture import portable
from warmstart.cli import completion, output, scope
from warmstart.errors import WarmstartError
from warmstart.messages import count
from warmstart.store import launches, names, removed
from warmstart.store.recent import Recent


@click.command()
@click.argument("name", shell_complete=completion.names)
@scope.yes_option
def rm(name: str, yes: bool) -> None:
    """Delete a workstream. The CLIs' own transcripts stay, and so do instincts."""
    scope.ensure_person("delete a workstream")
    project = scope.open_project()
    found = names.find(project, name)
    if found.id in launches.open_workstreams(project.folder):
        raise WarmstartError(f"{found.name} is open in a running session", "Quit that session first.")
    contents = f"{count(len(found.session_keys()), 'session')}, {count(found.version, 'version')}"
    scope.confirm(f"Delete {found.name} ({contents})?", yes)
    with project.lock():
        removed.remove(project.folder, found)
        portable.remove_state_file(project, found.id)
        Recent(project.folder, rebuild=True).save(time.time())
    output.note(f"Deleted {found.name}.")
    if found.shared:
        output.note(f"The remote still has it. To take it off there:  agent push --delete {found.id}")
        output.note(f"A pull leaves it out, unless you name it:  agent pull {found.name}")
