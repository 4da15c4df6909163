import time
from typing import Any

import click

from warmstart.actions.summarising import attempts_of
from warmstart.capture.current import published
from warmstart.cli import output, scope
from warmstart.cli.differences import as_diff, changes
from warmstart.cli.session_list import print_sessions, session_rows
from warmstart.store import sessions, versions
from warmstart.store.workstream import Workstream, short_id

LATEST_SESSIONS = 10


@click.command()
@scope.name_argument
@click.option("--sessions", "only_sessions", is_flag=True, help="List all its sessions instead.")
@output.json_option
def log(name: str, only_sessions: bool, as_json: bool) -> None:
    """List a handoff's versions and what changed in each, then its latest sessions."""
    project = scope.open_project()
    workstream = scope.workstream(project, name)
    published(project, workstream)
    if only_sessions:
        print_sessions(session_rows(workstream, sessions.keys(workstream)), as_json)
        return
    entries: list[dict[str, Any]] = []
    before = None
    for version in filter(None, (versions.load(workstream, number) for number in versions.numbers(workstream))):
        entries.insert(0, {key: version[key] for key in ("version", "at", "source")} | changes(before, version))
        before = version
    if as_json:
        output.as_json([entry | {"at": output.iso(entry["at"])} for entry in entries])
        return
    lines = []
    for entry in entries:
        moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["at"]))
        lines += [f"{workstream.name}@{entry['version']}  {moment}  {entry['source']}", *as_diff(entry), ""]
    output.diff([*lines, *_spending(workstream)])
    print_sessions(session_rows(workstream, list(sessions.latest(workstream, LATEST_SESSIONS))), as_json=False)


def _spending(workstream: Workstream) -> list[str]:
    lines = []
    for attempt, key in reversed(attempts_of(workstream)):
        cost = f"about {attempt.tokens_sent:,} tokens in the request and {attempt.tokens_received:,} in the answer"
        outcome = ", ".join(filter(None, [cost, attempt.problem, "undone" if attempt.is_undone else ""]))
        lines.append(f"Summary of {short_id(key)} by {f'{attempt.cli} {attempt.model}'.strip()}: {outcome}")
    return [*lines, ""] if lines else []
