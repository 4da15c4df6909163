"""Takes the user's own words out of a message, into which pi has put attached files or a skill."""

import re

from warmstart.handoff.events import Prompt

_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]+">\n')
_FILE = re.compile(r'<file name="[^"\n]+">')
_IMAGE_HINT = re.compile(r"\[Image(?:: original | converted from | omitted: ).*\]")


def prompt_in(at: float, text: str, is_mid_turn: bool) -> Prompt | None:
    if skill := _SKILL.match(text):
        arguments = _after_last("\n</skill>", text)
        return Prompt(at, f"/skill:{skill[1]} {arguments}".strip(), "command")
    if words := without_files(text):
        return Prompt(at, words, "steer" if is_mid_turn else "typed")
    return None


def without_files(text: str) -> str:
    """The files that `pi @file` attaches come before the prompt."""
    return _after_last("</file>", text) if _FILE.match(text) else text


def without_image_hints(text: str) -> str:
    """pi ends a message with a line for each image that it resized, converted or left out."""
    lines = text.split("\n")
    while lines and _IMAGE_HINT.fullmatch(lines[-1]):
        lines.pop()
    return "\n".join(lines).rstrip()


def _after_last(tag: str, text: str) -> str:
    """A body is not escaped, so it can hold the closing tag too. pi's own is the last that ends a line."""
    _, found, rest = f"{text}\n".rpartition(f"{tag}\n")
    return rest.strip() if found else ""
