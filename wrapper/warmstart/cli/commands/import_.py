import json
import os
import re
import sys
import time

import click

from warmstart.actions import amend
from warmstart.adapters.transcripts import Transcript, identify
from warmstart.capture import past, portable
from warmstart.capture.current import published
from warmstart.cli import output, past_sessions, scope
from warmstart.errors import UsageError, WarmstartError
from warmstart.handoff.markdown.page import item
from warmstart.handoff.markdown.parse import parse
from warmstart.handoff.state.edits import Edit
from warmstart.sharing import preview
from warmstart.sharing.returning import edits_from
from warmstart.store import names, workstreams
from warmstart.store.project import Project
from warmstart.store.recent import STALE_SECONDS
from warmstart.store.workstream import Workstream, session_key
from warmstart.system import textfiles

NONE_LEFT = "No past sessions are left to import."
# Exports of earlier releases name nobody.
UNKNOWN_AUTHOR = "an export"


@click.command("import")
@click.argument("source", required=False, metavar="[FILE|SESSION]", type=click.Path(readable=False))
@click.option("--to", "--as", "name", default="", metavar="NAME", help="The workstream to add it to, or to start.")
@click.option("--all", "everywhere", is_flag=True, help="The past sessions of every project.")
@scope.yes_option
@output.json_option
def import_(source: str | None, name: str, everywhere: bool, yes: bool, as_json: bool) -> None:
    """Bring in past sessions, or an exported handoff.

    It takes a transcript, a session's id or an export, whose lines are shown first. With no argument, it offers
    this project's past sessions from every CLI, as one workstream for each branch.
    """
    if everywhere and (source or name):
        raise UsageError("--all takes each project's own past sessions, so it takes no file and no name")
    if everywhere:
        _import_everywhere(yes, as_json)
        return
    project = scope.open_project()
    project.ensure_on()
    name = name and names.checked(name)
    if source is None:
        done = _import_past(project, name, yes, as_json)
        if done is None:
            return
    elif not os.path.exists(source) and not os.path.isfile(source.rpartition("#")[0]):
        if not (transcript := past.by_id(source, output.note)):
            raise UsageError(f"{source} is neither a file nor the id of a session", "See past sessions:  agent import")
        done = [_import_transcript(project, transcript, name)]
    elif (text := _exported_text(source)) is not None:
        done = [_import_handoff(project, source, text, name, yes, as_json)]
    else:
        done = [_import_transcript(project, identify(source), name)]
    if as_json:
        _print_json(done)
    for workstream in done:
        is_stale = time.time() - workstream.active > STALE_SECONDS
        way_on = "It is too old to be given unasked:  agent --resume" if is_stale else "Read it:  agent show"
        output.note(f"Imported into {workstream.name}, version {workstream.version}. {way_on} {workstream.name}")


def _exported_text(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        start = file.read(1000)
    is_export = portable.looks_exported(start.decode(json.detect_encoding(start), errors="ignore"))
    return textfiles.read_text(path) if is_export else None


def _import_handoff(project: Project, path: str, text: str, name: str, yes: bool, as_json: bool) -> Workstream:
    scope.ensure_person("approve another person's text")
    try:
        items = parse(portable.imported(text, path, project.checkout.root))
    except WarmstartError as error:
        raise WarmstartError(f"{path}: {error}") from None
    if not items:
        raise WarmstartError(f"{path} has headings, but no lines under them", "Export it again.")
    items = [{**shown, "text": project.erased.scrubbed(shown["text"])} for shown in items]
    sent_id, sent_by, dropped, made_at = portable.identity_in(text)
    author = "" if sent_by == portable.author_here(project) else sent_by or UNKNOWN_AUTHOR
    title = re.search(r"^# ?Handoff: ?([^\s,]{1,64}),", text, re.IGNORECASE | re.MULTILINE)
    original = workstreams.load(project.folder, sent_id)
    if original and not name:
        workstream = original
    else:
        name = name or (names.if_usable(project, title[1]) if title else "")
        workstream = amend.named_or_begun(project, name, chosen_id="" if original else sent_id)
    if workstream.version:
        published(project, workstream)
    if edits := edits_from(items, dropped, workstream, project.checkout.root, author):
        _approve(edits, workstream, author, yes, as_json)
        workstream = amend.apply(project, workstream, "import", edits, made_at)
    elif workstream.version:
        output.note(f"{path} has nothing that {workstream.name} lacks.")
    else:
        raise WarmstartError(f"{path} has no lines about the work", "Export it again.")
    return workstream


def _approve(edits: list[Edit], workstream: Workstream, author: str, yes: bool, as_json: bool) -> None:
    sender = f"From {author}" if author else "It bears your own name, so it counts as yours"
    added = preview.of_items(item(edit.kind, edit.text) for edit in edits if edit.action == "add")
    drops = "\n".join(f"Drops: {edit.text}" for edit in edits if edit.action == "drop")
    shown = "\n\n".join(filter(None, [f"# {sender}", added, drops]))
    if as_json:
        output.note(shown)
    else:
        output.for_approval(shown, is_asked=not yes)
    target = workstream.name or "a new workstream"
    scope.confirm(f"Your agents will read this, and follow its rules. Take it into {target}?", yes)


def _import_transcript(project: Project, transcript: Transcript, name: str) -> Workstream:
    scope.ensure_transcript_in_reach(transcript)
    owner = workstreams.owner_of(project.folder, session_key(transcript.cli, transcript.session))
    if owner and name and names.comparable(name) != names.comparable(owner.name):
        raise WarmstartError(
            f"that session is in {owner.name} already", f"To rename it:  agent alias {name} {owner.name}"
        )
    workstream = owner or amend.named_or_begun(project, name)
    if transcript.cwd and not past.belongs(transcript.cwd, project):
        output.note(f"That session ran in {transcript.cwd}, which is not this project.")
    if not (adopted := amend.adopt(project, workstream, transcript)):
        raise WarmstartError(f"{transcript.path} has no message from a user, so there is nothing to import")
    return adopted


def _import_past(project: Project, name: str, yes: bool, as_json: bool) -> list[Workstream] | None:
    """None if the sessions were only listed."""
    offered = past_sessions.of_project(project)
    if not yes:
        past_sessions.print_offered(offered, as_json)
    if not yes and (as_json or not offered or not sys.stdin.isatty()):
        output.note("To take them all:  agent import --yes" if offered else NONE_LEFT)
        return None
    if not yes:
        question = "Import which? (all, none, or numbers)"
        offered = click.prompt(question, "all", value_proc=lambda text: past_sessions.chosen(text, offered), err=True)
    elif not offered:
        output.note(NONE_LEFT)
    return past_sessions.bring_in([(project, offered)], name)


def _import_everywhere(yes: bool, as_json: bool) -> None:
    scope.ensure_person("read the sessions of other projects")
    found = past_sessions.of_all_projects(scope.home())
    output.note(past_sessions.describe_all(found) if found else NONE_LEFT)
    if as_json and not yes:
        past_sessions.print_offered([session for _, offered in found for session in offered], as_json)
        return
    done = []
    if found:
        scope.confirm("Bring them in?", yes)
        done = past_sessions.bring_in_all(found)
    if as_json:
        _print_json(done)


def _print_json(done: list[Workstream]) -> None:
    output.as_json([{"name": workstream.name, "version": workstream.version} for workstream in done])
