"""Sweeps up our own temporary files. None of them holds the user's work."""

import contextlib
import shutil
from pathlib import Path

from warmstart.home import Home
from warmstart.launcher import files
from warmstart.store import unread

DAY = 86400
# A CLI's exit hint names its briefing file, and may be pasted weeks later.
BRIEFING_DAYS = 30
# After that, `agent import` can still bring the session in.
UNREAD_DAYS = 30


def sweep_daily(home: Home, now: float) -> None:
    stamp = Path(home.cache, "swept")
    if stamp.exists() and abs(now - stamp.stat().st_mtime) < DAY:
        return
    files.write_bytes(str(stamp), b"", durable=False)
    for path in list(Path(home.projects).rglob(f"*{files.UNFINISHED}")):
        _remove_if_before(path, now - DAY)
    for path in list(Path(home.projects).glob(f"*/launches/*{unread.SUFFIX}")):
        _remove_if_before(path, now - UNREAD_DAYS * DAY)
    for link in Path(home.cache, "plans").glob("*"):
        if not link.exists():
            link.unlink(missing_ok=True)
    for path in Path(home.projects).glob("*/briefings/*"):
        launch_id = path.name[:16]
        if not any(path.parent.parent.glob(f"launches/{launch_id}.*")):
            _remove_if_before(path, now - BRIEFING_DAYS * DAY)


def _remove_if_before(path: Path, moment: float) -> None:
    with contextlib.suppress(FileNotFoundError):
        if path.stat().st_mtime >= moment:
            return
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
