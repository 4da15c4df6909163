"""Sentences, their clauses, and the lexicon's cues in them."""

import re
from functools import cache, lru_cache

from warmstart.text import lexicon
from warmstart.text.terms import folded

LONGEST = 2000
"""Of a longer sentence, only the start is searched for cues."""

_END = re.compile(
    r"`[^`]{0,200}`|(?<=[^. ])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)([.!?][\"”)*]{0,2}) +"
    r"|([。！？][」”）*]{0,2})(?![。！？])"
)
_NUMBER = re.compile(r"\W{0,3}(?:\d{1,2}|[A-E])")
_MENTION = re.compile(r'`[^`]{0,200}`|"[^"]{0,200}"|“[^“”]{0,200}”|「[^「」]{0,200}」')
_CLAUSE_END = re.compile(r"[,;:.!?](?!\w)|\.\.|[，；：。！？—(（]| - ")
_CONJUNCTION = re.compile(r" (?=(?:and|but) )")
_STATEMENT = re.compile(r"(?:i|it|its|the|they|we|this|that|these|those|there|my|our|some)\b")
_KANA, _HAN = re.compile("[\u3041-\u3096\u30a1-\u30fa]"), re.compile("[\u4e00-\u9fff]")
_OPENERS = re.compile(lexicon.OPENERS)


def sentences(paragraph: str) -> list[str]:
    """As typed."""
    ends = [
        match.end()
        for match in _END.finditer(paragraph)
        if match.lastindex and not _NUMBER.fullmatch(paragraph, 0, match.start())
    ]
    found = (paragraph[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return list(filter(None, found))


@lru_cache(maxsize=4096)
def clauses(sentence: str, with_mentions: bool = False) -> tuple[str, ...]:
    """Folded, and without their opening words. Code and quoted words are only mentioned, so they hold no cue."""
    text = sentence[:LONGEST] if with_mentions else _MENTION.sub("it", sentence[:LONGEST])
    if not with_mentions and not text.isascii() and _KANA.search(text):
        text = _HAN.sub("〓", text)  # Japanese shares these characters with our Chinese cues, but not their meaning.
    parts = [part.strip(" *_") for part in _CLAUSE_END.split(folded(text))]
    # In "the tests pass but don't cover it", the second half is no order.
    parts = [half for part in parts for half in ([part] if _STATEMENT.match(part) else _CONJUNCTION.split(part))]
    return tuple(_OPENERS.sub("", part, count=1) for part in parts if part)


def has(sentence: str, *cues: str) -> bool:
    return any(_has(sentence, cue) for cue in cues)


@lru_cache(maxsize=16384)
def _has(sentence: str, cue: str) -> bool:
    return bool(pattern(cue).search("\n".join(clauses(sentence))))


def asks(sentence: str) -> bool:
    return sentence.rstrip(')"”* ').endswith(("?", "？")) or (not sentence.endswith(".") and has(sentence, "question"))


@cache
def pattern(cue: str) -> re.Pattern[str]:
    source = re.sub(r"\n +", "", lexicon.CUES.get(cue) or lexicon.VERB_SENSES[cue])
    return re.compile(re.sub(r"(?<!\?)<|>", r"\\b", source), re.MULTILINE)
