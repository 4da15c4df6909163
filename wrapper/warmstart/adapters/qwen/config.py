"""Qwen Code's folders and settings, as of 0.24.4. Its files are only read."""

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
SETTINGS_VERSION = 4
# When our hook runs. Not after a compaction: its answer would replace the briefing, which Qwen Code otherwise keeps.
MATCHERS = {
    "SessionStart": "startup|resume|clear|branch",
    "PermissionRequest": "^(run_shell_command|read_file|grep_search|list_directory)$",
}
LOOKUP_PROGRAMS = ("agent", "warmstart", "cat", "grep", "head", "ls", "tail")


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


def can_take_hooks(defaults: dict[str, Any]) -> bool:
    hooks = defaults.get("hooks", {})
    return isinstance(hooks, dict) and all(isinstance(hooks.get(event, []), list) for event in MATCHERS)


def defaults_with_hook(command: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The system's defaults without our hook, and with it. An enclosing launch's copy has the hook already."""
    defaults = read_settings(defaults_path()) or {"$version": SETTINGS_VERSION}
    theirs = dict(defaults.get("hooks", {}))
    joined = dict(theirs)
    for event, matcher in MATCHERS.items():
        ours = {"matcher": matcher, "hooks": [{"type": "command", "name": "warmstart", "command": command}]}
        if event in theirs:
            theirs[event] = [entry for entry in theirs[event] if entry != ours]
            joined[event] = theirs[event]
        if event == "SessionStart" or not _wants_to_be_asked():
            joined[event] = [*theirs.get(event, []), ours]
    return {**defaults, "hooks": theirs}, {**defaults, "hooks": joined}


def _wants_to_be_asked() -> bool:
    """Whether a rule says to ask about something that our hook might allow. The hook's answer would override it."""
    for rules in values(layers(), "permissions", "ask"):
        for rule in rules if isinstance(rules, list) else [rules]:
            tool, _, rest = str(rule).lower().partition("(")
            program = rest.replace(":", " ").replace(")", " ").strip().partition(" ")[0]
            if any(word in tool for word in ("bash", "shell")):
                if not program.isalnum() or program in LOOKUP_PROGRAMS:
                    return True
            elif any(word in tool for word in ("read", "grep", "search", "list")):
                return True
    return False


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
