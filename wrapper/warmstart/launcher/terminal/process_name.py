"""Terminals and tmux name a pane after its foreground process, which is ours and not the program's."""

import os


class ProcessName:
    def __init__(self, name: str) -> None:
        self.wanted = name

    def take(self) -> None:
        """Once, and only after the program's first output, since the import takes as long as starting Python."""
        if not (name := self.wanted):
            return
        self.wanted, os.environ["SPT_NOENV"] = "", "1"  # Else it overwrites the environment that `ps` shows.
        try:
            from setproctitle import setproctitle

            setproctitle(name)
        except Exception:
            pass  # A name is not worth a session.
        del os.environ["SPT_NOENV"]
