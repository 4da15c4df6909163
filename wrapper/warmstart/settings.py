"""Settings: a default, overridden by config.toml, by its table for this project, then by a WARMSTART_* variable."""

from __future__ import annotations

import os

from warmstart.errors import WarmstartError, nearest
from warmstart.home import Home
from warmstart.system import cache, textfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SWITCHES = {"on": True, "true": True, "yes": True, "1": True, "off": False, "false": False, "no": False, "0": False}
INJECTIONS = ("system", "message", "file")
# The cap's ceiling keeps a briefing within Linux's 128 KiB for one argument, even in Chinese.
RANGES = {"budget": (200, 20_000), "cap": (2000, 40_000), "retention": (0, 36_500)}


class Settings:
    enabled = True
    mode = ""
    budget = 1500
    cap = 8000
    inject = "system"
    handshake = True
    notes = True
    quiet = False
    retention = 30
    state_file = False

    def __init__(self, home: Home, root: str, use_cache: bool = True) -> None:
        """A bad value keeps its default and is listed in `problems`. A file that cannot be parsed raises."""
        self.problems: list[str] = []
        self._path = home.settings_file
        self._text = textfiles.read_text(self._path) if os.path.exists(self._path) else ""
        # Importing tomllib takes twice as long as starting Python.
        cached = use_cache and self._text
        table = cache.remembered(f"{home.cache}/settings", self._text, self._parse) if cached else self._parse()
        projects = table.pop("projects", {})
        if not isinstance(projects, dict) or not all(isinstance(values, dict) for values in projects.values()):
            raise WarmstartError(f'{self._place("projects")}: write each project as a table, [projects."/its/path"]')
        for values in (table, *_tables_for(root, projects)):
            for name, value in values.items():
                if problem := self._set(name.lower().replace("-", "_"), value):
                    self.problems.append(f"{self._place(name)}: {problem}")
        for name in NAMES:
            variable = f"WARMSTART_{name.upper()}"
            if os.environ.get(variable) and (problem := self._set(name, os.environ[variable])):
                self.problems.append(f"{variable}: {problem}")

    def _parse(self) -> dict[str, Any]:
        if not self._text:
            return {}
        import tomllib

        try:
            return tomllib.loads(self._text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise WarmstartError(
                f"{self._path} is not valid TOML: {error}", "Correct that line, or remove it."
            ) from None

    def _set(self, name: str, value: object) -> str:
        """Returns what is wrong, if anything."""
        if name not in NAMES:
            match = nearest(name, NAMES)
            return f'no setting named "{name}"; ' + (f'did you mean "{match}"?' if match else f"use {', '.join(NAMES)}")
        try:
            setattr(self, name, _convert(name, str(value).strip().lower()))
        except ValueError as expected:
            return f'{name} is "{value}", but must be {expected}'
        return ""

    def _place(self, name: str) -> str:
        lines = enumerate(self._text.split("\n"), 1)
        number = next((number for number, line in lines if line.lstrip(" \t[\"'").startswith(name)), None)
        return f"{self._path}, line {number}" if number else self._path


NAMES = [name for name in vars(Settings) if not name.startswith("_")]


def _convert(name: str, word: str) -> bool | int | str:
    if name in RANGES:
        low, high = RANGES[name]
        digits = "0" if SWITCHES.get(word) is False else word
        if not (digits.isdecimal() and len(digits) < 10 and low <= int(digits) <= high):
            raise ValueError(f"a whole number from {low} to {high}")
        return int(digits)
    if isinstance(getattr(Settings, name), bool):
        if word not in SWITCHES:
            raise ValueError("true or false")
        return SWITCHES[word]
    if name == "inject" and word not in INJECTIONS:
        raise ValueError(f"one of {', '.join(INJECTIONS)}")
    return word


def _tables_for(root: str, projects: dict[str, Any]) -> list[dict[str, Any]]:
    """The tables of `root` and of the folders above it, outermost first."""
    real = {os.path.realpath(os.path.expanduser(path)).rstrip("/") + "/": table for path, table in projects.items()}
    return [real[path] for path in sorted(real) if f"{root}/".startswith(path)]
