"""Codex's layers of settings, and the user's own developer instructions in them, which ours would replace."""

from __future__ import annotations

import os

from warmstart.adapters.codex import flags
from warmstart.errors import WarmstartError
from warmstart.launcher import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.launcher.arguments import Arguments

INSTRUCTIONS = "developer_instructions"
SYSTEM_CONFIG = "/etc/codex/config.toml"
MANAGED_CONFIG = "/etc/codex/managed_config.toml"
ENTERPRISE_CONFIG = "cloud-config-bundle-cache.json"
ROOT_MARKERS = "project_root_markers"
TOML_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(32), 127)}
TOML_ESCAPES |= {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\"}


def codex_home() -> str:
    return os.path.abspath(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))


def toml_string(text: str) -> str:
    """Quotes text for TOML. `json.dumps` would split an emoji into surrogates, which Codex cannot parse as TOML."""
    return f'"{text.translate(TOML_ESCAPES)}"'


def is_managed() -> bool:
    """Whether an administrator sets the instructions. Then we set none, since only one of the two would count."""
    paths = filter(os.path.isfile, (MANAGED_CONFIG, f"{codex_home()}/{ENTERPRISE_CONFIG}"))
    key = INSTRUCTIONS.encode()
    # Another key ends in the same words.
    return any(key in files.read_small(path).replace(b"_" + key, b"") for path in paths)


def own_instructions(parsed: Arguments) -> str:
    """The user's instructions, from the last -c that sets them, or else from the first of `layer_paths` that does."""
    for option in reversed(parsed.named(*flags.CONFIG)):
        key, _, value = (option.value or "").partition("=")
        if key.strip() == INSTRUCTIONS:
            return _override(value)
    for path in layer_paths(parsed, INSTRUCTIONS):
        if isinstance(text := read(path, INSTRUCTIONS).get(INSTRUCTIONS), str):
            return text
    return ""


def layer_paths(parsed: Arguments, only_with: str = "") -> list[str]:
    """The files of settings that Codex would load, the one that wins first."""
    user_config = "" if parsed.named("--ignore-user-config") else f"{codex_home()}/config.toml"
    profile = parsed.last_value(*flags.PROFILE)
    layers = [f"{codex_home()}/{profile}.config.toml" if profile else "", user_config, SYSTEM_CONFIG]
    return _project_configs(parsed, layers, only_with) + layers


def read(path: str, only_with: str = "") -> dict[str, Any]:
    """Empty unless the file holds the word `only_with`, which spares most launches the import of tomllib."""
    if not os.path.isfile(path):
        return {}
    data = files.read_small(path)
    if only_with.encode() not in data:
        return {}
    import tomllib

    from warmstart.system import textfiles

    try:
        return tomllib.loads(textfiles.decode(data, path))
    except tomllib.TOMLDecodeError as error:
        raise WarmstartError(f"cannot read your instructions in {path}: {error}") from None


def _override(value: str) -> str:
    """The text that Codex makes of the VALUE in `-c KEY=VALUE`."""
    import tomllib

    try:
        return str(tomllib.loads(f"value = {value}")["value"])
    except (tomllib.TOMLDecodeError, RecursionError):
        return value.strip().strip("\"'")  # As Codex does with what is not TOML.


def _project_configs(parsed: Arguments, layers: list[str], only_with: str) -> list[str]:
    """The project's config files, innermost first. Like Codex, we leave out those of a folder that is not trusted."""
    directory = os.path.realpath(parsed.last_value(*flags.DIRECTORY) or ".")
    folders = _up_to_root(directory, layers)
    found = []
    for folder in folders:
        path = f"{folder}/.codex/config.toml"
        if path not in layers and read(path, only_with):
            from warmstart.system.checkout import locate

            checkout = locate(directory, ignored_too=True)
            names = (folder, folders[-1], checkout.root, os.path.dirname(checkout.common_dir))
            if parsed.named("--trust") or _is_trusted(names, layers):
                found.append(path)
    return found


def _up_to_root(directory: str, layers: list[str]) -> list[str]:
    """The directory and its parents, up to the first that holds a root marker such as .git. Else only the directory."""
    settings = (read(path, ROOT_MARKERS).get(ROOT_MARKERS) for path in layers)
    markers = next((value for value in settings if isinstance(value, list)), [".git"])
    folders = [directory]
    while not any(os.path.exists(f"{folders[-1]}/{marker}") for marker in markers):
        if folders[-1] == "/":
            return [directory]
        folders.append(os.path.dirname(folders[-1]))
    return folders


def _is_trusted(names: tuple[str, ...], layers: list[str]) -> bool:
    """The first of the folders `names` that has a trust level in the settings decides."""
    tables = [read(path, "trust_level").get("projects", {}) for path in layers]
    levels = (table.get(name, {}).get("trust_level") for name in names for table in tables)
    return next(filter(None, levels), None) == "trusted"
