"""What differs between two versions of a handoff."""

from typing import Any

from warmstart.capture.current import current_handoff
from warmstart.cli import output
from warmstart.handoff.markdown.fields import sections_of
from warmstart.store.project import Project
from warmstart.store.rooted import uproot
from warmstart.store.workstream import Workstream


def changes(before: dict[str, Any] | None, after: dict[str, Any]) -> dict[str, list[str]]:
    old, new = _lines(before) if before else {}, _lines(after)
    return {
        "removed": [old[key] for key in old if key not in new],
        "added": [new[key] for key in new if key not in old],
    }


def as_diff(change: dict[str, Any]) -> list[str]:
    return [*(f"- {line}" for line in change["removed"]), *(f"+ {line}" for line in change["added"])]


def _lines(version: dict[str, Any]) -> dict[str, str]:
    """Keyed so that a moved checkout is no change."""
    sections = sections_of(version["text"]).items()
    lines = (f"{field}: {line}" for field, lines in sections for line in lines)
    return {uproot(line, version["root"]): line for line in lines}


def report_change(project: Project, workstream: Workstream, before: dict[str, Any] | None) -> None:
    if lines := as_diff(changes(before, current_handoff(project, workstream))):
        output.diff(lines)
    else:
        output.note("The handoff reads as before: it says that already, or has no room for it within its budget.")
    output.note(
        f"{workstream.name} is at version {workstream.version}. To take this back:  agent undo {workstream.name}"
    )
