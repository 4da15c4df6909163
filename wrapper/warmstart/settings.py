"""Settings: a default, overridden by config.toml, by its table for this project, then by a WARMSTART_* variable."""

import os
import sys
import tomllib
from typing import Any

from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.launcher import files
from warmstart.system import textfiles
from warmstart.text.suggestions import nearest

SWITCHES = {"on": True, "true": True, "yes": True, "1": True, "off": False, "false": False, "no": False, "0": False}
CHOICES = {
    "inject": ("auto", "system", "message", "file"),
    "refine": ("off", "auto"),
    "on_limit": ("hint", "ask", "switch"),
}
# The cap's ceiling keeps a briefing within Linux's 128 KiB for one argument, even in Chinese.
RANGES = {"budget": (200, 20_000), "cap": (2000, 40_000), "retention": (0, 36_500)}


class Settings:
    enabled = True
    mode = ""
    budget = 1500
    cap = 8000
    inject = "auto"
    handshake = True
    notes = True
    quiet = False
    retention = 0
    state_file = False
    refine = "off"
    refine_model = ""
    on_limit = "hint"
    clis = ""

    def __init__(self, home: Home, *places: str) -> None:
        """`places` are one folder under each of its names; for most settings the last counts.

        A bad value keeps its default and is listed in `problems`. A file that cannot be parsed raises.
        """
        self.problems: list[str] = []
        self._path = home.settings_file
        self._data = files.read_small(self._path) if os.path.exists(self._path) else b""
        table = self._parse()
        projects = table.pop("projects", {})
        if not isinstance(projects, dict) or not all(isinstance(values, dict) for values in projects.values()):
            raise WarmstartError(f'{self._place("projects")}: write each project as a table, [projects."/its/path"]')
        tables = {_folder(os.path.realpath(os.path.expanduser(path))): values for path, values in projects.items()}
        ours = [path for place in places for path in sorted(tables) if _folder(place).startswith(path)]
        for values in (table, *map(tables.__getitem__, dict.fromkeys(ours))):
            for name, value in values.items():
                if problem := self._set(name.lower().replace("-", "_"), value):
                    self.problems.append(f"{self._place(name)}: {problem}")
        self.switches = {path: on for path, values in tables.items() if (on := _switch(values)) is not None}
        """The folders whose tables turn us on or off."""
        self.enabled_by_default = _switch(table) is not False
        self.enabled = self.is_on_in(*places)
        for name in NAMES:
            variable = f"WARMSTART_{name.upper()}"
            if os.environ.get(variable) and (problem := self._set(name, os.environ[variable])):
                self.problems.append(f"{variable}: {problem}")

    def is_on_in(self, *places: str) -> bool:
        """By the file alone. Where the names of one folder disagree, off wins."""
        decided = [self.switches[folder] for folder in map(self.switch_for, places) if folder]
        return all(decided) if decided else self.enabled_by_default

    def switch_for(self, path: str) -> str:
        """The innermost folder above `path` that turns us on or off, if any."""
        return max((folder for folder in self.switches if _folder(path).startswith(folder)), default="")

    def model_for(self, cli: str) -> str:
        pairs = dict(entry.strip().rpartition("=")[::2] for entry in self.refine_model.split(","))
        return pairs.get(cli) or pairs.get("", "")

    def _parse(self) -> dict[str, Any]:
        if not self._data:
            return {}
        try:
            return tomllib.loads(textfiles.decode(self._data, self._path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise WarmstartError(
                f"{self._path} is not valid TOML: {error}", "Correct that line, or remove it."
            ) from None

    def _set(self, name: str, value: object) -> str:
        """Returns what is wrong, if anything."""
        if name not in NAMES:
            match = nearest(name, [*NAMES, "projects"])
            return f'no setting named "{name}"; ' + (f'did you mean "{match}"?' if match else f"use {', '.join(NAMES)}")
        try:
            setattr(self, name, _convert(name, _as_word(value)))
        except ValueError as expected:
            return f'{name} is "{value}", but must be {expected}'
        return ""

    def _place(self, name: str) -> str:
        lines = enumerate(textfiles.decode(self._data, self._path).split("\n"), 1)
        number = next((number for number, line in lines if line.lstrip(" \t[\"'").startswith(name)), None)
        return f"{self._path}, line {number}" if number else self._path


NAMES = [name for name in vars(Settings) if not name.startswith("_") and not callable(getattr(Settings, name))]


def _as_word(value: object) -> str:
    """As a variable would give it: a list as "a,b", and a table as "a=x,b=y"."""
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def _convert(name: str, word: str) -> bool | int | str:
    if name == "refine_model":
        return word
    word = word.lower()
    if name == "refine" and word in SWITCHES:
        return "auto" if SWITCHES[word] else "off"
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
    if word not in CHOICES.get(name, (word,)):
        raise ValueError(f"one of {', '.join(CHOICES[name])}")
    return word


def _folder(path: str) -> str:
    """In a form that compares. macOS ignores letter case."""
    return (path.casefold() if sys.platform == "darwin" else path).rstrip("/") + "/"


def _switch(table: dict[str, Any]) -> bool | None:
    """Whoever mistypes this most likely meant to turn us off."""
    values = [str(value).strip().lower() for name, value in table.items() if name.lower() in ("enabled", "enable")]
    return SWITCHES.get(values[-1], False) if values else None
