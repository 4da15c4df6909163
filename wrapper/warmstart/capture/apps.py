"""Picks up the sessions that an editor or a desktop app ran in a project, which pass through no shim.

Each gets the journal of a launch that has ended, and is then captured as any other.
"""

import contextlib
import os
import time
from math import inf
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from warmstart import adapters
from warmstart.adapters.locating import locator
from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.launcher import files, journal
from warmstart.store import launches, workstreams
from warmstart.store.launches import Header
from warmstart.store.project import Project
from warmstart.store.workstream import session_key
from warmstart.system import documents

if TYPE_CHECKING:
    from warmstart.adapters.transcripts import Transcript

FILE = "apps.json"
# Where a CLI files its logs by day, a new project must look at all of them since setup.
LAUNCH_PATIENCE = 0.25
_LONGEST_LOOK_BACK = 90 * 86400
_MOST_FOLLOWED = 200
# A file's time can lag this far behind the clock.
_CLOCK_TICK = 0.02


class _Seen(Struct):
    looked: dict[str, float] = {}
    """By checkout. Its logs that have not changed since then have been looked at."""
    followed: dict[str, int] = {}
    """The stamp of each log that was picked up, the latest last. 0 if it is followed no further."""


def note_setup(home: Home) -> None:
    """Sessions from before the first setup are taken only by `agent import`."""
    if not os.path.exists(setup_mark(home)):
        files.write_bytes(setup_mark(home), b"")


def pick_up(project: Project, patience: float = inf) -> None:
    """The logs for which there is no time wait for the next call."""
    if not project.settings.enabled:
        return
    began = time.time()
    seen = _seen(project)
    since = max(seen.looked.get(project.checkout.root, 0.0), _allowed_since(project.home))
    changed = [path for path, stamp in seen.followed.items() if stamp and files.stamp(path) not in (stamp, 0)]
    changed += [path for path in _logs_changed(project, since) if path not in seen.followed]
    ours = {path for launch in launches.pending(project.folder) for path in launch.reported}
    if changed := [path for path in changed if path not in ours]:
        with contextlib.suppress(OSError, WarmstartError):  # In a sandbox they wait for the next command.
            _take(project, sorted(changed, key=files.stamp, reverse=True), seen, began, patience)


def watched_paths(project: Project) -> list[str]:
    """If none of these has changed, there is nothing to pick up."""
    return [*_log_folders(project, time.time()), *list(_seen(project).followed)[-10:]]


def _take(project: Project, paths: list[str], seen: _Seen, began: float, patience: float) -> None:
    from warmstart.adapters.transcripts import TranscriptError, identify  # Most commands find no new log.

    looked = seen.looked | {project.checkout.root: began - _CLOCK_TICK}
    for path in paths:
        if time.time() - began > patience:
            looked = seen.looked
            break
        stamp = files.stamp(path)
        try:
            transcript = identify(path)
        except TranscriptError:
            continue
        if _is_wanted(project, transcript, seen.followed.get(path, 0)):
            project.create()
            _write_journal(project, transcript)
        elif path in seen.followed:
            stamp = 0
        else:
            continue
        seen.followed.pop(path, None)
        seen.followed[path] = stamp
    if os.path.isdir(project.folder):
        followed = dict(list(seen.followed.items())[-_MOST_FOLLOWED:])
        documents.write(f"{project.folder}/{FILE}", msgspec.to_builtins(_Seen(looked, followed)), durable=False)


def _is_wanted(project: Project, transcript: "Transcript", last_stamp: int) -> bool:
    """`last_stamp` is the log's when it was last picked up, if it was."""
    if not transcript.in_app or transcript.subagent or locator(transcript.cli).is_copy(transcript.path):
        return False
    if not os.path.isabs(transcript.cwd) or not project.checkout_at(transcript.cwd):
        return False
    if not last_stamp:
        return transcript.started >= _allowed_since(project.home) - 1
    is_stored = workstreams.owner_of(project.folder, session_key(transcript.cli, transcript.session)) is not None
    return is_stored and last_stamp / 1e9 >= _allowed_since(project.home)


def _write_journal(project: Project, transcript: "Transcript") -> None:
    checkout = project.checkout_at(transcript.cwd) or project.checkout
    header = Header(
        cli=transcript.cli,
        at=transcript.started,
        shift=0.0,
        directory=checkout.directory,
        root=checkout.root,
        branch=checkout.label,
        head=checkout.head,
        mode="dev",
        deliberate=False,
        workstream="",
        name="",
        logs=adapters.load(transcript.cli).logs_folder(),
    )
    path = journal.path_of(project.folder, files.new_id())
    lock = journal.begin(path, msgspec.to_builtins(header))
    journal.note(path, {"transcript": transcript.path})
    os.close(lock)


def _logs_changed(project: Project, since: float) -> list[str]:
    found = []
    for folder in _log_folders(project, max(since, time.time() - _LONGEST_LOOK_BACK)):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            found += [one.path for one in entries if one.name.endswith(".jsonl") and one.stat().st_mtime >= since]
    return found


def _log_folders(project: Project, since: float) -> list[str]:
    """Where apps keep their logs. Most commands call this, so it imports no locator of a CLI without apps."""
    clis = [cli for cli in adapters.names() if adapters.load(cli).has_apps]
    return [folder for cli in clis for folder in locator(cli).app_folders(project.checkout.root, since)]


def _allowed_since(home: Home) -> float:
    """Before the settings last changed, we may have been turned off here."""
    if not os.path.exists(setup_mark(home)):
        return time.time()
    return max(os.path.getmtime(path) for path in (setup_mark(home), home.settings_file) if os.path.exists(path))


def setup_mark(home: Home) -> str:
    return os.path.join(home.integration(""), "since")


def _seen(project: Project) -> _Seen:
    try:
        return msgspec.convert(documents.read(f"{project.folder}/{FILE}", {}) or {}, _Seen)
    except msgspec.ValidationError:
        return _Seen()
