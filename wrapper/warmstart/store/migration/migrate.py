"""The steps of a migration. The old files stay until the database is verified, and a kill at any point is safe."""

import os
from collections.abc import Callable
from pathlib import Path

from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.store import consents, database, erased, instinct, instincts, layout, notices, removed
from warmstart.store.migration import old_files, old_workstream
from warmstart.store.project import Project
from warmstart.system import documents
from warmstart.system.lock import Lock

Progress = Callable[[int, int], object]
"""Hears how many workstreams are copied, and of how many."""

_PROJECT_FILES = ("instincts.json", "trust.json", "erased.json", "removed.json")


def has_old_files(project_folder: str) -> bool:
    folder = Path(project_folder)
    if any((folder / name).exists() for name in _PROJECT_FILES):
        return True
    return any(any(folder.glob(f"workstreams/*/{name}")) for name in ("workstream.json", *old_workstream.OWN_FOLDERS))


def migrate(project: Project, progress: Progress) -> None:
    """Needs the project's lock. The caller clears the mark `MIGRATION` once the derived files are written."""
    folder = Path(project.folder)
    layout.mark_stale(project.folder, layout.MIGRATION)
    if not (folder / layout.DATABASE).exists():
        draft = database.path_in(project.folder) + files.UNFINISHED
        files.remove(f"{draft}-journal")
        files.remove(draft)
        _build(folder, draft, progress)
        os.rename(draft, folder / layout.DATABASE)
        files.sync(project.folder)
    redact_global_instincts(project.home.data)
    if about := documents.read(f"{folder}/project.json", {"root": str}):
        documents.write(f"{folder}/project.json", {**about, "format": files.FORMAT})
    _remove_old_files(folder)


def _build(folder: Path, draft: str, progress: Progress) -> None:
    folders = sorted(path for path in folder.glob("workstreams/*") if files.is_id(path.name))
    with database.transaction(str(folder), draft):
        _copy_project_files(folder)
        found = []
        for done, path in enumerate(folders, 1):
            found.append(old_workstream.copy(path))
            progress(done, len(folders))
        for table in old_workstream.Counts._fields:
            (stored,) = database.rows(str(folder), f"SELECT count(*) AS count FROM {table}")
            if stored["count"] != sum(getattr(counts, table) for counts in found):
                raise _unverified(folder)
    if not database.is_sound(draft):
        raise _unverified(folder)


def _unverified(folder: Path) -> WarmstartError:
    return WarmstartError(
        f"the upgraded copy of {folder} differs from it, so the old files stay as they are",
        "Try again:  agent doctor",
    )


def _copy_project_files(folder: Path) -> None:
    name = str(folder)
    if known := old_files.document(folder / "instincts.json", instinct.SHAPE):
        instincts.save(name, known["instincts"])
    if trust := documents.read(f"{folder}/trust.json", {"files": dict}):
        consents.approve(name, trust["files"])
    if erasures := documents.read(f"{folder}/erased.json", erased.SHAPE):
        consents.add_erasures(name, erasures["marks"])
    elif any(folder.glob(f"erased.json{documents.DAMAGED}*")):
        notices.leave(name, erased.LIST_IS_LOST)
    if deleted := documents.read(f"{folder}/removed.json", {"ids": [str]}):
        for workstream_id in deleted["ids"]:
            removed.remember(name, workstream_id)


def redact_global_instincts(data_folder: str) -> None:
    """They stay in their file. Those of format 1 may hold secrets that its release did not know."""
    path = Path(data_folder, "instincts.json")
    if not path.exists():
        return
    with Lock(data_folder):
        known = old_files.document(path, instinct.SHAPE)
        if known and known["format"] == 1:
            instinct.save_global(data_folder, known["instincts"])


def _remove_old_files(folder: Path) -> None:
    """What was set aside as damaged stays."""
    for workstream in folder.glob("workstreams/*"):
        handoff = documents.read(f"{workstream}/handoff.json", {})
        if not handoff or handoff["format"] == 1:  # These may hold secrets that its release did not know.
            files.remove(f"{workstream}/record.md")
            files.remove(f"{workstream}/handoff.json")
        for name in old_workstream.OWN_FILES:
            files.remove(f"{workstream}/{name}")
        for name in old_workstream.OWN_FOLDERS:
            _empty(workstream / name)
    for name in _PROJECT_FILES:
        files.remove(f"{folder}/{name}")


def _empty(folder: Path) -> None:
    for path in folder.glob("*"):
        if documents.DAMAGED in path.name:
            path.rename(folder.with_name(f"{folder.name}-{path.name}"))
        else:
            path.unlink()
    if folder.is_dir():
        folder.rmdir()
