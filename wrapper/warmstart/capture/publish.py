"""Folds a workstream and writes all that is derived from it. Needs the project's lock; safe to repeat after a kill."""

import time
from math import inf
from typing import Any

from warmstart.capture import portable
from warmstart.capture.folding import digest, folded
from warmstart.errors import WarmstartError
from warmstart.handoff.markdown import history, observed
from warmstart.handoff.markdown.page import write
from warmstart.handoff.markdown.render import Frame, goal_of, lines_of, render
from warmstart.handoff.snapshot import Snapshot
from warmstart.messages import inert
from warmstart.store import edits as stored_edits
from warmstart.store import handoffs, launches, names
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.workstreams import Workstream
from warmstart.system import files, git, project_type
from warmstart.text.tokens import estimate

SESSIONS_IN_INDEX = 10
MOST_DROPS_NAMED = 20


def publish(project: Project, workstream: Workstream, source: str = "", seen: Snapshot | None = None) -> dict[str, Any]:
    """Returns the current handoff. It is a new version only if a session or an edit has changed.

    `seen` is what git showed at the end of the session that was just captured.
    """
    state, sessions = folded(project, workstream, _open_since(project, workstream))
    edits = stored_edits.load(workstream, project.checkout.root)
    if not sessions and not edits and workstream.sessions:
        return _last_resort(workstream)
    # The edits' text changes when the checkout moves, so their times stand for them.
    inputs = digest([[outline.logged for outline in sessions.values()], [edit.at for edit in edits]])
    number = max(handoffs.version_numbers(workstream), default=0)
    last = handoffs.read_version(workstream, number)
    unchanged = last if last and _has_all(last, inputs, workstream) else None
    workstream.version = number + (not unchanged)

    seen = seen or (handoffs.read_current(workstream) or {}).get("git") or git.unasked(project.checkout)
    latest = sorted(sessions.items(), key=lambda pair: pair[1].last)[-SESSIONS_IN_INDEX:]
    frame = _frame(project, workstream, seen, unchanged["at"] if unchanged else workstream.active)
    lines = lines_of(state, edits, frame)
    workstream.goal = goal_of(lines)
    frame.name = workstream.name = workstream.name or names.invent(project.folder, workstream.branch, workstream.goal)
    page = render(lines, frame)
    version = {
        "version": workstream.version,
        "at": frame.at,
        "source": unchanged["source"] if unchanged else source or workstream.source,
        "inputs": inputs,
        "root": frame.root,
        "text": (text := write(page)),
        "items": page["items"],
    }
    if not unchanged:
        handoffs.write_version(workstream, version)
    workstream.save()
    index = history.index(workstream.name, state, edits, [(one.first, key) for key, one in latest], frame.root)
    files.write_bytes(workstream.record_path, index.encode(errors="replace"), durable=False)
    recent = Recent(project.folder)
    recent.add(workstream)
    recent.save(time.time())

    current = {
        **version,
        **page,
        "made_for": handoffs.circumstances(project, workstream),
        "tokens": estimate(text),
        "tasks": state.task_count,
        "git": seen,
        "id": workstream.id,
        "dropped": [portable.fingerprint(edit.text, frame.root) for edit in edits if edit.action == "drop"][
            -MOST_DROPS_NAMED:
        ],
        "pulled": _pulled_position(workstream),
        "hidden": [edit.text for edit in edits if edit.action == "drop" and edit.kind in (*observed.KINDS, "change")],
    }
    handoffs.write_current(workstream, current)
    if project.settings.state_file:
        portable.write_state_file(project, current)
    return current


def _open_since(project: Project, workstream: Workstream) -> float:
    running = (launch for launch in launches.running(project.folder) if launch.workstream in ("", workstream.id))
    return min((launch.header["at"] + launch.header["shift"] for launch in running), default=inf)


def _pulled_position(workstream: Workstream) -> Any:
    """Where git stood on the other machine, for as long as the latest work is from there."""
    shape = {"author": str, "head": str, "uncommitted": [str]}
    position = files.read(f"{workstream.folder}/pulled.json", shape)
    last = workstream.last_session
    is_latest = position and (not last or last.get("author") or position.get("worked", 0) > last["ended"])
    return position if is_latest else None


def _has_all(version: dict[str, Any], inputs: str, workstream: Workstream) -> bool:
    """Store format 1 summed its inputs up in another way. An upgrade alone makes no new version."""
    return bool(version["at"] == workstream.active if version["format"] == 1 else version["inputs"] == inputs)


def _frame(project: Project, workstream: Workstream, seen: Snapshot, at: float) -> Frame:
    budget, cap = handoffs.room(project)
    return Frame(
        name=workstream.name,
        version=workstream.version,
        root=inert(project.checkout.root),
        source=workstream.source,
        at=at,
        budget=budget,
        cap=cap,
        utc_offset=time.localtime().tm_gmtoff,
        project=project_type.describe(project.checkout.root),
        history=inert(workstream.record_path),
        git=seen if seen["root"] == project.checkout.root else git.unasked(project.checkout),
        base=workstream.base,
    )


def _last_resort(workstream: Workstream) -> dict[str, Any]:
    """Every record is lost, with its transcript. The last version is still better than an empty one."""
    if version := handoffs.last_version(workstream):
        return version
    raise WarmstartError(f"nothing readable is left of {workstream.name}", f"See the files in {workstream.folder}.")
