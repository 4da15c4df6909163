"""Where pi keeps its own files. A launch imports this, so it follows the launcher's rules for imports."""

from __future__ import annotations

import os

from warmstart.adapters.loose_json import read_settings
from warmstart.errors import WarmstartError


def agent_folder(from_flag: str = "") -> str:
    """The folder of the user's settings. `from_flag` is the value of `--agent-dir`."""
    return _expanded(from_flag or os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def sessions_folder() -> str:
    """By default it holds a folder for each project. One that the user chose holds the logs themselves."""
    chosen = (
        os.environ.get("PI_CODING_AGENT_SESSION_DIR")
        or _sessions_setting(".pi/settings.json")
        or _sessions_setting(f"{agent_folder()}/settings.json")
    )
    return _expanded(chosen) if chosen else f"{agent_folder()}/sessions"


def _sessions_setting(path: str) -> str:
    try:
        value = read_settings(path).get("sessionDir")
    except (OSError, WarmstartError):
        return ""  # pi also starts without settings that it cannot read.
    return value if isinstance(value, str) else ""


def _expanded(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
