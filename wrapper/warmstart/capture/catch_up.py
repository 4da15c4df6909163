"""Brings the store up to date with the transcripts. Idempotent, and run at exit and before every read.

The code that captures takes longer to import than most commands take to run, so it is imported only if there is news.
"""

import copy
import importlib
import os
import time
from collections.abc import Callable

from warmstart import adapters
from warmstart.adapters.locating import Trail, locator
from warmstart.capture.outcome import CaptureResult, Listener
from warmstart.handoff.snapshot import Snapshot, redacted
from warmstart.launcher import files, journal
from warmstart.store import database, last_launch, launches, layout, unread
from warmstart.store.last_launch import Capture, LastLaunch
from warmstart.store.launches import Launch
from warmstart.store.project import Project
from warmstart.system import documents
from warmstart.system.lock import PATIENCE, BusyError
from warmstart.text.nested import map_strings

# A launch that our own bug cannot capture is set aside after this many tries, or it would slow every later one.
MAX_ATTEMPTS = 3
# These are no fault of the launch, so they do not count as tries.
_TROUBLES_OF_THE_STORE = (OSError, documents.NewerFormatError, layout.UnavailableError, BusyError)


def is_behind(project: Project, but: str = "") -> bool:
    """`but` is the id of a launch to leave out."""
    return project.needs_upkeep() or bool(_with_news(project, but) or _readable_now(project))


def catch_up(
    project: Project, patience: float = PATIENCE, progress: Callable[[int, int], object] | None = None, but: str = ""
) -> None:
    """`progress` hears how many workstreams an upgrade has done, and of how many."""
    if not is_behind(project, but):
        return
    if any(map(revisions, _with_news(project, but))):
        importlib.import_module("warmstart.capture.intake")  # Not while others wait for the lock.
    with project.lock(patience):
        project.read_recent()
        _make_ready(project, progress)
        for launch in _readable_now(project):
            unread.take_up(launch)
        for launch in _with_news(project, but):
            _capture_unseen(project, launch)


def capture_at_exit(project: Project, patience: float, ending: str, tell: Listener, finish: bool = True) -> None:
    """Capture the launch that is `ending`, and `tell` how it goes. Other live ones are left alone."""
    with project.lock(patience):
        project.read_recent()
        _make_ready(project)
        for launch in launches.pending(project.folder):
            if launch.id == ending:
                _capture(project, launch, finish, tell)
            elif not launch.is_live():
                _capture_unseen(project, launch)


def note_git(project: Project, launch: Launch, seen: Snapshot) -> None:
    """Notes what git shows as a session ends, for its capture."""
    cleaned = redacted(copy.deepcopy(seen))
    launch.note(git=map_strings(project.erased.scrubbed, cleaned, ("root", "head", "id", "problem")), at=time.time())


def open_sessions(project: Project) -> set[str]:
    """The keys of the stored sessions that running launches have open."""
    running = launches.running(project.folder)
    return {key for launch in running for key in launch.sessions if not launch.start_after(key)}


def revisions(launch: Launch) -> dict[str, int]:
    """By the address of each of its transcripts."""
    header = launch.header
    if header.cli not in adapters.names():
        return {}
    logs = locator(header.cli)
    trail = Trail(launch.id, header.logs, header.directory, header.at, launch.reported)
    return {address: logs.revision(address) for address in logs.transcripts(trail)}


def _make_ready(project: Project, progress: Callable[[int, int], object] | None = None) -> None:
    if database.is_damaged(project.folder) or project.needs_upkeep():
        from warmstart.capture.upkeep import make_ready

        make_ready(project, progress or (lambda *_: None))


def _with_news(project: Project, but: str) -> list[Launch]:
    return [launch for launch in launches.pending(project.folder) if launch.id != but and _has_news(launch)]


def _readable_now(project: Project) -> list[Launch]:
    """The launches that were put off, and are worth another try."""
    return [launch for launch in unread.waiting(project.folder) if unread.has_changed(launch, revisions(launch))]


def _has_news(launch: Launch) -> bool:
    if not launch.is_live() or revisions(launch) != (launch.last("captured") or {}):
        return True
    return any(launch.start_after(key) and launch.is_unsettled(key) for key in launch.sessions)


def _capture_unseen(project: Project, launch: Launch) -> None:
    try:
        _capture(project, launch, not launch.is_live(), lambda _: None)
    except _TROUBLES_OF_THE_STORE:
        raise
    except Exception as error:
        project.home.log_error("capturing a session", error)


def _capture(project: Project, launch: Launch, finish: bool, tell: Listener) -> None:
    outcome = CaptureResult()
    if found := revisions(launch):
        from warmstart.capture.intake import take_launch

        try:
            outcome = take_launch(project, launch, found, tell)
        except _TROUBLES_OF_THE_STORE:
            raise
        except Exception:
            launch.note(failed=True)
            if finish and len(launch.values("failed")) >= MAX_ATTEMPTS:
                documents.set_aside(launch.path)
            raise
    if not finish:
        if outcome.unread != "locked":
            launch.note(captured=found)
        return
    _retire_briefing(journal.briefing_path(project.folder, launch.id), launch.header.leftover)
    files.remove_with_folders([*launch.header.files, *launch.values("socket")])
    _note_how_it_went(project, launch, outcome)
    if outcome.unread == "unreadable":
        unread.put_off(launch, found)
    if outcome.unread != "locked":  # A locked one stays pending, so the next launch or command tries again.
        files.remove(launch.path)


def _note_how_it_went(project: Project, launch: Launch, outcome: CaptureResult) -> None:
    header = launch.header
    if header.way is None or launch.last("refused"):
        return
    capture: Capture = "saved" if launch.sessions else "no session"
    way = "" if launch.last("hook_missed") and not adapters.load(header.cli).is_system_public else header.way
    last_launch.save(project.home, header.cli, LastLaunch(header.at, way, "unreadable" if outcome.unread else capture))


def _retire_briefing(path: str, leftover: str) -> None:
    """The CLI's exit hint names this file, so it stays, but without our text or the user's."""
    if os.path.exists(path):
        files.write_bytes(path, leftover.encode(errors="surrogateescape") + b"\n", durable=False)
