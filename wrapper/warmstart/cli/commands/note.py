import click

from warmstart.capture import amend
from warmstart.capture.current import current_handoff
from warmstart.capture.publish import items_of
from warmstart.cli import completion, scope
from warmstart.cli.differences import report_change
from warmstart.errors import UsageError, unknown
from warmstart.handoff.markers import NOTE_KINDS
from warmstart.handoff.state.edits import Edit, matches
from warmstart.text.redact import clean

LONGEST_NOTE = 2000


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.option("--to", "name", default="", metavar="NAME", shell_complete=completion.names, help="The workstream.")
@click.argument("kind", shell_complete=click.Choice(NOTE_KINDS).shell_complete)
@click.argument("text", nargs=-1, required=True)
def note(name: str, kind: str, text: tuple[str, ...]) -> None:
    """Add a line to a handoff, or drop one.

    KIND is goal, rule, decided, rejected, worked, failed or next. With drop, TEXT is any part of the line to remove.
    """
    kind, sentence = kind.lower().rstrip(":"), sentence_from(text, LONGEST_NOTE)
    if kind not in NOTE_KINDS:
        raise unknown("kind of note", kind, list(NOTE_KINDS))
    project = scope.open_project()
    existing = scope.workstream(project, name) if name or kind == "drop" else scope.default_workstream(project)
    before = current_handoff(project, existing) if existing else None
    edit = Edit(0, "drop" if kind == "drop" else "add", kind, sentence)
    if kind == "drop" and not any(matches(edit, item) for item in items_of(before)):
        raise UsageError(f'no line of the handoff holds "{sentence}"', "See its lines:  agent show")
    workstream = existing or amend.begin(project)
    report_change(workstream, before, amend.apply(project, workstream, "note", [edit]))


def sentence_from(words: tuple[str, ...], longest: int) -> str:
    sentence = " ".join(clean(" ".join(words)).split())
    if not 0 < len(sentence) <= longest:
        raise UsageError(f"the text has {len(sentence):,} characters", f"Give a sentence or two, up to {longest:,}.")
    return sentence
