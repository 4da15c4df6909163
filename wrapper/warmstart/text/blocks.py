"""A message's Markdown as a flat list of blocks, with pasted output told from prose."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from warmstart.text.patterns import deferred

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = deferred(r"(?m)^[ \t>#*+=`~_-]|^\d{1,9}[.)]")
_INLINE_CODE = deferred(r"`[^`]{0,200}`")
_OUTPUT = deferred(
    r"^(?:[|{}❯➜]|[$%] |<.*>$|@@|//|\[(?!Image |erased\]|redacted\])[^\]]{1,30}\](?!\()"
    r"|at \S+ \(|File \"|Traceback|[-=+]{3}|\d\d:\d\d"
    r"|\d{4}-\d\d-\d\d[ T]\d|(?:\w{0,30}Error|error|warning|fatal|panic)[:\[]"
    r"|(?:FAIL(?:ED)?|PASS|INFO|DEBUG|WARN(?:ING)?|ERROR)[:\s\[]"
    r"|\S{1,200}:\d+:|[\w.]{1,40}@[\w.-]{1,80}[ :])|[{}]$|[─-╿]|\S {3}"
)
# People stress a sentence with a tag in capitals. A log's tag is a level, or is followed by no sentence.
_EMPHASIS_TAG = deferred(
    r"^\[(?!TRACE|DEBUG|INFO|WARN|ERR|FATAL|FAIL|PASS|OK\])"
    r"(?:[A-Z ]{3,20}|(?i:important)|重要|注意)\]:? ?(?=\w.* |\w{4})"
)
_WRAPPED_AFTER = 60
_LONGEST_OUTPUT_LINE = 400


class Block(NamedTuple):
    kind: Literal["prose", "heading", "code", "quote", "output"]
    text: str
    marker: str = ""
    """The bullet or number, on the first block of a list's entry."""
    depth: int = 0
    """How many lists it is in."""
    line: int = 0
    level: int = 0
    """Of a heading."""


@lru_cache(maxsize=256)
def blocks(text: str) -> tuple[Block, ...]:
    """Each line of prose is a block of its own, unless it was only wrapped."""
    found = _parsed(text) if _MARKUP.search(text) else _paragraphs(text)
    return tuple(part for block in found for part in (_lines(block) if block.kind == "prose" else [block]))


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Text stays as typed, and a rule of dashes under a line of output makes no heading of it.
    return MarkdownIt("commonmark").disable(["inline", "text_join", "html_block", "reference", "lheading"])


def _paragraphs(text: str) -> Iterator[Block]:
    """What the parser makes of text without markup, at a hundredth of the cost."""
    for is_text, group in groupby(enumerate(text.split("\n")), key=lambda line: bool(line[1])):
        if is_text:
            numbers, lines = zip(*group, strict=True)
            yield Block("prose", "\n".join(lines), line=numbers[0])


def _parsed(text: str) -> Iterator[Block]:
    depth, quoted, marker, level = 0, 0, "", 0
    for token in parser().parse(text):
        line = token.map[0] if token.map else 0
        if token.type.startswith("list_item"):
            depth, marker = depth + token.nesting, token.info + token.markup if token.nesting > 0 else ""
        elif token.type.startswith("blockquote"):
            quoted += token.nesting
        elif token.type.startswith("heading"):
            level = len(token.markup) if token.nesting > 0 else 0
        elif token.type in ("fence", "code_block"):
            yield Block("quote" if quoted else "code", token.content.strip("\n"), "", depth, line)
        elif token.type == "inline" and token.content:
            yield Block(
                "quote" if quoted else "heading" if level else "prose", token.content, marker, depth, line, level
            )
            marker = ""


def _lines(paragraph: Block) -> Iterator[Block]:
    lines = [line.strip().removesuffix("\\") for line in paragraph.text.split("\n")]
    flags = [_is_output(line) for line in lines]
    repeats = len({re.sub(r"\d+", "", line) for line in lines}) < len(lines) / 2 if len(lines) > 3 else False
    if repeats or (len(lines) > 2 and sum(flags) >= len(lines) / 2):
        # Some lines of a log look like prose. What people write stands above it.
        flags[not repeats :] = [True] * (len(lines) - (not repeats))
    starts = [
        number
        for number in range(len(lines))
        if not number or flags[number] != flags[number - 1] or not (flags[number] or _wraps(lines, number))
    ]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        text = ("\n" if flags[start] else " ").join(lines[start:end])
        marker = "" if start else paragraph.marker
        yield Block("output" if flags[start] else "prose", text, marker, paragraph.depth, paragraph.line + start)


def _is_output(line: str) -> bool:
    start = _INLINE_CODE.sub("code", _EMPHASIS_TAG.sub("", line[:_LONGEST_OUTPUT_LINE]))
    return bool(_OUTPUT.search(start)) and (start.count(". ") < 2 or start[0] in "|{")


def _wraps(lines: list[str], number: int) -> bool:
    before = lines[number - 1]
    return len(before) > _WRAPPED_AFTER and before[-1] not in ".!?:。" and lines[number][:1].islower()
