"""Brings the store up to date with the transcripts. Idempotent, and run at exit and before every read."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.adapters.contract import Trail
from warmstart.store import launches, layout
from warmstart.system import files
from warmstart.system.errorlog import log_error
from warmstart.system.lock import PATIENCE, BusyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.capture.intake import Listener
    from warmstart.store.launches import Launch
    from warmstart.store.migration.migrate import Progress
    from warmstart.store.project import Project

# A launch that our own bug cannot capture is set aside after this many tries, or it would slow every later one.
MAX_ATTEMPTS = 3
# These are no fault of the launch, so they do not count as tries.
_TROUBLES_OF_THE_STORE = (OSError, files.NewerFormatError, layout.UnavailableError, BusyError)


def is_behind(project: Project) -> bool:
    """Cheap enough to ask before a launch."""
    return project.needs_upkeep() or any(_has_news(launch) for launch in launches.pending(project.folder))


def catch_up(project: Project, patience: float = PATIENCE, progress: Progress = lambda *_: None) -> None:
    if not is_behind(project):
        return
    __import__("warmstart.capture.intake")  # It takes longer than most captures, so not while others wait for us.
    from warmstart.capture.upkeep import make_ready

    with project.lock(patience):
        project.read_prepared()
        make_ready(project, progress)
        for launch in launches.pending(project.folder):
            if _has_news(launch):
                _capture_unseen(project, launch)


def capture_at_exit(project: Project, patience: float, ending: str, tell: Listener, finish: bool = True) -> None:
    """Capture the launch that is `ending`, and `tell` how it goes. Other live ones are left alone."""
    from warmstart.capture.upkeep import make_ready

    with project.lock(patience):
        make_ready(project)
        for launch in launches.pending(project.folder):
            if launch.id == ending:
                _capture(project, launch, finish, tell)
            elif not launch.is_live():
                _capture_unseen(project, launch)


def open_sessions(project: Project) -> set[str]:
    """The keys of the stored sessions that running launches have."""
    running = launches.running(project.folder)
    return {key for launch in running for key in launch.values("session")}


def _capture_unseen(project: Project, launch: Launch) -> None:
    try:
        _capture(project, launch, not launch.is_live(), lambda _: None)
    except _TROUBLES_OF_THE_STORE:
        raise
    except Exception as error:
        log_error(project.home, "capturing a session", error)


def revisions(launch: Launch) -> dict[str, int]:
    header = launch.header
    trail = Trail(launch.id, header["logs"], header["directory"], header["at"], launch.reported)
    if header["cli"] not in adapters.names():
        return {}
    adapter = adapters.load(header["cli"])
    return {address: adapter.revision(address) for address in adapter.transcripts(trail)}


def _has_news(launch: Launch) -> bool:
    return not launch.is_live() or revisions(launch) != [{}, *launch.values("captured")][-1]


def _capture(project: Project, launch: Launch, finish: bool, tell: Listener) -> None:
    if found := revisions(launch):
        from warmstart.capture.intake import take_launch

        try:
            take_launch(project, launch, list(found), tell)
        except _TROUBLES_OF_THE_STORE:
            raise
        except Exception:
            launch.note(failed=True)
            if finish and len(launch.values("failed")) >= MAX_ATTEMPTS:
                files.set_aside(launch.path)
            raise
    if finish:
        _retire_briefing(launches.briefing_path(project.folder, launch.id), launch.header.get("leftover", ""))
        files.remove(launches.pointed_briefing_path(project.folder, launch.id))
        remove_files(launch.header.get("files", []))
        files.remove(launch.path)
    else:
        launch.note(captured=found)


def remove_files(paths: list[str]) -> None:
    """With their folders, if that empties them."""
    for path in paths:
        try:
            files.remove(path)
            os.rmdir(os.path.dirname(path))
        except OSError:
            pass


def _retire_briefing(path: str, leftover: str) -> None:
    """The CLI's exit hint names this file, so it stays, but without our text or the user's."""
    if os.path.exists(path):
        files.write_bytes(path, leftover.encode(errors="surrogateescape") + b"\n", durable=False)
