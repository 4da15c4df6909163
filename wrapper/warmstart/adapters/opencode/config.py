"""OpenCode's layers of config. It joins their lists, so ours adds to the user's instructions and plugins."""

from __future__ import annotations

import os
import sys

from warmstart.adapters.loose_json import read_settings, settings_in
from warmstart.errors import WarmstartError
from warmstart.launcher import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

FILE = "OPENCODE_CONFIG"
CONTENT = "OPENCODE_CONFIG_CONTENT"
# OpenCode rewrites a config file that has no $schema.
SCHEMA = "https://opencode.ai/config.json"
FILE_NAMES = ("opencode.json", "opencode.jsonc")
MANAGED_FOLDER = "/Library/Application Support/opencode" if sys.platform == "darwin" else "/etc/opencode"
PLUGIN_PACKAGE = "@opencode-ai/plugin"
_KINDS_OF_DEPENDENCY = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def has_own_file() -> bool:
    """Whether OPENCODE_CONFIG names a file of the user's, and not one left over from a launch of ours."""
    path = os.environ.get(FILE, "")
    return bool(path) and not path.endswith(".warmstart.json")


def as_text(layer: Mapping[str, object]) -> str:
    """The layer as JSON. Any {env:…} or {file:…} in a path is escaped, since OpenCode would fill it in."""
    return quick_json.dumps(layer).decode().replace("{env:", "\\u007benv:").replace("{file:", "\\u007bfile:")


def own_content() -> dict[str, Any]:
    return settings_in(os.fsencode(os.environ.get(CONTENT) or "{}"), CONTENT)


def with_content(layer: Mapping[str, Any]) -> dict[str, str]:
    """An environment that sets OPENCODE_CONFIG_CONTENT to the user's own value, with `layer` merged into it."""
    own = own_content()
    for key, value in layer.items():
        own[key] = [*own.get(key, []), *value] if isinstance(value, list) else value
    return {CONTENT: quick_json.dumps(own).decode()}


def for_one_launch(layer: Mapping[str, Any], briefing: str) -> tuple[dict[str, str], dict[str, str]]:
    """The variables and the files that add a layer. Its file lies beside the briefing."""
    if has_own_file():  # The variable for a file is taken, so the layer goes into the one for content.
        return with_content(layer), {}
    path = briefing.removesuffix(".md") + ".json"
    return {FILE: path}, {path: as_text({"$schema": SCHEMA, **layer})}


def layers(directory: str) -> list[dict[str, Any]]:
    """The files of settings that either version would load there."""
    own = own_folders(directory)
    paths = [f"{folder}/{name}" for folder in (*_upwards(directory), *own) for name in FILE_NAMES]
    paths += [f"{own[0]}/config.json", os.environ.get(FILE, "")]
    return [*managed_layers(), *map(read_settings, paths)]


def managed_layers() -> list[dict[str, Any]]:
    """An administrator's settings, which override all others."""
    return [read_settings(f"{MANAGED_FOLDER}/{name}") for name in FILE_NAMES]


def own_folders(directory: str, stops_at_git: bool = False) -> list[str]:
    """The folders that hold only OpenCode's files: the user's config folder first, and then each .opencode."""
    home = os.path.expanduser("~")
    found = [f"{os.environ.get('XDG_CONFIG_HOME') or f'{home}/.config'}/opencode"]
    found += filter(os.path.isdir, (f"{folder}/.opencode" for folder in (*_upwards(directory, stops_at_git), home)))
    if extra_folder := os.environ.get("OPENCODE_CONFIG_DIR"):
        found.append(extra_folder)
    return found


def loads_plugins_at_once(directory: str) -> bool:
    """Whether OpenCode can load our plugin without installing anything first.

    Given any plugin, it waits until its own package is installed in each config folder. Offline, it waits for ever.
    """
    folders = own_folders(directory, stops_at_git=True)
    return not os.environ.get("OPENCODE_PURE") and all(map(_is_installed_in, folders))


def _upwards(directory: str, stops_at_git: bool = False) -> list[str]:
    """The directory and its parents. Version 1 stops at the first that has a `.git`, and version 2 does not."""
    above = [os.path.realpath(directory)]
    while above[-1] != "/" and not (stops_at_git and os.path.exists(f"{above[-1]}/.git")):
        above.append(os.path.dirname(above[-1]))
    return above


def _is_installed_in(folder: str) -> bool:
    try:
        locked = _dependencies(_read(f"{folder}/package-lock.json")["packages"][""])
        wanted = _dependencies(_read(f"{folder}/package.json")) if os.path.exists(f"{folder}/package.json") else set()
    except (OSError, LookupError, TypeError, AttributeError, WarmstartError):
        return False
    return os.path.isdir(f"{folder}/node_modules") and {PLUGIN_PACKAGE, *wanted} <= locked


def _read(path: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        return settings_in(file.read(), path)


def _dependencies(package: dict[str, Any]) -> set[str]:
    return {name for kind in _KINDS_OF_DEPENDENCY for name in package.get(kind, {})}
