"""Folds a workstream and writes all that is derived from it. Needs the project's lock; safe to repeat after a kill."""

import hashlib
import time
from typing import Any

import msgspec
from msgspec.structs import replace

from warmstart.capture import portable
from warmstart.capture.reading import all_sessions
from warmstart.errors import WarmstartError
from warmstart.handoff.items import Item
from warmstart.handoff.markdown.history import full_record
from warmstart.handoff.markdown.render import Frame, render
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.fold import Session, fold
from warmstart.messages import inert
from warmstart.store import edits as stored_edits
from warmstart.store import handoffs, names
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.workstreams import Workstream
from warmstart.system import files, project_type
from warmstart.text.tokens import estimate

# The rest of the cap is for the mode's context and the user's layers.
SHARE_OF_CAP = 0.72


def publish(project: Project, workstream: Workstream, source: str = "") -> dict[str, Any]:
    """Returns the current handoff. It is a new version only if a session or an edit has changed."""
    sessions, edits = all_sessions(workstream), stored_edits.load(workstream, project.checkout.root)
    if not sessions and not edits and workstream.sessions:
        return _last_resort(workstream)
    state, inputs = fold(sessions, edits), _summary(sessions, edits)
    numbers = handoffs.version_numbers(workstream)
    last = handoffs.read_version(workstream, numbers[-1]) if numbers else None
    unchanged = last if last and last["inputs"] == inputs else None
    workstream.version = max(numbers, default=0) + (not unchanged)
    workstream.goal = state.goal[:300]
    workstream.name = workstream.name or names.invent(project.folder, workstream.branch, state.goal)

    frame = _frame(project, workstream)
    handoff = render(state, frame)
    version = {
        "version": workstream.version,
        "at": unchanged["at"] if unchanged else workstream.active,
        "source": unchanged["source"] if unchanged else source or workstream.source,
        "inputs": inputs,
        "root": frame.root,
        "text": handoff.text,
        "items": msgspec.json.decode(msgspec.json.encode(handoff.items)),
    }
    if not unchanged:
        handoffs.write_version(workstream, version)
    workstream.save()
    record = full_record(workstream.name, sessions, edits, frame.root)
    files.write_bytes(workstream.record_path, record.encode(errors="replace"), durable=False)
    recent = Recent(project.folder)
    recent.add(workstream)
    recent.save(time.time())

    current = version | {
        "made_for": handoffs.circumstances(project, workstream),
        "review_text": render(state, replace(frame, review=True, diff_range=_diff_range(workstream))).text,
        "tokens": estimate(handoff.text),
        "rules": list(state.rules),
    }
    handoffs.write_current(workstream, current)
    if project.settings.state_file:
        portable.write_state_file(project, current)
    return current


def items_of(version: dict[str, Any] | None) -> tuple[Item, ...]:
    return msgspec.convert(version["items"], tuple[Item, ...]) if version else ()


def _frame(project: Project, workstream: Workstream) -> Frame:
    return Frame(
        name=workstream.name,
        version=workstream.version,
        root=inert(project.checkout.root),
        budget=project.settings.budget - handoffs.HEAD_NOTICE_TOKENS,
        cap=int(project.settings.cap * SHARE_OF_CAP) - handoffs.HEAD_NOTICE_CHARACTERS,
        utc_offset=time.localtime().tm_gmtoff,
        branch="" if workstream.branch.startswith("(") else inert(workstream.branch),
        head=workstream.head,
        project=project_type.describe(project.checkout.root),
        record_path=inert(workstream.record_path),
        previous=items_of(handoffs.read_version(workstream, workstream.version - 1)),
    )


def _diff_range(workstream: Workstream) -> str:
    if not workstream.base:
        return ""
    return f"{workstream.base[:12]}..HEAD and the uncommitted changes"


def _summary(sessions: list[Session], edits: list[Edit]) -> str:
    times = [edit.at for edit in edits]  # Their text changes when the checkout moves.
    return hashlib.sha256(msgspec.json.encode([[session.record.turns for session in sessions], times])).hexdigest()[:16]


def _last_resort(workstream: Workstream) -> dict[str, Any]:
    """Every record is lost, with its transcript. The last version is still better than an empty one."""
    for number in reversed(handoffs.version_numbers(workstream)):
        if version := handoffs.read_version(workstream, number):
            return version | {"review_text": version["text"], "tokens": estimate(version["text"]), "rules": []}
    raise WarmstartError(f"nothing readable is left of {workstream.name}", f"See the files in {workstream.folder}.")
