"""A workstream's current handoff, as a derived file that can be read without the database."""

import os
from typing import Any, TypedDict

import msgspec

from warmstart.handoff.snapshot import Snapshot
from warmstart.launcher import files
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream, with_facts
from warmstart.system import documents

ITEM = {"section": str, "kind": str, "text": str}
VERSION = {"version": int, "at": float, "source": str, "inputs": str, "root": str, "text": str, "items": [ITEM]}
FACTS_SHAPE = {
    **dict.fromkeys(("name", "branch", "head", "base", "cli", "source", "mode", "goal"), str),
    "named": bool,
    "active": float,
    "edited": float,
    "version": int,
    "branches": dict,
}
_CURRENT = {**VERSION, "made_for": str, "tokens": int, "workstream": FACTS_SHAPE}
# Raised when the file gains a field, so that it is written again.
_LAYOUT = 4
# The rest of the cap is for the mode's context, the instincts and the other work.
SHARE_OF_CAP = 0.7


class _Outline(TypedDict):
    request: str
    last: str
    left: list[str]
    is_unfinished: bool
    edited: list[str]
    is_committed: bool


class _Facts(TypedDict):
    active: float


class _Outlined(TypedDict):
    outline: _Outline
    git: Snapshot
    workstream: _Facts


def room(project: Project) -> tuple[int, int]:
    """The tokens and characters that a handoff may have."""
    return project.settings.budget, int(project.settings.cap * SHARE_OF_CAP)


def read_current(workstream: Workstream) -> dict[str, Any] | None:
    current: dict[str, Any] | None = documents.read(f"{workstream.folder}/handoff.json", _CURRENT)
    return current


def read_outline(workstream: Workstream) -> dict[str, Any]:
    """Only the fields that tell whether the work is open, which is several times as quick. Empty if there are none."""
    try:
        with open(f"{workstream.folder}/handoff.json", "rb") as file:
            return dict(msgspec.json.decode(file.read(), type=_Outlined))
    except (OSError, msgspec.DecodeError, UnicodeError):
        return {}


def write_current(workstream: Workstream, current: dict[str, Any]) -> None:
    documents.write(f"{workstream.folder}/handoff.json", {**current, "workstream": workstream.facts}, durable=False)


def workstream_of(project_folder: str, workstream_id: str) -> Workstream | None:
    """As its current handoff has it, without the database."""
    current = read_current(Workstream(project_folder, workstream_id)) if files.is_id(workstream_id) else None
    return with_facts(project_folder, workstream_id, current["workstream"]) if current else None


def circumstances(project: Project, workstream: Workstream) -> str:
    """Changes when the current handoff must be rendered again, though the database has not changed."""
    facts: list[object] = [_LAYOUT, project.checkout.root, project.settings.budget, project.settings.cap]
    facts += [workstream.folder, os.path.exists(workstream.record_path), files.stamp(workstream.history_folder)]
    return repr(facts)
