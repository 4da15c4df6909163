"""What Gemini CLI's settings, variables and installation say about a launch, as of 0.72.0. We only read them."""

from __future__ import annotations

import os
import sys

from warmstart.adapters.loose_json import read_settings
from warmstart.launcher import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.launcher.arguments import Arguments
    from warmstart.launcher.program import Program

SEATBELT = "sandbox-exec"
CONTAINER = "container"
SANDBOX_VARIABLE = "GEMINI_SANDBOX"
PACKAGE = "/@google/gemini-cli/"
# 0.40 does not log the context that it loaded, and 0.44 does.
FIRST_TO_LOG_CONTEXT = (0, 44)


def own_folder() -> str:
    return os.path.join(os.path.abspath(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")), ".gemini")


def under_seatbelt(folder: str) -> str:
    """What takes the place of its own folder, for logs and trust, inside the sandbox of macOS."""
    return f"{os.path.dirname(folder)}/.cache/.gemini"


def layers(directory: str = "") -> list[dict[str, Any]]:
    """Its settings, the strongest first. `directory` is the project's, if that is trusted."""
    system_folder = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{system_folder}/settings.json"
    defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or f"{os.path.dirname(system)}/system-defaults.json"
    paths = [system, f"{own_folder()}/settings.json", defaults]
    if directory:
        paths.insert(1, f"{directory}/.gemini/settings.json")
    return [read_settings(path) for path in paths]


def setting(settings: list[dict[str, Any]], name: str) -> object:
    """The value of a dotted name in the strongest layer that has one, or None."""
    for layer in settings:
        value: object = layer
        for key in name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def sandbox(parsed: Arguments, settings: list[dict[str, Any]], trusted_directory: str) -> str:
    """SEATBELT or CONTAINER, if it will start again inside one. Else empty."""
    if os.environ.get("SANDBOX"):  # It is inside one already.
        return ""
    flag = _sandbox_flag(parsed)
    variable = os.environ.get(SANDBOX_VARIABLE)
    if variable is None and trusted_directory:
        variable = _sandbox_in_env_file(trusted_directory)
    wanted: object
    if flag:
        wanted = True
    elif variable and variable.strip():
        wanted = variable.strip().lower()
    elif flag is None:
        wanted = setting(settings, "tools.sandbox")
    else:
        wanted = False
    if isinstance(wanted, dict):
        wanted = wanted.get("enabled") and (wanted.get("command") or True)
    if not wanted or wanted in ("0", "false"):
        return ""
    if wanted in (True, "1", "true"):
        return SEATBELT if sys.platform == "darwin" else CONTAINER
    return SEATBELT if wanted == SEATBELT else CONTAINER


def logs_context(program: Program) -> bool:
    """False for a version whose logs lack the context files, and so our marker. `--version` would take seconds."""
    before, package, _ = os.path.realpath(program.path).rpartition(PACKAGE)
    if not package:
        return True
    numbers = str(read_settings(f"{before}{package}package.json").get("version")).split(".")[:2]
    if not all(number.isdecimal() for number in numbers):
        return True
    return tuple(map(int, numbers)) >= FIRST_TO_LOG_CONTEXT


def _sandbox_flag(parsed: Arguments) -> bool | None:
    options = parsed.named("-s", "--sandbox", "--no-sandbox")
    if not options:
        return None
    last = options[-1]
    if last.name == "--no-sandbox":
        return False
    if last.value is not None:
        return last.value == "true"
    return parsed.args[last.end : last.end + 1] != ["false"]


def _sandbox_in_env_file(directory: str) -> str | None:
    """Only the nearest .env file is loaded."""
    folders = [directory]
    while folders[-1] != os.path.dirname(folders[-1]):
        folders.append(os.path.dirname(folders[-1]))
    folders.append(os.path.dirname(own_folder()))
    paths = (f"{folder}/{name}" for folder in folders for name in (".gemini/.env", ".env"))
    path = next(filter(os.path.isfile, paths), "")
    if not (path and os.access(path, os.R_OK)):
        return None
    found = None
    for line in files.read_small(path).decode(errors="replace").splitlines():
        name, _, value = line.strip().removeprefix("export ").partition("=")
        if name.strip() == SANDBOX_VARIABLE:
            found = value.partition("#")[0].strip().strip("\"'")
    return found
