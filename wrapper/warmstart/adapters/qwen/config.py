"""Qwen Code's folders and settings, as of 0.24.4. We only read them."""

from __future__ import annotations

import os

from warmstart.adapters.loose_json import read_settings
from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.launcher.journal import BRIEFING_SUFFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFAULTS_VARIABLE = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
UNREADABLE = (OSError, ValueError, RecursionError, WarmstartError)


def own_folder() -> str:
    return _absolute(_variable("QWEN_HOME", os.path.expanduser("~/.qwen")) or "~/.qwen")


def runtime_folder() -> str:
    """Where the sessions are kept."""
    chosen = variable("QWEN_RUNTIME_DIR")
    if not chosen:
        try:
            found = values(layers(), "advanced", "runtimeOutputDir")
        except UNREADABLE:
            found = []
        chosen = os.path.expandvars(str(found[-1])) if found else ""
    return _absolute(chosen) if chosen else own_folder()


def variable(name: str) -> str:
    """From the environment, or else from the .env files in the user's home."""
    return _variable(name, own_folder())


def system_path() -> str:
    if path := variable("QWEN_CODE_SYSTEM_SETTINGS_PATH"):
        return path
    if os.uname().sysname == "Darwin":
        return "/Library/Application Support/QwenCode/settings.json"
    return "/etc/qwen-code/settings.json"


def defaults_path() -> str:
    """The variable may still name another launch's copy of the defaults, which is gone once that launch has ended."""
    path = variable(DEFAULTS_VARIABLE)
    if path and not (path.endswith(BRIEFING_SUFFIX) and not os.path.exists(path)):
        return path
    return f"{os.path.dirname(system_path())}/system-defaults.json"


def layers(directory: str = ".") -> list[dict[str, Any]]:
    """The settings, weakest first. The project's are included even where Qwen Code would not trust them."""
    paths = [defaults_path(), f"{own_folder()}/settings.json", f"{directory}/.qwen/settings.json", system_path()]
    return [read_settings(path) for path in paths]


def values(settings: list[dict[str, Any]], *keys: str) -> list[Any]:
    """One setting's value in each layer that gives it one. Empty and false values are left out."""
    found: list[Any] = settings
    for key in keys:
        found = [value[key] for value in found if isinstance(value, dict) and value.get(key)]
    return found


def _variable(name: str, folder: str) -> str:
    if value := os.environ.get(name):
        return value
    for path in (f"{folder}/.env", os.path.expanduser("~/.env")):
        if value := env_file(path).get(name):
            return value
    return ""


def env_file(path: str) -> dict[str, str]:
    """The variables that a .env file sets, each on one line."""
    if not os.path.isfile(path):
        return {}
    try:
        text = files.read_small(path).decode(errors="replace").removeprefix("\ufeff")
    except UNREADABLE:
        return {}
    found = {}
    for line in text.splitlines():
        name, _, value = line.strip().removeprefix("export ").partition("=")
        value = value.strip()
        if value.startswith(("'", '"', "`")):
            value = value[1:].partition(value[0])[0]
        else:
            value = value.partition("#")[0].strip()
        found[name.strip()] = value
    return found


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
