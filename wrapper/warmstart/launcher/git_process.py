"""Runs git without holding anything up: it can hang, flood or be missing."""

from __future__ import annotations

import os
import select

MOST_BYTES = 256_000
_SIGKILL = 9
# Where git hung, so that one process waits for it once.
_unanswered: set[str] = set()


def answer(directory: str, *args: str, patience: float = 0.5) -> str:
    """Git's output for one short question. Empty if it fails, hangs or is missing."""
    return Question(directory, *args).answer(patience)


class Question:
    """Git starts at once, so the caller can do other work before it waits."""

    def __init__(self, directory: str, *args: str) -> None:
        self._directory = directory
        try:
            self._run = None if directory in _unanswered else GitProcess(directory, args)
        except OSError:
            self._run = None

    def answer(self, patience: float) -> str:
        if not (run := self._run):
            return ""
        while not run.is_over and select.select([run.fd], [], [], patience)[0]:
            run.read()
        if not run.is_over:
            _unanswered.add(self._directory)
        return os.fsdecode(run.end()).strip()


def forget_silences() -> None:
    """For a process that lives long, or was forked from one that had less patience."""
    _unanswered.clear()


class GitProcess:
    def __init__(self, root: str, args: tuple[str, ...]) -> None:
        # It must take no lock that the agent's own git could meet, and start no monitor that the repository names.
        argv = ["git", "-C", root, "--no-optional-locks", "-c", "core.fsmonitor=", *args]
        self.fd, writing = os.pipe()
        self.output, self.is_over = b"", False
        actions = [
            (os.POSIX_SPAWN_DUP2, writing, 1),
            *((os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 2)),
        ]
        try:
            self.pid = os.posix_spawnp("git", argv, os.environ, file_actions=actions, setpgroup=0)
        except OSError:
            os.close(self.fd)
            raise
        finally:
            os.close(writing)

    def read(self) -> None:
        more = os.read(self.fd, 65536)
        self.output += more
        self.is_over = not more or len(self.output) >= MOST_BYTES

    def end(self) -> bytes:
        """Its output, unless it failed or was late."""
        os.close(self.fd)
        is_cut = len(self.output) >= MOST_BYTES
        try:
            if self.is_over and not is_cut:
                return b"" if os.waitpid(self.pid, 0)[1] else self.output
            # Not waited for: on a dead network disk, even a kill does not end it.
            os.killpg(self.pid, _SIGKILL)
        except (ChildProcessError, ProcessLookupError, PermissionError):
            pass  # It has ended, and SIGCHLD is ignored.
        return self.output if self.is_over else b""
