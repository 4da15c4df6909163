"""Splits a message into whole sentences, and leaves out what is no prose: code, tables, quotations and logs."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from warmstart.handoff import words

_LONGEST = 420
_LONGEST_JOINED = 200
_LONGEST_LINE = 20_000

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]|[a-z]\))\s+(?:\[[ xX]\] )?|\d{1,2}、")
_HEADING = re.compile(r"#{1,6} +(.*)|\*\*([^*]{1,60})\*\*[:：]?$")
_LINK = re.compile(r"!?\[([^\[\]]{1,200})\]\((?:[^()\s]|\([^()\s]{0,80}\)){1,400}\)")
_DECORATION = re.compile(r"\*\*|[✅✓✔☑️]")
_CODE = re.compile(r"`[^`]*`")
_END = re.compile(
    r"`[^`]{0,200}`|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)([.!?][\"”)]?) +|([。！？][」”）]?)(?![。！？])"
)
_NOT_PROSE = re.compile(
    r"^(?:[|>$%{}<@]|//|::|\[[^\]]{1,30}\]|at \S+ \(|File \"|Traceback|[-=+_*]{3}|\d\d:\d\d|\d{4}-\d\d-\d\d[ T]\d"
    r"|(?:\w{0,30}Error|error|warning|fatal|panic|FAIL|PASS|INFO|DEBUG|WARN|ERROR)\b[:\s\[]|\S{1,200}:\d+:|\w+@\S+ )"
    r"|[{}]$|\);$|[─-╿]|\S {3}|\S\t| := | => |\w=\S{1,80} \w{1,40}=\S"
)


class Sentence(Struct, frozen=True):
    text: str
    terms: frozenset[str]
    cues: frozenset[str]
    listed: bool = False
    under: str = ""
    """The heading or lead-in above it."""

    @property
    def asks(self) -> bool:
        return self.text.rstrip(')"”*').endswith(("?", "？")) or "question" in self.cues


class _Line(Struct):
    text: str
    indent: int = 0
    listed: bool = False
    heading: bool = False
    code: bool = False


def sentence(text: str, listed: bool = False, under: str = "") -> Sentence:
    tokens = words.tokens(text)
    prose = words.tokens(_CODE.sub(" code ", text)) if "`" in text else tokens
    return Sentence(text, words.terms(tokens), words.cues(prose), listed, under)


@lru_cache(maxsize=512)
def split(message: str) -> tuple[Sentence, ...]:
    found, under = [], ""
    for line in _with_short_lists_joined(list(_lines(message))):
        if line.heading:
            under = line.text
        elif not line.code:
            found += [sentence(text, line.listed, under) for text in _sentences(line.text)]
            if not line.listed:
                under = line.text if line.text.endswith((":", "：")) else ""
    return tuple(found)


def _lines(message: str) -> Iterator[_Line]:
    for number, block in enumerate(re.split(r"(?m)^ {0,8}(?:```|~~~)[^`\n]*$", message)):
        if number % 2 == 0:
            yield from _prose_lines(block)
        else:
            code = block.strip()
            yield _Line("" if "\n" in code else f"`{code}`", indent=99, listed=True, code=True)


def _prose_lines(block: str) -> list[_Line]:
    lines: list[_Line] = []
    wraps = False
    for raw in block.split("\n"):
        text = raw[:_LONGEST_LINE].strip()
        bullet, heading = _BULLET.match(text), _HEADING.match(text)
        text = (heading[1] or heading[2] or "") if heading else text[bullet.end() if bullet else 0 :]
        text = _DECORATION.sub("", _LINK.sub(r"\1", text) if "](" in text else text).strip()
        if not text or not _is_prose(text):
            wraps = False
            continue
        if wraps and not bullet and text[0].islower():
            lines[-1].text += " " + text
        else:
            lines.append(_Line(text, len(raw) - len(raw.lstrip()), bool(bullet), bool(heading)))
        wraps = 60 < len(raw) < 125 and text[-1].isalnum() and len(lines[-1].text) < _LONGEST and not heading
    return lines


def _is_prose(text: str) -> bool:
    bare = _CODE.sub("code", text) if "`" in text else text
    if len(bare) > 200 and bare.count(". ") > 1:
        return not bare.startswith(("|", ">", "{"))
    return not _NOT_PROSE.search(bare) and any(map(str.isalnum, bare))


def _with_short_lists_joined(lines: list[_Line]) -> Iterator[_Line]:
    """A lead-in and its few short entries are one sentence: neither means much alone."""
    position = 0
    while position < len(lines):
        line, entries = lines[position], []
        position += 1
        if line.text.endswith((":", "：")) and not line.heading:
            for entry in lines[position : position + 9]:
                if not entry.listed or (line.listed and entry.indent <= line.indent):
                    break
                entries.append(entry.text.rstrip(".。"))
        joined = "; ".join(entries)
        if entries and all(entries) and len(joined) <= _LONGEST_JOINED - 40 and ":;" not in joined:
            line = _Line(f"{line.text} {joined}", line.indent, line.listed)
            position += len(entries)
        yield line


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for end in [*(match.end() for match in _END.finditer(line) if match.lastindex), len(line)]:
        text, start = line[start:end].strip(), end
        # People also write without full stops, and then a clause is the nearest thing to a sentence.
        while len(text) > _LONGEST:
            cut = max(text.rfind(mark, 0, _LONGEST) for mark in (", ", "; ", "..", "，", "；")) + 1
            cut = cut or text.rfind(" ", 0, _LONGEST) + 1 or _LONGEST
            yield text[:cut].strip() + "…"
            text = text[cut:].lstrip(". ")
        if any(map(str.isalnum, text)):
            yield text
