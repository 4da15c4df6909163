"""Finds the prose that a user pasted without marks, by the shape of their message. In doubt, it is a paste.

People type before a paste and after it, so a message has at most three parts: their words, a paste, and their words.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from warmstart.text.blocks import Block, blocks
from warmstart.text.patterns import deferred
from warmstart.text.sentences import asks, has, sentences
from warmstart.text.terms import terms

# In characters of prose.
_TYPED_PARAGRAPH = 400
_TYPED_MESSAGE = 1200
_TYPED_BRIEF = 2500
_PASSAGE = 200
# In blocks. Without these limits, a message of thousands of short lines takes many seconds.
_LOOK_AHEAD = 200
_LATEST_START = 300
_TITLE = 80
_SHORT_LEAD_IN_WORDS = 4

_SENTENCE_ENDS = tuple(".!?:;。！？：；")
_COLONS = (":", "：")
# A colon in the middle of a line, and then words.
_INLINE_START = deferred(r"(?<=\w): +(?=[A-Za-z\"“])|：(?=\S)")
# "From: ", or a speaker's name, perhaps with a time.
_LABEL = deferred(
    r"(?:\[[^\]]{1,30}\] ?)?\**[^\W\d][\w.-]{0,20}(?: [A-Z][\w.]{0,20})?\**(?:[:：]\** ?\S| +\[?\d?\d:\d\d)"
)
_LOG_PREFIX = deferred(r"[a-z]{2,12} |[A-Za-z]{2,12}[!:>\]] ")
_FIRST_PERSON = deferred(r"(?i)\b(?:i|im|me|my)\b|我")
_POINTS_AT_A_BLOCK = deferred(r"(?i)\b(?:this|these|below|above|following)\b|这|這|以下|下面|上面")
_POINTS_DOWN = deferred(r"(?i)\b(?:the \w+(?: \w+)? below|the following)\b|以下|下面")
_ADDRESSES_A_MODEL = deferred(r"You(?: are|['’]re) |你是")
_DIVIDER = deferred(r"[-=_*]{3,}")


class Split(NamedTuple):
    blocks: tuple[Block, ...]
    pasted: range
    """The numbers of the blocks that the user did not write."""


def split_message(text: str) -> Split:
    found = _cut_at_inline_paste(blocks(text))
    prose = [block for block in found if block.kind in ("prose", "heading")]
    start = _paste_start(found, prose) if prose else None
    if start is None:
        return Split(found, range(0))
    is_closed = start < len(found) - 1 and _is_closing_remark(found, start, text.split("\n"))
    return Split(found, range(start, len(found) - 1 if is_closed else len(found)))


def _cut_at_inline_paste(found: tuple[Block, ...]) -> tuple[Block, ...]:
    """A paste can begin on the line that introduces it."""
    for number, block in enumerate(found[:2]):
        colon = _INLINE_START.search(block.text) if block.kind == "prose" and not block.depth else None
        if not colon:
            continue
        lead_in, rest = block.text[: colon.start() + 1], block.text[colon.end() :]
        goes_on = number < len(found) - 1 or len(sentences(rest)) > 1
        is_reported = has(_last_sentence(lead_in), "reported") and not _FIRST_PERSON.search(lead_in)
        if goes_on and _announces_other_text(lead_in) and (is_reported or not _is_hasty(rest)):
            return (*found[:number], block._replace(text=lead_in), block._replace(text=rest), *found[number + 1 :])
    return found


def _paste_start(found: Sequence[Block], prose: Sequence[Block]) -> int | None:
    opens_with_task = _sets_a_task(found[0])
    for number, block in enumerate(found[:_LATEST_START]):
        following = found[number + 1 : number + 1 + _LOOK_AHEAD]
        if _is_title(block, following, is_in_a_brief=opens_with_task and number > 0) or _opens_labels(block, following):
            return number
        if following and following[0].kind in ("prose", "heading") and _introduces(block, following):
            return number + 1
        if _is_inside_output(found, number) or _opens_a_log(block, following):
            return number
    if _is_asked_about(found) and not opens_with_task:
        return 0
    return _start_by_length(found, prose, opens_with_task)


def _sets_a_task(block: Block) -> bool:
    is_heading_of_own = block.kind == "heading" and has(block.text, "list_of_rules", "brief")
    return is_heading_of_own or (block.kind == "prose" and has(block.text, "order", "request", "brief"))


def _is_title(block: Block, following: Sequence[Block], is_in_a_brief: bool) -> bool:
    if not following or block.depth or has(block.text, "list_of_rules", "brief"):
        return False
    if block.kind == "heading":
        return block.level == 1 or not is_in_a_brief
    is_bare = len(block.text) <= _TITLE and not block.text.endswith(_SENTENCE_ENDS) and not block.text[:1].islower()
    if block.kind != "prose" or not is_bare or has(block.text, "order", "request", "question", "ban", "duty"):
        return False
    if _FIRST_PERSON.search(block.text):
        return False
    # Someone who types a line without a full stop types the next ones so too.
    finished = [other for other in following if other.kind == "prose" and _is_polished(other.text)]
    if len(finished) == 1 and _sets_a_task(finished[0]):
        return False
    return len(finished) > 1 or _sentence_count(finished) > 2


def _opens_labels(block: Block, following: Sequence[Block]) -> bool:
    """A mail's header, or a dialogue."""

    def is_labelled(other: Block) -> bool:
        if other.kind == "code" or other.marker or not _LABEL.match(other.text):
            return False
        return not has(re.split("[:：]", other.text)[0], "list_of_rules", "brief", "duty")

    return is_labelled(block) and any(map(is_labelled, following[:3]))


