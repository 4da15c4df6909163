import time

import click

from warmstart.capture import learning
from warmstart.cli import output, scope
from warmstart.cli.commands.note import sentence_from
from warmstart.handoff.state import lessons


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.option("--global", "--all", "everywhere", is_flag=True, help="In every project.")
@click.argument("text", nargs=-1, required=True)
def remember(everywhere: bool, text: tuple[str, ...]) -> None:
    """Add an instinct: a preference that outlives a workstream."""
    sentence, project = sentence_from(text, lessons.LONGEST), scope.open_project()
    scope.ensure_person("add a preference of the user's")
    sentence = project.erased.scrubbed(sentence)
    if not everywhere:
        project.ensure_on()
        project.create()
    with learning.changing(project, everywhere) as known:
        added = learning.weigh(known, {"kind": "remembered", "at": time.time(), "session": "", "text": sentence})
    output.note(
        f"Remembered for {'every project' if everywhere else 'this project'}. To undo:  agent forget {added['id']}"
    )
