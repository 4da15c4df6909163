"""An exclusive lock that the kernel frees when its holder dies."""

import fcntl
import os
import time

from warmstart.errors import WarmstartError
from warmstart.launcher import files

PATIENCE = 5.0
_held: set[str] = set()


class BusyError(WarmstartError):
    """Somebody else has held the lock for too long."""


def try_lock(fd: int, kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(fd, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Lock:
    """A process that holds it can take it again."""

    def __init__(self, folder: str, patience: float = PATIENCE) -> None:
        self.folder, self.patience = folder, patience

    def __enter__(self) -> None:
        self._is_outermost = self.folder not in _held
        if self._is_outermost:
            self._take()
            _held.add(self.folder)

    def __exit__(self, *_: object) -> None:
        if self._is_outermost:
            _held.remove(self.folder)
            os.close(self.fd)

    def _take(self) -> None:
        files.make_folder(self.folder)
        self.fd = os.open(f"{self.folder}/lock", os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + self.patience
        while not try_lock(self.fd):
            if time.monotonic() > deadline:
                holder = os.read(self.fd, 20).decode(errors="replace").strip() or "unknown"
                os.close(self.fd)
                raise BusyError(
                    f"another process (pid {holder}) holds {self.folder}/lock",
                    "Try again in a moment. If it is stuck, end it: nothing is lost.",
                )
            time.sleep(0.005)
        try:
            os.pwrite(self.fd, b"%-10d" % os.getpid(), 0)
        except OSError:
            pass  # A full disk must not stop `agent rm`.
