"""Lays out a report to fit the terminal, or 80 columns in a pipe. Stored text goes in as plain text, on one line."""

import os
import shutil
import sys

import click
from rich.cells import cell_len, set_cell_size

from warmstart.home import Home
from warmstart.messages import inert

INDENT = "  "
_WIDEST = 120
_NARROWEST = 20


class Screen:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._width = max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST))
        self._is_styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._lines: list[str] = []

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def heading(self, text: str) -> None:
        self.gap()
        self._lines += map(self._bold, self._wrapped(text, ""))

    def title(self, name: str, facts: str) -> None:
        """The name is never cut, since commands need it. The facts go below it if they do not fit beside it."""
        name, facts = _plain(name), _plain(facts)
        if cell_len(f"{INDENT}{name}  {facts}") <= self._width:
            self._lines.append(f"{INDENT}{self._bold(name)}  {facts}")
        else:
            self._lines.append(INDENT + self._bold(name))
            self._lines += self._wrapped(facts, 2 * INDENT)

    def quote(self, text: str, depth: int = 0) -> None:
        """One line, cut to fit."""
        line = INDENT * depth + _plain(text[: 20 * _WIDEST])
        if cell_len(line) > self._width:
            line = set_cell_size(line, self._width - 1).rstrip() + "…"
        self._lines.append(line)

    def say(self, sentence: str, command: str = "", depth: int = 0) -> None:
        """The sentence is wrapped. The command stays in one piece, so that it can be copied."""
        indent = INDENT * depth
        lines = self._wrapped(sentence, indent)
        if command := inert(self._home.as_installed(f"  {command}")).strip():
            if cell_len(f"{lines[-1]}  {command}") <= self._width:
                lines[-1] += f"  {command}"
            else:
                lines.append(indent + INDENT + command)
        self._lines += lines

    def show(self) -> None:
        click.echo("\n".join(self._lines).encode())

    def _wrapped(self, text: str, indent: str) -> list[str]:
        lines = [indent]
        for word in _plain(text).split(" "):
            if lines[-1] == indent:
                lines[-1] += word
            elif cell_len(f"{lines[-1]} {word}") <= self._width:
                lines[-1] += f" {word}"
            else:
                lines.append(indent + word)
            while cell_len(lines[-1]) > self._width:  # A long path.
                first = set_cell_size(lines[-1], self._width).rstrip()
                lines[-1:] = [first, indent + lines[-1][len(first) :]]
        return lines

    def _bold(self, text: str) -> str:
        return click.style(text, bold=True) if self._is_styled else text


def short_path(path: str) -> str:
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path.removeprefix(home) if home and f"{path}/".startswith(f"{home}/") else path


def _plain(text: str) -> str:
    return " ".join(inert(text).split())
