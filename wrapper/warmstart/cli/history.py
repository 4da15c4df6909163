import time
from typing import Any

import click

from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.cli.show import sections_of
from warmstart.store import handoffs
from warmstart.store.rooted import uproot


@click.command()
@scope.name_argument
@output.json_option
def log(name: str, as_json: bool) -> None:
    """List a handoff's versions, and what changed in each."""
    project = scope.open_project()
    workstream = scope.workstream(project, name)
    current_handoff(project, workstream)
    entries: list[dict[str, Any]] = []
    before = None
    for version in filter(None, (handoffs.read_version(workstream, n) for n in handoffs.version_numbers(workstream))):
        entries.insert(0, {key: version[key] for key in ("version", "at", "source")} | changes(before, version))
        before = version
    if as_json:
        output.as_json([entry | {"at": output.iso(entry["at"])} for entry in entries])
        return
    lines = []
    for entry in entries:
        moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["at"]))
        lines += [f"{workstream.name}@{entry['version']}  {moment}  {entry['source']}", *as_diff(entry), ""]
    output.diff(lines[:-1])


def changes(before: dict[str, Any] | None, after: dict[str, Any]) -> dict[str, list[str]]:
    old, new = _lines(before) if before else {}, _lines(after)
    return {
        "removed": [old[key] for key in old if key not in new],
        "added": [new[key] for key in new if key not in old],
    }


def as_diff(change: dict[str, Any]) -> list[str]:
    return [*(f"- {line}" for line in change["removed"]), *(f"+ {line}" for line in change["added"])]


def _lines(version: dict[str, Any]) -> dict[str, str]:
    """Keyed so that a moved checkout is no change. "Changed" is left out, being a comparison itself."""
    sections = sections_of(version["text"]).items()
    lines = (f"{field}: {line}" for field, lines in sections if field != "changed" for line in lines)
    return {uproot(line, version["root"]): line for line in lines}
