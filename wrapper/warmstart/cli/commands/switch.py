import click

from warmstart import adapters
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError
from warmstart.launcher import run
from warmstart.launcher.request import Request
from warmstart.running import successor
from warmstart.text.suggestions import unknown


@click.command()
@click.argument("cli", required=False, default="", shell_complete=click.Choice(adapters.names()).shell_complete)
def switch(cli: str) -> None:
    """Go on with the current workstream at once, in another CLI.

    By default that is the first installed one that is not known to be at its usage limit.
    """
    if cli and cli not in adapters.names():
        raise unknown("CLI", cli, adapters.names())
    scope.ensure_person("start another CLI on this work")
    project = scope.open_project()
    workstream = scope.workstream(project, "")
    if not (cli := cli or successor.successor(project, workstream.cli)):
        raise WarmstartError(successor.why_none(project, workstream.cli).rstrip("."), "To try one anyway, name it.")
    if reset := successor.until(project, cli):
        output.note(f"{cli} may be at its usage limit{reset}.")
    request = Request(cli)
    request.resume, request.go = workstream.name, True
    run.launch(project.home, request)
