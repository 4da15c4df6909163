import click

from warmstart.actions import amend
from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.cli.differences import as_diff, changes


@click.command()
@scope.name_argument
def undo(name: str) -> None:
    """Take back the last edit, note or refine."""
    project = scope.open_project()
    workstream = scope.workstream(project, name)
    before = current_handoff(project, workstream)
    workstream, command = amend.undo(project, workstream, scope.author())
    output.diff(as_diff(changes(before, current_handoff(project, workstream))))
    output.note(f"Took back the last {command}. {workstream.name} is at version {workstream.version}.")
