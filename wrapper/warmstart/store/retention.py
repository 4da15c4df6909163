"""Removes what has been idle too long. It never looks outside the store, so a CLI's own files are safe."""

import contextlib
import shutil
from pathlib import Path

from warmstart.errors import WarmstartError
from warmstart.store import launches, workstreams
from warmstart.store.project import Project, all_projects
from warmstart.store.recent import Recent
from warmstart.system import files

DAY = 86400
# A CLI's exit hint names its briefing file, and may be pasted weeks later.
BRIEFING_DAYS = 30


def prune(project: Project, now: float) -> None:
    days = project.settings.retention
    # With a mistyped setting, the user may have meant to keep everything.
    if not days or project.settings.problems or not _expired(project, now - days * DAY):
        return
    with project.lock(patience=0.1):
        for workstream in _expired(project, now - days * DAY):
            workstreams.delete(workstream)
        Recent(project.folder, rebuild=True).save(now)


def prune_daily(project: Project, now: float) -> None:
    """All projects, since one that is never opened again must expire too."""
    stamp = Path(project.home.cache, "pruned")
    if stamp.exists() and abs(now - stamp.stat().st_mtime) < DAY:
        return
    files.write_bytes(str(stamp), b"", durable=False)
    for other in all_projects(project.home):
        with contextlib.suppress(WarmstartError):  # Busy: tomorrow will do.
            prune(other, now)
        _sweep(Path(other.folder), now)


def _expired(project: Project, deadline: float) -> list[workstreams.Workstream]:
    in_use = {launch.workstream for launch in launches.pending(project.folder)}
    idle = (
        one
        for one in workstreams.load_all(project.folder)
        if not one.named and max(one.active, one.imported) < deadline
    )
    # What was set aside as damaged is for the user to delete.
    return [
        found for found in idle if found.id not in in_use and not any(Path(found.folder).rglob(f"*{files.DAMAGED}*"))
    ]


def _sweep(folder: Path, now: float) -> None:
    leftovers = [(path, 1) for path in folder.rglob(f"*{files.UNFINISHED}")]
    for path, days in leftovers + [(path, BRIEFING_DAYS) for path in folder.glob("briefings/*")]:
        with contextlib.suppress(FileNotFoundError):
            if now - path.stat().st_mtime > days * DAY:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
