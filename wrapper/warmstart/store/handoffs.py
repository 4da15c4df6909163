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
CURRENT = {**VERSION, "made_for": str, "review_text": str, "tokens": int, "rules": [str]}
# Rendering leaves this much of the budget free for a notice, added on reading, that HEAD has moved.
HEAD_NOTICE_TOKENS, HEAD_NOTICE_CHARACTERS = 35, 100


def version_numbers(workstream: Workstream) -> list[int]:
    return sorted(int(stem) for stem in files.stems(f"{workstream.folder}/versions", ".json") if stem.isdecimal())


def read_version(workstream: Workstream, number: int) -> dict[str, Any] | None:
    version: dict[str, Any] | None = files.read(f"{workstream.folder}/versions/{number}.json", VERSION)
    return version


def write_version(workstream: Workstream, version: dict[str, Any]) -> None:
    files.write(f"{workstream.folder}/versions/{version['version']}.json", version)


def read_current(workstream: Workstream) -> dict[str, Any] | None:
    current: dict[str, Any] | None = files.read(f"{workstream.folder}/handoff.json", CURRENT)
    return current


def write_current(workstream: Workstream, current: dict[str, Any]) -> None:
    files.write(f"{workstream.folder}/handoff.json", {**current, "workstream": workstream.document()}, durable=False)


def circumstances(project: Project, workstream: Workstream) -> str:
    """Changes whenever the current handoff must be rendered again."""
    facts: list[object] = [project.checkout.root, project.settings.budget, project.settings.cap, workstream.name]
    facts += [workstream.folder, os.path.exists(workstream.record_path)]
    for part in ("sessions", "edits"):
        folder = f"{workstream.folder}/{part}"
        states = [os.stat(f"{folder}/{stem}.json") for stem in files.stems(folder, ".json")]
        facts += [len(states), sum(state.st_size + state.st_mtime_ns for state in states)]
    return repr(facts)
