"""Rendered handoffs: the numbered versions, and the current one, ready for a launch to read."""

from __future__ import annotations

import os

from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.store.project import Project
    from warmstart.store.workstreams import Workstream

ITEM = {"section": str, "kind": str, "text": str}
VERSION = {"version": int, "at": float, "source": str, "inputs": str, "root": str, "text": str, "items": [ITEM]}
# One of store format 1 lacks the rest: the page's other parts, `tasks`, `git` and `hidden`.
CURRENT = {**VERSION, "made_for": str, "tokens": int}
# The rest of the cap is for the mode's context and the user's layers.
SHARE_OF_CAP = 0.7


def room(project: Project) -> tuple[int, int]:
    """The tokens and characters that a handoff may have."""
    return project.settings.budget, int(project.settings.cap * SHARE_OF_CAP)


def version_numbers(workstream: Workstream) -> list[int]:
    return sorted(int(stem) for stem in files.stems(f"{workstream.folder}/versions", ".json") if stem.isdecimal())


def read_version(workstream: Workstream, number: int) -> dict[str, Any] | None:
    version: dict[str, Any] | None = files.read_redacted(f"{workstream.folder}/versions/{number}.json", VERSION)
    return version


def last_version(workstream: Workstream) -> dict[str, Any] | None:
    """In place of the current handoff, where that cannot be had."""
    version = next(filter(None, (read_version(workstream, n) for n in reversed(version_numbers(workstream)))), None)
    if not version:
        return None
    from warmstart.text.tokens import estimate

    return version | {"tokens": estimate(version["text"])}


def write_version(workstream: Workstream, version: dict[str, Any]) -> None:
    files.write(f"{workstream.folder}/versions/{version['version']}.json", version)


def read_current(workstream: Workstream) -> dict[str, Any] | None:
    current: dict[str, Any] | None = files.read_redacted(f"{workstream.folder}/handoff.json", CURRENT)
    return current


def write_current(workstream: Workstream, current: dict[str, Any]) -> None:
    files.write(f"{workstream.folder}/handoff.json", {**current, "workstream": workstream.document()}, durable=False)


def circumstances(project: Project, workstream: Workstream) -> str:
    """Changes whenever the current handoff must be rendered again. Each write of ours changes its folder's time."""
    facts: list[object] = [files.FORMAT, project.checkout.root, project.settings.budget, project.settings.cap]
    facts += [workstream.name, workstream.folder, os.path.exists(workstream.record_path)]
    names = ["sessions", "edits", "history", "pulled.json", *(f"sessions/{key}.json" for key in workstream.sessions)]
    names += [f"edits/{stem}.json" for stem in files.stems(f"{workstream.folder}/edits", ".json")]
    return repr([*facts, sum(files.stamp(f"{workstream.folder}/{name}") for name in names)])