def _introduces(block: Block, following: Sequence[Block]) -> bool:
    if block.kind != "prose" or block.depth:
        return False
    last = _last_sentence(block.text)
    body = [other for other in following if other.kind in ("prose", "heading")]
    if last.endswith(_COLONS):
        return _announces_other_text(last) or not _heads_own_text(block.text, last, body)
    if len(body) == 1 and not _is_polished(body[0].text):
        return False
    if has(last, "enclosure") or (_POINTS_AT_A_BLOCK.search(last) and (asks(last) or len(block.text) < _TITLE)):
        return True
    if _POINTS_DOWN.search(block.text) and not has(body[0].text, "list_of_rules") and not body[0].marker:
        return True
    if _ADDRESSES_A_MODEL.match(body[0].text) and _POINTS_AT_A_BLOCK.search(block.text):
        return True
    is_long = _size(body) > _PASSAGE or _sentence_count(body) > 3
    if asks(last) and not has(last, "request") and is_long and _is_polished(body[0].text):
        return True
    # The writing changes, from hasty to finished.
    return _is_hasty(block.text) and is_long and all(_is_polished(other.text) or other.level for other in body[:2])


def _announces_other_text(lead_in: str) -> bool:
    last = _last_sentence(lead_in)
    if has(last, "list_of_rules", "brief", "ban", "duty") or _heads_rules(last):
        return False
    return has(last, "enclosure", "reported") or bool(_POINTS_AT_A_BLOCK.search(last))


def _heads_rules(lead_in: str) -> bool:
    """Its last word is one such as "rules", and nobody else is named as their source."""
    last_word = lead_in.rstrip(":： ").rpartition(" ")[2]
    return has(last_word, "list_of_rules") and not has(lead_in, "reported")


def _heads_own_text(line: str, lead_in: str, body: Sequence[Block]) -> bool:
    """Such as "A few things:" above a short list."""
    if has(lead_in, "list_of_rules", "brief", "ban", "duty") or _heads_rules(lead_in):
        return True
    is_short = len(lead_in.split()) <= _SHORT_LEAD_IN_WORDS or has(line, "order", "request")
    if not body[0].marker:
        return is_short and _sentence_count(body) <= 2
    is_typed_in_haste = all(_is_hasty(block.text) for block in body)
    return (is_short or is_typed_in_haste) and _size(body) <= _TYPED_MESSAGE


