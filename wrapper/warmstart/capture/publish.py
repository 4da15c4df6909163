"""Folds a workstream and writes all that is derived from it. Needs a transaction."""

import time
from math import inf
from typing import Any

import msgspec

from warmstart.capture import portable
from warmstart.capture.folding import digest, fold_of
from warmstart.handoff.markdown import history, observed
from warmstart.handoff.markdown.outline import outline
from warmstart.handoff.markdown.page import write
from warmstart.handoff.markdown.render import Frame, goal_of, lines_of, render, render_finished
from warmstart.handoff.snapshot import Snapshot
from warmstart.launcher import files
from warmstart.messages import inert
from warmstart.store import edits as stored_edits
from warmstart.store import handoffs, launches, names, remotes, sessions, transactions, versions, workstreams
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream
from warmstart.system import git, project_type
from warmstart.text.tokens import estimate

SESSIONS_IN_INDEX = 10
MOST_DROPS_NAMED = 20


def publish(project: Project, workstream: Workstream, source: str = "", seen: Snapshot | None = None) -> dict[str, Any]:
    """Returns the current handoff. It is a new version only if a session or an edit has changed.

    `seen` is what git showed at the end of the session that was just captured.
    """
    transactions.will_rewrite(project.folder, workstream.id)
    workstream = workstreams.reloaded(workstream)
    state, outlines = fold_of(project, workstream, _open_since(project, workstream))
    edits = stored_edits.load(workstream, project.checkout.root)
    if not outlines and not edits and workstream.version and sessions.keys(workstream):
        # Every record and its transcript are lost, so the last stored version stands in for an empty handoff.
        return versions.last(workstream) or {}
    # The edits' text changes when the checkout moves, so their times stand for them.
    inputs = digest([[outline.logged for outline in outlines.values()], [edit.at for edit in edits]])
    last = versions.load(workstream, workstream.version)
    unchanged = last if last and last["inputs"] in (inputs, "") else None

    seen = seen or (handoffs.read_current(workstream) or {}).get("git") or git.unasked(project.checkout)
    frame = _frame(project, workstream, seen, unchanged)
    lines = lines_of(state, edits, frame)
    goal = goal_of(lines)
    facts = outline(state, lines)
    if not workstream.name:
        frame.name = names.invent(project.folder, workstream.id, workstream.branch, state.title or facts["request"])
        workstreams.update(workstream, name=frame.name)
    page = render(lines, frame)
    text = write(page)
    version = {
        "version": frame.version,
        "at": frame.at,
        "source": unchanged["source"] if unchanged else source or workstream.source,
        "inputs": inputs,
        "root": frame.root,
        "text": text,
        "items": page["items"],
    }
    if unchanged:
        versions.confirm(workstream, inputs, goal)
    else:
        versions.add(workstream, {**version, "goal": goal})
    workstream = workstreams.reloaded(workstream)
    latest = sorted(outlines.items(), key=lambda pair: pair[1].last)[-SESSIONS_IN_INDEX:]
    index = history.index(workstream.name, state, edits, [(outline.first, key) for key, outline in latest], frame.root)
    files.write_bytes(workstream.record_path, index.encode(errors="replace"), durable=False)

    drops = [edit for edit in edits if edit.action == "drop"]
    short = render_finished(lines, frame)
    current = {
        **version,
        **page,
        "made_for": handoffs.circumstances(project, workstream),
        "tokens": estimate(text),
        "short": {**short, "text": write(short), "tokens": estimate(write(short))},
        "outline": facts,
        "tasks": state.task_count,
        "git": seen,
        "id": workstream.id,
        "dropped": [portable.fingerprint(edit.text, frame.root) for edit in drops[-MOST_DROPS_NAMED:]],
        "pulled": _pulled_position(workstream),
        "hidden": [edit.text for edit in drops if edit.kind in (*observed.KINDS, "change")],
        "sessions": msgspec.to_builtins(sessions.latest(workstream)),  # For restoring a damaged database.
    }
    handoffs.write_current(workstream, current)
    if project.settings.state_file:
        portable.write_state_file(project, current)
    return current


def _open_since(project: Project, workstream: Workstream) -> float:
    running = (launch for launch in launches.running(project.folder) if launch.workstream in ("", workstream.id))
    return min((launch.header.at + launch.header.shift for launch in running), default=inf)


def _pulled_position(workstream: Workstream) -> Any:
    """Where git stood on the other machine, for as long as the latest work is from there."""
    position: Any = remotes.load(workstream).position
    last = sessions.last(workstream)
    is_latest = position and (not last or last.origin.author or position.get("worked", 0) > last.ended)
    return position if is_latest else None


def _frame(project: Project, workstream: Workstream, seen: Snapshot, unchanged: dict[str, Any] | None) -> Frame:
    budget, cap = handoffs.room(project)
    return Frame(
        name=workstream.name,
        version=workstream.version if unchanged else workstream.version + 1,
        root=inert(project.checkout.root),
        source=workstream.source,
        at=unchanged["at"] if unchanged else workstream.active,
        budget=budget,
        cap=cap,
        utc_offset=time.localtime().tm_gmtoff,
        project=project_type.describe(project.checkout.root),
        history=inert(workstream.record_path),
        git=seen if seen["root"] == project.checkout.root else git.unasked(project.checkout),
        base=workstream.base,
    )
