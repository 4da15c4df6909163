"""The rollouts that a running Codex is writing. Resumed and forked ones carry no marker, so only this finds them."""

import os

import psutil

from warmstart.adapters.codex.locate import is_rollout, thread_of

# A version manager's shim and the npm launcher can each stand above the native program.
MAX_LAUNCHERS = 3


class OpenRollouts:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.writer: psutil.Process | None = None

    def __call__(self) -> list[str]:
        try:
            if self.writer:
                return _being_written(self.writer)
            level = [psutil.Process(self.pid)]
            # The topmost writer is ours. One below it is a Codex that a tool call started.
            for _ in range(MAX_LAUNCHERS + 1):
                for process in level:
                    if paths := _being_written(process):
                        self.writer = process
                        return paths
                level = [child for process in level for child in process.children()]
        except psutil.Error:
            pass
        return []


def _being_written(process: psutil.Process) -> list[str]:
    """The picker reads other rollouts. Where psutil gives no mode, as on macOS, the thread's writer lock tells."""
    files = process.open_files()
    locked = {os.path.basename(file.path).removesuffix(".lock") for file in files if file.path.endswith(".lock")}
    rollouts = (file for file in files if is_rollout(file.path))
    return [file.path for file in rollouts if getattr(file, "mode", "r") != "r" or thread_of(file.path) in locked]