def _is_inside_output(found: Sequence[Block], number: int) -> bool:
    """Some lines of an error message read like orders. They stand right below its other lines."""
    if not number or found[number].kind != "prose" or found[number - 1].kind != "output":
        return False
    output, block = found[number - 1], found[number]
    is_adjacent = block.line == output.line + output.text.count("\n") + 1
    return is_adjacent and not _is_hasty(block.text) and not _sets_a_task(block)


def _opens_a_log(block: Block, following: Sequence[Block]) -> bool:
    """Three lines with the same prefix, such as a program's name."""
    prefix = _LOG_PREFIX.match(block.text)
    if not prefix or block.marker or not terms(prefix[0]) or has(f"{prefix[0]} it", "order", "ban", "duty"):
        return False
    return len(following) > 1 and all(other.text.startswith(prefix[0]) for other in following[:2])


def _is_asked_about(found: Sequence[Block]) -> bool:
    """A block, and then a question or a hasty line about it."""
    *body, last = found
    if not body or last.kind != "prose" or last.depth:
        return False
    if _is_hasty(body[0].text):
        return False
    finished = [other for other in body if other.kind == "prose" and _is_polished(other.text)]
    is_question = asks(last.text) and not has(last.text, "request")
    is_about_it = is_question or bool(_POINTS_AT_A_BLOCK.search(last.text))
    is_passage = _sentence_count(finished) > 2 or _size(finished) > _PASSAGE
    if _is_hasty(last.text):
        return is_passage or (is_about_it and bool(finished))
    return is_about_it and (is_passage or len(body) > 1)


def _start_by_length(found: Sequence[Block], prose: Sequence[Block], opens_with_task: bool) -> int | None:
    """People type little. Finished prose that asks for nothing and has no "I" in it was written for someone else."""
    size = _size(prose)
    is_personal = _is_hasty(found[0].text) or any(_FIRST_PERSON.search(block.text) for block in prose)
    if opens_with_task:
        limit = _TYPED_BRIEF
    elif is_personal:
        limit = _TYPED_BRIEF if len(prose) == 1 else _TYPED_MESSAGE
    else:
        limit = _TYPED_PARAGRAPH
    if size <= limit:
        return None
    keeps_opening = (opens_with_task or is_personal) and len(found) > 1 and len(found[0].text) <= _TYPED_PARAGRAPH
    return 1 if keeps_opening else 0


def _is_closing_remark(found: Sequence[Block], start: int, lines: Sequence[str]) -> bool:
    """Whether the last line is the user's again: it stands apart, and reads otherwise than the paste."""
    last = found[-1]
    if last.kind != "prose" or last.depth or len(last.text) > _TYPED_PARAGRAPH:
        return False
    is_apart = last.line > 0 and not lines[last.line - 1].strip()
    pasted = found[start:-1]
    above = [line.strip() for line in lines[: last.line] if line.strip()]
    if above and _DIVIDER.fullmatch(above[-1]) and _sets_a_task(last):
        return True
    if _is_hasty(last.text) and not _LABEL.match(last.text):
        return is_apart or not any(_is_hasty(block.text) for block in pasted if block.kind == "prose")
    points_back = bool(_POINTS_AT_A_BLOCK.search(last.text)) and any(map(asks, sentences(last.text)))
    ends_asking = asks(last.text) and not _LABEL.match(last.text)
    return ends_asking or (is_apart and (points_back or has(last.text, "request", "order")))


def _is_hasty(text: str) -> bool:
    return text[:1].islower()


def _is_polished(text: str) -> bool:
    return not _is_hasty(text) and text.rstrip('"”)*`').endswith(_SENTENCE_ENDS)


def _sentence_count(found: Sequence[Block]) -> int:
    return sum(len(sentences(block.text)) for block in found)


def _size(found: Sequence[Block]) -> int:
    return sum(len(block.text) for block in found)


def _last_sentence(text: str) -> str:
    found = sentences(text)
    return found[-1] if found else ""
