"""A launch's journal: a header that is written before its CLI starts, and then facts, a line each.

It is locked while the launch runs. Unlike a pid, a lock cannot be reused or outlive a reboot.
"""

from __future__ import annotations

import fcntl
import os

from warmstart.launcher import files, quick_json

SUFFIX = ".jsonl"
VARIABLE = "WARMSTART_LAUNCH"
BRIEFING_SUFFIX = ".warmstart.md"


def path_of(project_folder: str, launch_id: str) -> str:
    return f"{project_folder}/launches/{launch_id}{SUFFIX}"


def briefing_path(project_folder: str, name: str) -> str:
    """`name` begins with the launch's id."""
    return f"{project_folder}/briefings/{name}{BRIEFING_SUFFIX}"


def begin(path: str, header: dict[str, object]) -> int:
    """Returns the descriptor that holds the lock. The watcher syncs the file once the CLI has started."""
    unlocked = path + files.UNFINISHED
    files.write_bytes(unlocked, quick_json.dumps({"format": files.FORMAT, **header}), durable=False)
    lock = os.open(unlocked, os.O_RDWR)
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.rename(unlocked, path)
    return lock


def note(path: str, entry: dict[str, object]) -> None:
    try:
        fd = os.open(path, os.O_WRONLY | os.O_APPEND)
    except FileNotFoundError:
        return
    try:
        os.write(fd, b"\n" + quick_json.dumps(entry))  # The newline leads, to end a torn line before it.
    finally:
        os.close(fd)


def is_live(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def enclosing() -> str:
    """The journal of the live launch that this process runs inside, if any. tmux can keep the variable for longer."""
    path = os.environ.get(VARIABLE, "")
    is_ours = path.endswith(SUFFIX) and files.is_id(os.path.basename(path).removesuffix(SUFFIX))
    return path if is_ours and is_live(path) else ""
