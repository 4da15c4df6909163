import click
from msgspec.structs import replace

from warmstart.actions import amend
from warmstart.capture.current import current_handoff
from warmstart.cli import completion, scope
from warmstart.cli.differences import report_change
from warmstart.errors import UsageError
from warmstart.handoff.markdown.page import Item, inline, line_of
from warmstart.handoff.markers import NOTE_KINDS
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.notes import AGENTS
from warmstart.messages import shell_word
from warmstart.store import handoffs, workstreams
from warmstart.store.workstream import Workstream
from warmstart.text.redact import clean
from warmstart.text.suggestions import unknown
from warmstart.text.terms import plain

LONGEST_NOTE = 2000
MOST_SEARCHED = 20


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.option(
    "--to",
    "name",
    default="",
    metavar="NAME",
    shell_complete=completion.names,
    help="Instead of the current workstream.",
)
@click.argument("kind", shell_complete=click.Choice(NOTE_KINDS).shell_complete)
@click.argument("text", nargs=-1, required=True)
def note(name: str, kind: str, text: tuple[str, ...]) -> None:
    """Add a line to a handoff, or drop one.

    KIND is goal, rule, decided, rejected, worked, failed or next. With drop, TEXT is a part of the one line to remove.
    To correct a rule, drop it and add the right one.
    """
    kind, sentence = kind.lower().rstrip(":"), sentence_from(text, LONGEST_NOTE)
    if kind not in NOTE_KINDS:
        raise unknown("kind of note", kind, list(NOTE_KINDS))
    project = scope.open_project()
    existing = scope.workstream(project, name) if name or kind == "drop" else scope.default_workstream(project)
    before = current_handoff(project, existing) if existing else None
    edit = Edit(0, "add", kind, sentence)
    if existing and before and kind == "drop":
        edit = _drop(before["items"], existing, sentence)
    if edit.action == "drop" and edit.kind not in AGENTS:
        scope.ensure_person("drop that line")
    workstream = amend.apply(project, existing or amend.begin(project), "note", [replace(edit, by=scope.author())])
    report_change(project, workstream, before)


def _drop(items: list[Item], workstream: Workstream, text: str) -> Edit:
    """A line that is also quoted within another counts as one, and goes from both."""
    holders = [shown for shown in items if " ".join(text.casefold().split()) in inline(line_of(shown)).casefold()]
    holders = holders or [shown for shown in items if plain(text).strip() and plain(text) in plain(line_of(shown))]
    if not holders:
        raise _not_found(workstream, text)
    exact = [shown for shown in holders if plain(text) in (plain(shown["text"]), plain(line_of(shown)))]
    meant = min(exact or holders, key=lambda shown: len(shown["text"]))
    others = (shown for shown in holders if meant["text"] not in shown["text"] or shown["section"] == meant["section"])
    if not exact and any(shown is not meant for shown in others):
        lines = (f"{shown['section']}: {inline(line_of(shown))[:150]}" for shown in holders)
        raise UsageError(f'{len(holders)} lines hold "{text}", so none was dropped. Give more of one:', *lines)
    return Edit(0, "drop", meant["kind"], meant["text"])


def _not_found(workstream: Workstream, text: str) -> UsageError:
    problem = f'no line of the handoff of {workstream.name} holds "{text}"'
    for other in workstreams.load_all(workstream.project_folder)[:MOST_SEARCHED]:
        items = (handoffs.read_current(other) or {"items": []})["items"]
        if other.id != workstream.id and any(text.casefold() in line_of(shown).casefold() for shown in items):
            command = f"agent note --to {shell_word(other.name)} drop {shell_word(text)}"
            return UsageError(problem, f"It is in {other.name}. To drop it there:  {command}")
    return UsageError(problem, f"See its lines:  agent show {shell_word(workstream.name)}")


def sentence_from(words: tuple[str, ...], longest: int) -> str:
    sentence = " ".join(clean(" ".join(words)).split())
    if not 0 < len(sentence) <= longest:
        raise UsageError(f"the text has {len(sentence):,} characters", f"Give a sentence or two, up to {longest:,}.")
    return sentence
