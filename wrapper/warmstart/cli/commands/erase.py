import click

from warmstart.capture.erasing import Eraser
from warmstart.cli import output, scope
from warmstart.errors import UsageError
from warmstart.messages import count
from warmstart.store import backups, workstreams
from warmstart.store.erased import folded

SHORTEST, LONGEST = 2, 2000
MOST_SHOWN = 8


class TextCommand(click.Command):
    """Only whole words are options. click would read the text "-yolo" as -y and "-olo"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        options = [word for word in args[:end] if word in ("-y", "--yes", "--help")]
        text = [word for word in args[:end] if word not in options]
        return super().parse_args(ctx, [*options, "--", *text, *args[end + 1 :]])


@click.command(cls=TextCommand, context_settings={"help_option_names": ["--help"]})
@click.argument("text", nargs=-1, required=True)
@scope.yes_option
def erase(text: tuple[str, ...], yes: bool) -> None:
    """Remove a text from all that is stored for this project, for good.

    Letter case, spaces and hyphens do not matter. The text also stays out of later sessions' records.
    """
    wanted = " ".join(text)
    if not SHORTEST + wanted.isascii() <= len(folded(wanted)) <= LONGEST:
        raise UsageError("that text is too short or too long to erase", f"Give 3 to {LONGEST:,} characters.")
    scope.ensure_person("erase text")
    project = scope.open_project()
    eraser = Eraser(project, wanted)
    lines = eraser.lines()
    output.note(f"It stands in {count(len(lines), 'line')}:" if lines else "Nothing that is stored holds it now.")
    for line in lines[:MOST_SHOWN]:
        output.note(f"  {line}")
    if len(lines) > MOST_SHOWN:
        output.note(f"  and {len(lines) - MOST_SHOWN:,} more")
    for path in backups.damaged_copies(project.folder):
        output.note(f"This damaged copy may hold it, and will be deleted: {path}")
    scope.confirm("Erase it, and keep it out from now on? This cannot be undone.", yes)
    eraser.erase()
    output.note("Erased. The CLI's own transcript still has it, and so does any export of yours.")
    for workstream in workstreams.load_all(project.folder):
        if workstream.shared:
            output.note(f"To take it off each remote that has it:  agent push {workstream.name} --remote NAME")
    if any(workstream.shared for workstream in workstreams.load_all(project.folder)):
        output.note("Erase it on your other machines too, or their next push brings it back.")
    if project.erased.spans(project.checkout.root):
        output.note(f"It is also part of the path {project.checkout.root}, which is kept in order to find the project.")
