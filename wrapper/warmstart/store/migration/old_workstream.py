"""Copies one workstream's folder of format 1 or 2 into the database."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from warmstart.store import edits, handoffs, remotes, sessions, versions, workstreams
from warmstart.store.migration import old_files
from warmstart.store.workstream import Workstream, with_facts
from warmstart.store.workstreams import Stop
from warmstart.system import documents
from warmstart.text.redact import clean

OWN_FILES = ("workstream.json", "pulled.json", "pushed.json")
OWN_FOLDERS = ("sessions", "edits", "versions")
_ABOUT = {**handoffs.FACTS_SHAPE, "sessions": dict}
_PULLED_PREFIX = "000000-"
_UNDONE = ".undone"


class Counts(NamedTuple):
    sessions: int
    edits: int
    versions: int


def copy(folder: Path) -> Counts:
    """Returns how many of each it found."""
    about = _about(folder)
    if not about:
        return Counts(0, 0, 0)
    workstream = with_facts(str(folder.parent.parent), folder.name, about)
    workstreams.add(workstream)
    times = {
        name: about[name]
        for name in ("renamed", "done", "imported", "shared")
        if documents.fits(about.get(name), float)
    }
    workstreams.update(workstream, named=workstream.named, **times)
    remotes.update(
        workstream,
        last_push=old_files.typed(folder / "pushed.json", remotes.LastPush),
        pulled_from=tuple(about.get("pulled_from", ())),
        position=old_files.document(folder / "pulled.json", {"author": str, "head": str, "uncommitted": [str]}),
    )
    stops = _copy_sessions(folder, workstream, about["sessions"])
    _add_stops(workstream, stops)
    return Counts(len(stops), _copy_edits(folder, workstream), _copy_versions(folder, workstream))


def _about(folder: Path) -> dict[str, Any] | None:
    if about := old_files.document(folder / "workstream.json", _ABOUT):
        return dict(about)
    if spare := old_files.document(folder / "handoff.json", {"workstream": _ABOUT}):
        return dict(spare["workstream"])
    changes = [path.stat().st_mtime for name in OWN_FOLDERS for path in folder.glob(f"{name}/*")]
    if not changes:
        return None
    # Its name is lost, and with it whether retention may take it.
    facts = {"name": f"recovered-{folder.name[:4]}", "named": True, "active": max(changes)}
    return {**facts, "branches": {"": max(changes)}, "sessions": {}}


def _copy_sessions(folder: Path, workstream: Workstream, latest: dict[str, Any]) -> dict[str, Stop]:
    """Returns each session's stop, as far as its own record tells."""
    stops = {}
    stored_keys = {path.name.partition(".")[0] for path in folder.glob("sessions/*.json*")}
    for key in sorted(stored_keys | set(latest)):
        is_elsewhere = key not in stored_keys and any(folder.parent.glob(f"*/sessions/{key}.json"))
        if is_elsewhere or workstreams.owner_of(workstream.project_folder, key):
            continue
        if stored := old_files.session(folder / f"sessions/{key}.json"):
            sessions.save(workstream, key, stored)
            record, origin = stored.record, stored.origin
            branch = record.branch if record.branch in workstream.branches else workstream.branch
            stops[key] = Stop(record.ended, branch, "", "", origin.cli, origin.title, origin.mode)
        else:
            known = _noted(latest.get(key))
            sessions.add_unread(workstream, key, known)
            stops[key] = Stop(known.ended if known else 0, workstream.branch)
    return stops


def _noted(about: Any) -> sessions.About | None:
    try:
        return sessions.About(msgspec.convert(about, sessions.Origin), about["started"], about["ended"])
    except (msgspec.ValidationError, KeyError):
        return None


def _add_stops(workstream: Workstream, stops: dict[str, Stop]) -> None:
    """So that the queries give the branches, the CLI and the age that the old file had."""
    last_key = max(stops, key=lambda key: stops[key].at, default=None)
    at = workstream.active
    if workstream.edited >= at:
        at = workstream.branches.get(workstream.branch, at)
    claims = workstream.branch in workstream.branches
    cli, source, mode = workstream.cli, workstream.source, workstream.mode
    last = Stop(at, workstream.branch, workstream.head, workstream.base, cli, source, mode, claims)
    for branch, stopped in workstream.branches.items():
        if branch != last.branch:
            workstreams.add_stop(workstream, None, Stop(min(stopped, at), branch))
    for key, stop in stops.items():
        if key != last_key:
            earlier = replace(
                stop, at=min(stop.at, at), base=last.base, claims_branch=stop.branch in workstream.branches
            )
            workstreams.add_stop(workstream, key, earlier)
    workstreams.add_stop(workstream, last_key, last)


def _copy_edits(folder: Path, workstream: Workstream) -> int:
    paths = [path for path in sorted(folder.glob("edits/*")) if path.name.endswith((".json", _UNDONE))]
    count = 0
    for path in paths:
        if not (batch := old_files.typed(path, edits.Batch)):
            continue
        batch = replace(batch, edits=[replace(edit, text=clean(edit.text)) for edit in batch.edits])
        is_undone = path.suffix == _UNDONE
        changed = max((edit.at for edit in batch.edits), default=0)
        if path == paths[-1]:
            changed = max(changed, workstream.edited)
        pulled_as = None
        if path.name.startswith(_PULLED_PREFIX) and not is_undone:
            pulled_as = path.stem.removeprefix(_PULLED_PREFIX)
        edits.insert(workstream, batch, changed, pulled_as, is_undone)
        count += 1
    return count


def _copy_versions(folder: Path, workstream: Workstream) -> int:
    numbers = set()
    for path in folder.glob("versions/*.json"):
        if not (version := old_files.document(path, handoffs.VERSION)):
            continue
        if version["format"] == 1 and version["at"] == workstream.active:
            version["inputs"] = ""  # Format 1 summed them up in another way, and an upgrade makes no new version.
        versions.add(workstream, {**version, "goal": workstream.goal})
        numbers.add(version["version"])
    return len(numbers)
