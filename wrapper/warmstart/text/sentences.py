"""Splits a message into whole sentences, and leaves out what is no prose: code, tables, quotations and logs."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from warmstart.text import terms as words

LONGEST_LEAD_IN = 60
_LONGEST = 420
_LONGEST_LIST = 200
_LONGEST_PAIR = 260
_LONGEST_LINE = 20_000
_SENTENCE_ENDS = tuple(".!?…;:。！？；”")

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]|[a-zA-E]\)|[A-E]\.)\s+(?:\[[ xX]\] )?|\d{1,2}、")
_HEADING = re.compile(r"#{1,6} +(.*)|\*\*([^*]{0,60}[^*:：])\*\*$")
_LINK = re.compile(r"!?\[([^\[\]]{1,200})\]\((?:[^()\s]|\([^()\s]{0,80}\)){1,400}\)")
_DECORATION = re.compile(r"\*\*|^(?:\[Image #\d{1,3}\] ?){1,9}|[✅✓✔☑️]")
_URL = re.compile(r"https?://[!-~]{0,300}/")
_CODE = re.compile(r"`[^`]*`")
_END = re.compile(
    r"`[^`]{0,200}`|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![. ])([.!?][\"”)]?) +|([。！？][」”）]?)(?![。！？])"
)
_NOT_PROSE = re.compile(
    r"^(?:[|>{}❯➜]|[$%] |<.*>$|@@|//|::|\[[^\]]{1,30}\]|at \S+ \(|File \"|Traceback|[-=+_*]{3}"
    r"|\d\d:\d\d|\d{4}-\d\d-\d\d[ T]\d"
    r"|(?:\w{0,30}Error|error|warning|fatal|panic|FAIL|PASS|INFO|DEBUG|WARN|ERROR)\b[:\s\[]|\S{1,200}:\d+:|\w+@\S+ )"
    r"|^(?!(?:[A-Za-z]{1,20},? ){4}).*(?:[{}]|\);)$|[─-╿\ue000-\uf8ff]"
    r"|[^\s.:] {2}[\[(—]|\S {3}|\S\t| := | => |\w=\S{1,80} \w{1,40}=\S"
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

    @property
    def leads_in(self) -> bool:
        return self.text.endswith((":", "："))

    @property
    def only_points(self) -> bool:
        """Whether its subject is somewhere else, as in "I don't want that"."""
        return "pointer" in self.cues and len(self.terms) < 2


class _Line(Struct):
    text: str
    indent: int = 0
    listed: bool = False
    heading: bool = False
    code: bool = False
    after_output: bool = False


def sentence(text: str, listed: bool = False, under: str = "") -> Sentence:
    return Sentence(text, *_read(text), listed, under)


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[frozenset[str], frozenset[str]]:
    tokens = words.tokens(_URL.sub("", text) if "://" in text else text)
    prose = words.tokens(_CODE.sub(" code ", text)) if "`" in text else tokens
    return words.terms(tokens), words.cues(prose)


def followed_by(text: str, more: str) -> str:
    """Two sentences on one line, still told apart when the first has no full stop."""
    stop = "" if text.endswith(_SENTENCE_ENDS) else "。" if "\u3400" <= text[-1:] <= "\u9fff" else "."
    return f"{text}{stop} {more}"


@lru_cache(maxsize=512)
def split(message: str) -> tuple[Sentence, ...]:
    found: list[Sentence] = []
    under = ""
    for line in _with_short_lists_joined(list(_lines(message))):
        if line.heading:
            under = line.text
            if (title := sentence(line.text)).cues & {"ban", "rule"} or (not found and len(title.terms) > 2):
                found.append(title)
        elif not line.code:
            # Without its lead-in, an entry under "Do not:" would say the opposite.
            is_governed = line.listed and len(under) <= LONGEST_LEAD_IN and sentence(under).cues & {"ban", "rule"}
            whole = f"{under.rstrip(':：')}: {line.text}" if is_governed else line.text
            found += _with_leaning_joined([sentence(text, line.listed, under) for text in _sentences(whole)])
            if not line.listed:
                under = line.text if line.text.endswith((":", "：")) else ""
    return tuple(found)


def _with_leaning_joined(sentences: list[Sentence]) -> list[Sentence]:
    """A sentence such as "That is not negotiable" is nothing without the one before it."""
    joined = sentences[:1]
    for one in sentences[1:]:
        before = joined[-1]
        leans = ("backref" in one.cues or one.only_points) and not (one.cues | before.cues) & {"hedge", "courtesy"}
        if leans and not (one.asks or before.asks) and len(before.text) + len(one.text) <= _LONGEST_PAIR:
            joined[-1] = sentence(f"{before.text} {one.text}", before.listed, before.under)
        else:
            joined.append(one)
    return joined


def _lines(message: str) -> Iterator[_Line]:
    for number, block in enumerate(re.split(r"(?m)^ {0,8}(?:```|~~~)[^`\n]*$", message)):
        if number % 2 == 0:
            for paragraph in block.split("\n\n"):
                yield from _prose_lines(paragraph)
        else:
            code = block.strip()
            yield _Line("" if "\n" in code else f"`{code}`", indent=99, listed=True, code=True)


def _prose_lines(paragraph: str) -> list[_Line]:
    lines: list[_Line] = []
    wraps, output = False, 0
    for raw in paragraph.split("\n"):
        text = raw[:_LONGEST_LINE].strip().removesuffix("\\")
        bullet, heading = _BULLET.match(text), _HEADING.match(text)
        text = (heading[1] or heading[2] or "") if heading else text[bullet.end() if bullet else 0 :]
        text = _DECORATION.sub("", _LINK.sub(r"\1", text) if "](" in text else text).strip()
        is_indented_code = raw.startswith(("    ", "\t")) and not (bullet or wraps)
        if is_indented_code or not _is_prose(text):
            wraps, output = False, output + bool(text)
            continue
        if wraps and not bullet and text[0].islower():
            lines[-1].text += " " + text
        else:
            lines.append(
                _Line(text, len(raw) - len(raw.lstrip()), bool(bullet), bool(heading), after_output=output > 0)
            )
        wraps = 70 < len(raw) < 125 and text[-1].isalnum() and len(lines[-1].text) < _LONGEST and not heading
    # Some lines of a pasted log look like prose. What people write is above it, or on its last line.
    return [line for line in lines if not line.after_output or (line is lines[-1] and _is_remark(line, paragraph))]


def _is_remark(line: _Line, paragraph: str) -> bool:
    is_flush = not line.indent and paragraph.rstrip().endswith(line.text[-10:])
    return is_flush and bool(sentence(line.text).cues & {"personal", "request", "ban", "rule", "question", "complaint"})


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
        if entries and all(entries) and len(joined) <= _LONGEST_LIST and ":;" not in joined:
            whole = sentence(f"{line.text} {joined}")
            # Each rule in a list stands, and can be lifted, by itself.
            if not whole.cues & {"ban", "rule"}:
                line = _Line(whole.text, line.indent, line.listed)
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
