"""Text that OpenCode logs as the user's, with no mark: a command's template, a skill, and what a plugin sends."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from warmstart.adapters.opencode import config
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.system import textfiles

_FRONT_MATTER = re.compile(r"(?s)\A---\n.*?\n---\n")
# What OpenCode fills in: the arguments, one argument, or a shell command's output.
_PLACEHOLDER = re.compile(r"(\$ARGUMENTS|\$\d+|!`[^`]+`)")
# A plugin's tags have a dash or an underscore in their names, unlike those of HTML.
_PLUGIN_BLOCK = re.compile(r"(?ms)^<([A-Za-z]+[_-][\w-]{1,40})(?: [^<>\n]{0,200})?>(?:(.*?)</\1>|.*)")
_PLUGIN_MARK = re.compile(r"(?m)^<!-- ?[A-Z][A-Z_ -]{3,60} ?-->$")
# OpenCode's own commands, each known by how its template begins and by the words around its arguments.
_BUILT_IN = {
    "init": re.compile(r"(?s)Create or update `AGENTS\.md` for this .*?\(honor these\):\n(.*?)\n\n## How to"),
    "review": re.compile(r"(?s)You are a code reviewer\.[^\n]*\n\n---\n\nInput: ?(.*?)\n\n---\n\n## Determining"),
    "schedule": re.compile(r"(?s)Manage scheduled prompts for this session\.\n\nRequest: ?(.*?)\n\nUse the schedule"),
    "customize-opencode": re.compile(
        r"(?s)<!--\n  Built-in skill\..*?the prompt opencode runs, with (.*?) for the user's input\)"
    ),
}
# Version 1 makes a command of each skill. Its template is the skill's body and then this.
_SKILL_TRAILER = re.compile(
    r"(?m)^Base directory for this skill: (.+)\n"
    r"Relative paths in this skill \(e\.g\., scripts/, references/\) are relative to this base directory\.$"
)
_SKILL_NAME = re.compile(r"""(?m)^name: *["']?([^\s"']+)["']? *$""")
# A shorter template could match a message that the user typed.
_SHORTEST_TEMPLATE = 20


def without_plugin_text(text: str) -> str:
    """The message without what plugins added to it."""
    if "<" not in text:
        return text
    # A plugin marks a whole message as its own by ending it with an HTML comment in capitals.
    if _PLUGIN_MARK.fullmatch(text.rpartition("\n")[2]):
        return ""

    def kept(block: re.Match[str]) -> str:
        is_closed = block[2] is not None
        is_inserted = is_closed and "system" in block[1].lower()
        return "" if is_inserted else block[0]

    return _PLUGIN_BLOCK.sub(kept, text).strip()


class Commands:
    """The custom commands that a session in this directory could run."""

    def __init__(self, directory: str) -> None:
        self.directory = directory

    def as_typed(self, text: str) -> str:
        """`/name arguments`, if the text is a command's template filled in. Else empty."""
        if trailer := _SKILL_TRAILER.search(text):
            return _skill_as_typed(text, trailer)
        for name, template in self._templates:
            is_telling = len(_PLACEHOLDER.sub("", template)) >= _SHORTEST_TEMPLATE
            if is_telling and (arguments := _arguments(template, text)) is not None:
                return f"/{name} {arguments}".strip()
        for name, pattern in _BUILT_IN.items():
            if match := pattern.match(text):
                return f"/{name} {match[1]}".strip()
        return ""

    def named(self, name: str, text: str) -> str:
        """`/name arguments`, for a text that is known to be that command's. Only `/name` if its template is unknown."""
        for known, template in self._templates:
            if known == name and (arguments := _arguments(template, text)) is not None:
                return f"/{name} {arguments}".strip()
        if name in _BUILT_IN and (match := _BUILT_IN[name].match(text)):
            return f"/{name} {match[1]}".strip()
        return f"/{name}"

    @cached_property
    def _templates(self) -> list[tuple[str, str]]:
        """Each command's name and template. The longest comes first, since a template can begin with a shorter one."""
        try:
            found = [*self._in_files(), *self._in_settings()]
        except (OSError, ValueError, WarmstartError):  # OpenCode would not have loaded such a file or path either.
            return []
        usable = [(name, text.strip()) for name, text in found if text.strip()]
        return sorted(usable, key=lambda pair: -len(pair[1]))

    def _in_files(self) -> Iterator[tuple[str, str]]:
        for folder in (*config.own_folders(self.directory), config.MANAGED_FOLDER):
            for top in (Path(folder, "command"), Path(folder, "commands")):
                for path in top.rglob("*.md"):
                    name = str(path.relative_to(top).with_suffix(""))
                    yield name, _FRONT_MATTER.sub("", textfiles.read_text(str(path)))

    def _in_settings(self) -> Iterator[tuple[str, str]]:
        for layer in config.layers(self.directory):
            for name, command in (mapping(layer.get("command")) | mapping(layer.get("commands"))).items():
                yield name, string(mapping(command).get("template"))


def _skill_as_typed(text: str, trailer: re.Match[str]) -> str:
    """The arguments follow the trailer, unless the skill's body has a place for them."""
    folder = Path(trailer[1])
    try:
        skill = textfiles.read_text(str(folder / "SKILL.md"))
    except (OSError, ValueError, WarmstartError):
        skill = ""
    front_matter = _FRONT_MATTER.match(skill)
    name = _SKILL_NAME.search(front_matter[0]) if front_matter else None
    template = f"{_FRONT_MATTER.sub('', skill).strip()}\n\n{trailer[0]}"
    arguments = text[trailer.end() :].strip()
    if not arguments and _PLACEHOLDER.search(template):
        arguments = _arguments(template, text) or ""
    return f"/{name[1] if name else folder.name} {arguments}".strip()


def _arguments(template: str, text: str) -> str | None:
    """What the user typed after the command's name. None if the text is not that template."""
    opening, *rest = _PLACEHOLDER.split(template)
    text = text.replace("\r\n", "\n")
    if not text.startswith(opening.rstrip()):
        return None
    text = text[len(opening.rstrip()) :]
    typed: dict[str, str] = {}
    for placeholder, literal in zip(rest[::2], rest[1::2], strict=True):
        if literal.strip():
            value, found, text = text.partition(literal.strip())
            if not found:
                return None
        else:
            value = text
            text = ""
        if placeholder.startswith("$"):
            typed.setdefault(placeholder, value.strip())
    # A template that takes no arguments has them added at its end.
    return typed.get("$ARGUMENTS") or " ".join([*typed.values(), text.strip()]).strip()
