"""Sentences, their clauses, and the lexicon's cues in them."""

import re
from functools import cache, lru_cache

from warmstart.text import lexicon
from warmstart.text.patterns import deferred
from warmstart.text.terms import folded

LONGEST = 2000
"""Of a longer sentence, only the start is searched for cues."""

_END = deferred(
    r"`[^`]{0,200}`|(?<=[^. ])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)([.!?][\"”)*]{0,2}) +"
    r"|([。！？][」”）*]{0,2})(?![。！？])"
)
_NUMBER = deferred(r"\W{0,3}(?:\d{1,2}|[A-E])")
_FIRST_ENTRY = (": 1", "：1", ":** 1")
_MENTION = deferred(r'`[^`]{0,200}`|"[^"]{0,200}"|“[^“”]{0,200}”|「[^「」]{0,200}」')
_CLAUSE_END = deferred(r"[,;:.!?](?!\w)|\.\.|[，；：。！？—(（]| - |^\[\w[\w ]{0,20}\]")
_CONJUNCTION = deferred(r" (?=(?:and|but) )")
_STATEMENT = deferred(r"(?:i|it|its|the|they|we|this|that|these|those|there|my|our|some)\b")
_KANA, _HAN = deferred("[\u3041-\u3096\u30a1-\u30fa]"), deferred("[\u4e00-\u9fff]")
_OPENERS = deferred(lexicon.OPENERS)


def sentences(paragraph: str) -> list[str]:
    """As typed. The number of a list's entry ends no sentence, also in "Next steps: 1. Test it. 2. Ship it."."""
    found = []
    start = 0
    is_in_list = False
    for match in _END.finditer(paragraph):
        if not match.lastindex:  # Inline code, which is matched only in order to skip it.
            continue
        is_number = bool(_NUMBER.fullmatch(paragraph, start, match.start())) and (start == 0 or is_in_list)
        opens_list = match[0].startswith(".") and paragraph.endswith(_FIRST_ENTRY, start, match.start())
        if is_number or opens_list:
            is_in_list = True
            continue
        found.append(paragraph[start : match.end()].strip())
        start = match.end()
    found.append(paragraph[start:].strip())
    return [sentence for sentence in found if sentence]


@lru_cache(maxsize=4096)
def clauses(sentence: str, with_mentions: bool = False) -> tuple[str, ...]:
    """The clauses in the form that cues match: lower case, and without opening words such as "please".

    Code and words in quotation marks are replaced by "it", so that they match no cue, unless `with_mentions` is set.
    """
    text = sentence[:LONGEST]
    if not with_mentions:
        text = _MENTION.sub("it", text)
        if not text.isascii() and _KANA.search(text):
            text = _HAN.sub(
                "〓", text
            )  # Japanese shares these characters with our Chinese cues, but not their meaning.
    found = []
    for part in _CLAUSE_END.split(folded(text)):
        clause = part.strip(" *_")
        if _STATEMENT.match(clause):  # Not split: in "the tests pass but don't cover it", the second half is no order.
            found.append(clause)
        else:
            found += _CONJUNCTION.split(clause)
    return tuple(_OPENERS.sub("", clause, count=1) for clause in found if clause)


def has(sentence: str, *cues: str) -> bool:
    """Whether it matches any of these cues of the lexicon."""
    return any(_has(sentence, cue) for cue in cues)


@lru_cache(maxsize=16384)
def _has(sentence: str, cue: str) -> bool:
    return bool(pattern(cue).search("\n".join(clauses(sentence))))


def asks(sentence: str) -> bool:
    return sentence.rstrip(')"”* ').endswith(("?", "？")) or (not sentence.endswith(".") and has(sentence, "question"))


def is_inquiry(sentence: str) -> bool:
    """A question, or a request to find out why."""
    return asks(sentence) or has(sentence, "report")


def is_firm(sentence: str) -> bool:
    """Neither a doubt nor a question. A request such as "can you revert it?" is firm."""
    return not has(sentence, "hedge") and (not asks(sentence) or has(sentence, "request"))


@cache
def pattern(cue: str) -> re.Pattern[str]:
    source = re.sub(r"\n +", "", lexicon.CUES.get(cue) or lexicon.VERB_SENSES[cue])
    return re.compile(re.sub(r"(?<!\?)<|>", r"\\b", source), re.MULTILINE)
