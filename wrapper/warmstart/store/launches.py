"""Launches not yet fully captured. Each is a journal, written before its CLI starts and locked while it runs.

The lock tells whether a launch is live: unlike a pid, it needs no import, and cannot be reused or outlive a reboot.
"""

from __future__ import annotations

import fcntl
import os

from warmstart.handoff.markers import FILE_SUFFIX
from warmstart.system import files, quick_json
from warmstart.system.lock import try_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NotRequired, TypedDict

    class Header(TypedDict):
        cli: str
        at: float
        shift: float
        directory: str
        root: str
        branch: str
        head: str
        mode: str
        deliberate: bool
        workstream: str
        name: str
        logs: str
        forced: NotRequired[bool]
        version: NotRequired[int]
        """That of the handoff which it was given."""
        notice: NotRequired[str]
        """The start line, for a CLI that can show it."""
        resumes: NotRequired[bool]
        files: NotRequired[list[str]]
        """What the adapter had us write for it."""
        leftover: NotRequired[str]
        """What its briefing file is to hold after the exit."""
        by_hook: NotRequired[bool]
        """The hook is to give the whole briefing."""


SHAPE = {
    **dict.fromkeys(("cli", "directory", "root", "branch", "head", "mode", "workstream", "name", "logs"), str),
    "at": float,
    "shift": float,
    "deliberate": bool,
}
SUFFIX = ".jsonl"
VARIABLE = "WARMSTART_LAUNCH"


class Launch:
    def __init__(self, path: str, header: Header, entries: list[dict[str, Any]]) -> None:
        self.path, self.header, self.entries = path, header, entries
        self.id = os.path.basename(path).removesuffix(SUFFIX)
        self.project_folder = os.path.dirname(os.path.dirname(path))
        self.lock_fd = -1

    def values(self, key: str) -> list[Any]:
        return [entry[key] for entry in self.entries if key in entry]

    @property
    def workstream(self) -> str:
        """Empty until the first capture, for a launch that found none to join."""
        return str([self.header["workstream"], *self.values("workstream")][-1])

    @property
    def reported(self) -> list[str]:
        """The transcripts that the CLI named, or was seen writing."""
        return list(dict.fromkeys(filter(None, self.values("transcript"))))

    def note(self, **entry: object) -> None:
        self.entries.append(entry)
        try:
            fd = os.open(self.path, os.O_WRONLY | os.O_APPEND)
        except FileNotFoundError:
            return
        try:
            os.write(fd, b"\n" + quick_json.dumps(entry))  # The newline leads, to end a torn line before it.
        finally:
            os.close(fd)

    def is_live(self) -> bool:
        try:
            with open(self.path, "rb") as file:
                return not try_lock(file.fileno(), fcntl.LOCK_SH)
        except FileNotFoundError:
            return False


def begin(project_folder: str, launch_id: str, header: Header) -> Launch:
    """Record a launch, live until this process and its forks end. It is synced once the CLI has started."""
    launch = Launch(f"{project_folder}/launches/{launch_id}{SUFFIX}", header, [])
    unlocked = launch.path + files.UNFINISHED
    files.write_bytes(unlocked, quick_json.dumps({"format": files.FORMAT, **header}), durable=False)
    launch.lock_fd = os.open(unlocked, os.O_RDWR)
    try_lock(launch.lock_fd)
    os.rename(unlocked, launch.path)
    return launch


def load(path: str) -> Launch | None:
    try:
        with open(path, "rb") as file:
            first, *rest = file.read().split(b"\n")
    except FileNotFoundError:
        return None
    header = files.parse(first, path, SHAPE)
    if header is None:
        files.set_aside(path)
        return None
    return Launch(path, header, [entry for line in rest if isinstance(entry := _entry(line), dict)])


def _entry(line: bytes) -> object:
    try:
        return quick_json.loads(line)
    except ValueError:
        return None


def pending(project_folder: str) -> list[Launch]:
    folder = f"{project_folder}/launches"
    found = (load(f"{folder}/{stem}{SUFFIX}") for stem in files.stems(folder, SUFFIX))
    return sorted(filter(None, found), key=lambda launch: launch.header["at"] + launch.header["shift"])


def enclosing() -> Launch | None:
    """The live launch that this process runs inside. A tmux server can keep the variable long after it ended."""
    path = os.environ.get(VARIABLE, "")
    is_ours = path.endswith(SUFFIX) and files.is_id(os.path.basename(path).removesuffix(SUFFIX))
    launch = load(path) if is_ours else None
    return launch if launch and launch.is_live() else None


def briefing_path(project_folder: str, launch_id: str) -> str:
    return f"{project_folder}/briefings/{launch_id}{FILE_SUFFIX}"


def pointed_briefing_path(project_folder: str, launch_id: str) -> str:
    """The whole briefing, where the CLI is given only this path to read."""
    return briefing_path(project_folder, f"{launch_id}-full")


def running(project_folder: str) -> list[Launch]:
    """Those whose CLI has not ended. A launch stays live a little longer, while it is captured."""
    unended = (
        launch for launch in pending(project_folder) if not (launch.values("ended") or launch.values("ended_on"))
    )
    return [launch for launch in unended if launch.is_live()]


def open_workstreams(project_folder: str) -> set[str]:
    return {launch.workstream for launch in running(project_folder)}
