import click

from warmstart.actions import amend
from warmstart.cli import completion, output, scope
from warmstart.store import names


@click.command()
@click.argument("name")
@click.argument("workstream", required=False, default="", shell_complete=completion.names)
def alias(name: str, workstream: str) -> None:
    """Name a workstream."""
    project = scope.open_project()
    found = scope.workstream(project, workstream)
    old = found.name
    found = amend.rename(project, found, names.checked(name))
    output.note(f"{old} is now {found.name}. Pick it up from anywhere in the project:  agent --resume {found.name}")
