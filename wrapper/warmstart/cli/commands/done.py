import click

from warmstart.actions import amend
from warmstart.cli import output, scope


@click.command()
@scope.name_argument
def done(name: str) -> None:
    """Call a workstream finished, so that no session is given it unasked."""
    project = scope.open_project()
    workstream = scope.workstream(project, name)
    amend.set_done(project, workstream, True)
    output.note(f"{workstream.name} is done. To open it again:  agent --resume {workstream.name}")
