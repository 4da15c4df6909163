"""The rollouts that a running Codex is writing. Resumed and forked ones carry no marker, so only this finds them."""

import os

import psutil

from warmstart.adapters.codex.rollout_names import is_rollout, thread_of
from warmstart.adapters.locating import ProcessWatch

# A version manager's shim and the npm launcher can each stand above the native program.
MAX_LAUNCHERS = 3


class OpenRollouts(ProcessWatch):
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.writer: psutil.Process | None = None

    def transcripts(self) -> list[str]:
        try:
            if self.writer:
                return self._being_written(self.writer)
            level = [psutil.Process(self.pid)]
            # The topmost writer is ours. One below it is a Codex that a tool call started.
            for _ in range(MAX_LAUNCHERS + 1):
                for process in level:
                    if paths := self._being_written(process):
                        self.writer = process
                        return paths
                level = [child for process in level for child in process.children()]
        except psutil.Error:
            pass
        return []

    def _being_written(self, process: psutil.Process) -> list[str]:
        """The rollouts that the process has open for writing, and not those that its session picker only reads.

        Where psutil gives no mode, as on macOS, a rollout counts if the process holds its thread's writer lock.
        """
        files = process.open_files()
        locks = [file.path for file in files if "/thread-writer-locks/" in file.path]
        if locks:  # Codex takes no lock until the user has answered its dialog about hooks (0.177.3).
            self.has_begun = True
        locked = {os.path.basename(path).removesuffix(".lock") for path in locks}
        rollouts = (file for file in files if is_rollout(file.path))
        return [file.path for file in rollouts if getattr(file, "mode", "r") != "r" or thread_of(file.path) in locked]
