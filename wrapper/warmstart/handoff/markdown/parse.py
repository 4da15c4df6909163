"""Reads a handoff's Markdown back into items, to import it or to see what a person changed in it."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise, takewhile

from markdown_it import MarkdownIt

from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.page import (
    KINDS,
    POINTERS,
    QUOTING,
    SECTIONS,
    Item,
    inline,
    is_list_entry,
    item,
    line_of,
)
from warmstart.handoff.state.edits import Edit
from warmstart.text.patterns import deferred
from warmstart.text.redact import clean

MOST_LINES, DEEPEST = 1500, 20
_POINTER = deferred(f"(?m)^(?:{'|'.join(POINTERS)}).*")
_TYPED_BULLET = deferred(r"(?m)^[ \t]{0,20}• ")
# Mail and chat put a no-break space after a mark, and Chinese input a wide one. Markdown takes neither.
_SPACE_AFTER_MARK = deferred(r"(?m)^([ \t]{0,40}(?:#{1,6}|[-*+•]|\d{1,9}[.)]))[^\S\t\n]")
_ENDS = tuple(".!?:;。！？：；…")
_HEADINGS_ARE = f"The headings are: {', '.join(SECTIONS)}"


def parse(text: str) -> list[Item]:
    return [found for entry in _entries(text) if (found := _item(*entry))["text"]]


def edits_between(items: Sequence[Item], edited_text: str, at: float) -> list[Edit]:
    """A reworded or moved line is a drop and an add. Order and wrapping are no change."""
    entries = _entries(edited_text)
    before = {_key(shown["section"], line_of(shown)): shown for shown in items}
    after = {_key(section, line): (section, line) for section, line in entries}
    dropped = [shown for key, shown in before.items() if key not in after]
    added = [_item(*entry) for key, entry in after.items() if key not in before]
    return [
        *(Edit(at, "drop", gone["kind"], gone["text"]) for gone in dropped),
        *(Edit(at, "add", new["kind"], new["text"]) for new in added),
    ]


def _key(section: str, line: str) -> tuple[str, str]:
    # An editor may wrap Chinese where there was no space.
    return section, "".join(clean(line).split())


def _entries(text: str) -> list[tuple[str, str]]:
    entries: list[tuple[str, str]] = []
    section = ""
    text = _SPACE_AFTER_MARK.sub(r"\1 ", _POINTER.sub("", clean(text)))
    source = text.split("\n")
    quotation_end = 0
    for number, level, content in _blocks(text):
        if number <= quotation_end:
            continue
        if level and (section or level > 1 or _title(content) in SECTIONS):
            section = _section(content, number)
        elif section in QUOTING and len(quotation := _quotation(source, number - 1)) > 1:
            entries.append((section, _unwrapped(quotation)))
            quotation_end = number - 1 + len(quotation)
        elif section:
            entries += [(section, line) for part in _TYPED_BULLET.split(content) if (line := inline(part))]
    if not section:
        raise WarmstartError("line 1: this text has no handoff sections", f'Start one with "## Goal". {_HEADINGS_ARE}')
    return entries


def _quotation(source: list[str], start: int) -> list[str]:
    """The bullet on that line and the indented lines below it, as we write a quotation of several lines."""
    if not source[start].startswith("- "):
        return []
    below = list(takewhile(lambda line: line.startswith("  ") and line.strip(), source[start + 1 :]))
    return [source[start][2:].strip(), *(line.strip() for line in below)]


def _unwrapped(lines: list[str]) -> str:
    """An editor may have wrapped a line in the middle of a sentence."""
    text = lines[0]
    for line in lines[1:]:
        is_wrapped = not (text.endswith(_ENDS) or is_list_entry(line) or line[0].isupper() or line[0] == "\\")
        text += f" {line}" if is_wrapped else f"\n  {line}"
    return text


def _blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each heading and paragraph: its line, its level if it is a heading, and its text."""
    if sum(bool(line.strip()) for line in text.split("\n")) > MOST_LINES:
        raise WarmstartError(f"a handoff can have at most {MOST_LINES:,} lines", "Shorten it.")
    # All other markup is text here: a stray fence must not swallow the lines below it.
    tokens = MarkdownIt("zero", {"maxNesting": 100}).enable(["heading", "list"]).parse(text)
    bullet_line, marks = -1, ""
    for token, following in pairwise(tokens):
        line = token.map[0] if token.map else -1
        # Each depth takes two levels: a list, and its item.
        if token.type == "list_item_open" and token.level > 2 * DEEPEST:
            raise WarmstartError(f"line {line + 1}: lists can be nested at most {DEEPEST} deep", "Flatten them.")
        if token.type == "list_item_open":  # After a line's first bullet, a mark is part of the text.
            bullet_line, marks = line, f"{marks}{token.info}{token.markup} " if line == bullet_line else ""
        elif token.type == "heading_open" and line != bullet_line:
            yield line + 1, len(token.markup), following.content
        elif following.type == "inline":
            yield line + 1, 0, marks * (line == bullet_line) + f"{token.markup} {following.content}".lstrip()


def _title(heading: str) -> str:
    return " ".join(heading.split()).strip(" #:*").capitalize()


def _section(heading: str, number: int) -> str:
    title = _title(heading)[:60]
    if title in SECTIONS:
        return title
    nearest = [f'Did you mean "## {match}"?' for match in get_close_matches(title, SECTIONS, 1)]
    raise WarmstartError(f'line {number}: unknown heading "{heading.strip()[:60]}"', *nearest, _HEADINGS_ARE)


def _item(section: str, line: str) -> Item:
    """Of the kinds without a label, the section's first."""
    line = line.replace("\n  \\", "\n  ")
    kinds = (kind for kind, (home, label) in KINDS.items() if home == section and line.startswith(label))
    kind = max(kinds, key=lambda kind: len(KINDS[kind][1]))
    if label := KINDS[kind][1]:
        return item(kind, line.removeprefix(label))
    kind = "result" if section == "Environment" and line.startswith("`") else kind
    unescaped = item(kind, line.removeprefix("\\"))
    return unescaped if line_of(unescaped).partition("\n")[0] == line.partition("\n")[0] else item(kind, line)
