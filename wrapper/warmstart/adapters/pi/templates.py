"""Recognises an expanded prompt template by its file, for sessions in which our extension noted nothing."""

import functools
import re

from warmstart.adapters.pi import config
from warmstart.errors import WarmstartError
from warmstart.launcher import files

# With less text of its own, a template would match what a person types.
_FEWEST_CHARACTERS = 20
_FRONT_MATTER = re.compile(r"(?s)\A---.*?\n---")
_PLACEHOLDER = re.compile(r"\$\{(?:\d+|ARGUMENTS|@):-([^}]*)\}|\$\{@:\d+(?::\d+)?\}|\$(?:ARGUMENTS|@|\d+)")


class Template:
    def __init__(self, name: str, body: str) -> None:
        parts = _PLACEHOLDER.split(body)
        self.name = name
        self.pieces: list[str] = parts[::2]
        """The text around the placeholders."""
        self.defaults = parts[1::2]

    def command_for(self, text: str) -> str:
        """The command that expands to `text`, with the arguments that show in it. Empty if there is none."""
        first, *others = self.pieces
        if not text.startswith(first.rstrip()):
            return ""
        rest = text[len(first.rstrip()) :]
        arguments: list[str] = []
        for number, piece in enumerate(map(str.strip, others), 1):
            if number == len(others):
                if not rest.endswith(piece):
                    return ""
                argument = rest.removesuffix(piece)
                rest = ""
            elif piece:
                argument, found, rest = rest.partition(piece)
                if not found:
                    return ""
            else:
                continue  # Two placeholders in a row count as one.
            if argument.strip() not in ("", *self.defaults, *arguments):
                arguments.append(argument.strip())
        return "" if rest else " ".join([f"/{self.name}", *arguments])


def command_behind(text: str, cwd: str) -> str:
    """The command that gave this text, if it is one of the user's or the project's templates as they are now."""
    for folder in (f"{config.agent_folder()}/prompts", f"{cwd}/.pi/prompts"):
        for template in _templates_in(folder):
            if command := template.command_for(text):
                return command
    return ""


@functools.lru_cache(maxsize=16)
def _templates_in(folder: str) -> list[Template]:
    try:
        names = files.stems(folder, ".md")
    except (OSError, ValueError):  # A log can name any folder.
        return []
    templates = (Template(name, _body(f"{folder}/{name}.md")) for name in names)
    return [template for template in templates if len("".join(template.pieces).strip()) >= _FEWEST_CHARACTERS]


def _body(path: str) -> str:
    try:
        text = files.read_small(path).decode("utf-8-sig", "replace")
    except (OSError, WarmstartError):
        return ""
    return _FRONT_MATTER.sub("", text.replace("\r\n", "\n")).strip()
