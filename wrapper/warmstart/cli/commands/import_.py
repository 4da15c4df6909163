import json
import os
import re
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click

from warmstart.actions import amend
from warmstart.adapters.transcripts import Transcript, identify
from warmstart.capture import past, portable
from warmstart.capture.current import published
from warmstart.cli import output, scope
from warmstart.errors import UsageError, WarmstartError
from warmstart.handoff.markdown.page import item
from warmstart.handoff.markdown.parse import parse
from warmstart.handoff.state.edits import Edit
from warmstart.messages import age, count
from warmstart.sharing import preview
from warmstart.sharing.returning import edits_from
from warmstart.store import names, workstreams
from warmstart.store.project import Project
from warmstart.store.recent import STALE_SECONDS
from warmstart.store.workstream import Workstream, session_key
from warmstart.system import textfiles

T = TypeVar("T")
MOST_OFFERED = 20
# Exports of earlier releases name nobody.
UNKNOWN_AUTHOR = "an export"


@click.command("import")
@click.argument("source", required=False, metavar="[FILE|SESSION]", type=click.Path(readable=False))
@click.option("--as", "name", default="", metavar="NAME", help="The workstream to add it to, or to start.")
@scope.yes_option
@output.json_option
def import_(source: str | None, name: str, yes: bool, as_json: bool) -> None:
    """Bring in past sessions, or an exported handoff.

    It takes a transcript, a session's id or an export, whose lines are shown first. With no argument, it offers
    this project's past sessions from every CLI, as one workstream for each branch.
    """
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
        output.as_json([{"name": workstream.name, "version": workstream.version} for workstream in done])
    for workstream in done:
        is_stale = time.time() - workstream.active > STALE_SECONDS
        way_on = "It is too old to be given unasked:  agent --resume" if is_stale else "Read it:  agent show"
        output.note(f"Imported into {workstream.name}, version {workstream.version}. {way_on} {workstream.name}")


def _target(project: Project, name: str, branch: str = "", chosen_id: str = "") -> Workstream:
    existing = names.lookup(workstreams.load_all(project.folder), name) if name else None
    return existing or amend.begin(project, name, branch, chosen_id)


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
        workstream = _target(project, name, chosen_id="" if original else sent_id)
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
    workstream = owner or _target(project, name)
    if transcript.cwd and not past.belongs(transcript.cwd, project):
        output.note(f"That session ran in {transcript.cwd}, which is not this project.")
    if not (adopted := amend.adopt(project, workstream, transcript)):
        raise WarmstartError(f"{transcript.path} has no message from a user, so there is nothing to import")
    return adopted


def _import_past(project: Project, name: str, yes: bool, as_json: bool) -> list[Workstream] | None:
    """None if the sessions were only listed."""
    offered = past.in_project(
        project, _with_progress(past.candidates(output.note, project.checkout.root), "Looking"), MOST_OFFERED
    )
    if not yes and (as_json or not offered or not sys.stdin.isatty()):
        _list(offered, as_json)
        output.note("To take them all:  agent import --yes" if offered else "No past sessions here are left to import.")
        return None
    if not yes:
        _list(offered, as_json)
        offered = click.prompt(
            "Import which? (all, none, or numbers)", "all", value_proc=lambda text: _chosen(text, offered), err=True
        )
    targets: dict[str, Workstream] = {}
    for session in _with_progress(offered, "Importing"):
        branch = session.branch if project.checkout.common_dir and session.branch != "HEAD" else ""
        key = name or branch or project.checkout.label
        workstream = targets.get(key) or _target(project, name, "" if name else branch)
        try:
            if adopted := amend.adopt(project, workstream, session.transcript):
                targets[key] = adopted
        except WarmstartError as error:
            output.note(f"Skipped: {error.problem}")
    return list(targets.values())


def _list(offered: list[past.PastSession], as_json: bool) -> None:
    if as_json:
        about = [{"cli": s.transcript.cli, "session": s.transcript.session, "path": s.transcript.path} for s in offered]
        output.as_json(
            [row | {"branch": s.branch, "opening": s.opening} for row, s in zip(about, offered, strict=True)]
        )
    elif offered:
        rows = [
            [str(number), age(time.time() - s.transcript.started), s.transcript.cli, s.branch or "-", s.opening]
            for number, s in enumerate(offered, 1)
        ]
        output.table(["#", "started", "cli", "branch", "first message"], rows, optional=["branch"])


def _chosen(answer: str, offered: list[T]) -> list[T]:
    words = answer.lower().replace(",", " ").split()
    if words in (["all"], ["a"], ["y"], ["yes"]):
        return offered
    if words in (["none"], ["n"], ["no"]):
        return []
    numbers = [str(number) for number in range(1, len(offered) + 1)]
    if not set(words) <= set(numbers):
        raise click.BadParameter(f"There {'is' if len(offered) == 1 else 'are'} {count(len(offered), 'session')}.")
    return [session for number, session in zip(numbers, offered, strict=True) if number in words]


def _with_progress(items: Sequence[T], doing: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.progress import track

    return track(items, doing, console=output.console(stderr=True), transient=True)
