"""Where our files are."""

from __future__ import annotations

import os

PACKAGE = os.path.dirname(os.path.abspath(__file__))


class Home:
    """`data` holds what we write, and `config` what the user writes. WARMSTART_HOME overrides both."""

    in_use: Home | None = None
    """For an adapter that must find its own files, and is given only a transcript's address."""

    def __init__(self, data: str, config: str) -> None:
        if override := os.environ.get("WARMSTART_HOME"):
            data = config = os.path.abspath(os.path.expanduser(override))
        self.data, self.config = data, config
        self.bin = f"{data}/bin"
        self.projects = f"{data}/store"
        self.cache = f"{data}/cache"
        self.error_log = f"{data}/errors.log"
        self.settings_file = f"{config}/config.toml"
        Home.in_use = self

    def as_installed(self, message: str) -> str:
        """Our messages suggest `agent` commands. Where another program has that name, ours is `warmstart`."""
        if not os.path.exists(f"{self.bin}/agent"):
            for lead in (": ", "  ", "`"):
                message = message.replace(f"{lead}agent ", f"{lead}warmstart ")
        return message

    def log_error(self, doing: str, error: BaseException) -> None:
        """Never raises, even in a broken installation: it is called where something has already failed."""
        try:
            from warmstart.system import errorlog

            errorlog.append(self.error_log, doing, error)
        except Exception:
            pass

    def integration(self, cli: str) -> str:
        """The folder for files that an adapter needs at run time."""
        return f"{self.data}/integrations/{cli}"
