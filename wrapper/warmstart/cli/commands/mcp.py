import click

from warmstart.cli import scope
from warmstart.store import nesting
from warmstart.store.project import Project


@click.command()
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, resolve_path=True))
def mcp(folder: str) -> None:
    """Serve search and show to an editor, over MCP on standard input and output.

    It reads only the project of FOLDER, by default the current one.
    """
    nesting.ensure_in_reach(Project(scope.home(), folder))
    from warmstart.recall.server import serve  # The SDK is slow to import, and `agent --help` loads this module.

    serve(scope.home(), folder)
