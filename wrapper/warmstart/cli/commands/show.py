from typing import Any

import click

from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.cli.dry_run import describe_briefing
from warmstart.errors import UsageError
from warmstart.handoff.markdown.fields import FIELDS, sections_of
from warmstart.store import versions
from warmstart.store.project import Project
from warmstart.store.rooted import plant, uproot
from warmstart.store.workstream import Workstream
from warmstart.text.suggestions import unknown


@click.command()
@scope.name_argument
@click.option(
    "--field", metavar="FIELD", shell_complete=click.Choice(FIELDS).shell_complete, help=", ".join(FIELDS) + "."
)
@click.option("--briefing", is_flag=True, help="All that a session would be given, with each part's source and tokens.")
@output.json_option
def show(name: str, field: str | None, briefing: bool, as_json: bool) -> None:
    """Print a handoff.

    NAME@3 or @3 is an earlier version. During a session, this includes what has been said so far.
    """
    project = scope.open_project()
    name, at_sign, wanted = name.partition("@")
    if briefing:
        if at_sign or field:
            raise UsageError("--briefing shows all of the next briefing, so it takes no version and no --field")
        describe_briefing(project, name, as_json)
        return
    if field is not None and field.lower() not in FIELDS:
        raise unknown("field", field, FIELDS)
    workstream = scope.workstream(project, name)
    handoff = current_handoff(project, workstream)
    if at_sign:
        handoff = _earlier(project, workstream, wanted)
    sections = sections_of(handoff["text"])
    if field and as_json:
        output.as_json(sections[field.lower()])
    elif field:
        for line in sections[field.lower()]:
            output.text(line)
    elif as_json:
        about = {"name": workstream.name, "version": handoff["version"], "at": output.iso(handoff["at"])}
        output.as_json({**about, "source": handoff["source"], **sections, "text": handoff["text"]})
    else:
        output.markdown(handoff["text"])


def _earlier(project: Project, workstream: Workstream, wanted: str) -> dict[str, Any]:
    digits = wanted.lower().removeprefix("v")
    number = int(digits) if digits.isdecimal() and len(digits) < 10 else None
    if number is not None and (version := versions.load(workstream, number)):
        text = plant(uproot(version["text"], version["root"]), project.checkout.root)
        return version | {
            "text": text.replace(
                "This is the latest, and", "This was the latest then, and", number < workstream.version
            )
        }
    numbers = versions.numbers(workstream)
    closest = min(numbers, key=lambda other: abs(other - (workstream.version if number is None else number)))
    raise UsageError(
        f'{workstream.name} has no version "{wanted}"; they run from {numbers[0]} to {numbers[-1]}',
        f"The nearest:  agent show {workstream.name}@{closest}",
    )
