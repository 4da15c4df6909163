import click

from warmstart.capture import portable
from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError


@click.command()
@scope.name_argument
@click.option(
    "-o", "--output", "path", type=click.Path(), metavar="FILE", help="Write this new file instead of printing."
)
def export(name: str, path: str | None) -> None:
    """Print a handoff for a colleague to read and import.

    It holds the handoff alone, not the history.
    """
    project = scope.open_project()
    text = portable.exported(current_handoff(project, scope.workstream(project, name)), portable.author_here(project))
    if not path:
        output.text(text)
        return
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise WarmstartError(f"{path} exists already", "Choose another name, or remove it first.") from None
    output.note(f"Wrote {path}.")
