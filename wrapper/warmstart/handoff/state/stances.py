"""What a sentence is for and against, so that two can be compared."""

from functools import lru_cache
from typing import Literal, NamedTuple

from warmstart.text import lexicon
from warmstart.text.patterns import deferred
from warmstart.text.sentences import clauses, pattern
from warmstart.text.terms import overlap, terms

_ENOUGH = 0.75
_FRAME = deferred(r"\b(?:stop|avoid|forbidden|off limits)\b|禁止|勿|必须|允许|现在")
_CONTRAST = deferred(r"(?=\b(?:instead of|rather than)\b|而不是)")


class Stance(NamedTuple):
    wanted: frozenset[str]
    refused: frozenset[str]
    senses: frozenset[str]
    """Of its verbs: to use a thing is not to edit it."""


@lru_cache(maxsize=4096)
def stance(sentence: str) -> Stance:
    sides: tuple[set[str], set[str]] = (set(), set())
    senses = set()
    for clause in (part for whole in clauses(sentence, with_mentions=True) for part in _CONTRAST.split(whole)):
        refuses = bool(pattern("ban").search(clause) or pattern("negation").match(clause))
        for sense in lexicon.VERB_SENSES:
            clause, count = pattern(sense).subn(" ", clause)
            senses |= {sense} if count else set()
        sides[refuses].update(terms(_FRAME.sub(" ", clause)))
    return Stance(frozenset(sides[0]), frozenset(sides[1]), frozenset(senses))


def relation(a: str, b: str) -> Literal["same", "opposed", "unrelated"]:
    first, second = stance(a), stance(b)
    if _refuses(first, second) or _refuses(second, first):
        return "opposed"
    sides = (first.refused, second.refused) if first.refused or second.refused else (first.wanted, second.wanted)
    return "same" if a == b or _alike(*sides) else "unrelated"


def _refuses(ban: Stance, other: Stance) -> bool:
    """Naming a banned thing is not enough: "always run the tests" leaves "do not edit the tests" standing."""
    if overlap(ban.refused, other.wanted) < _ENOUGH or ban.refused & other.refused:
        return False
    if ("edit" in ban.senses) != ("edit" in other.senses) and ban.senses and other.senses:
        return False
    return overlap(other.wanted, ban.refused) >= _ENOUGH or "use" in other.senses


def _alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return bool(a) and len(a & b) >= _ENOUGH * len(a | b)
