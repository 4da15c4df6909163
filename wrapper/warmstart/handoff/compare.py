"""Whether two rules say the same thing, or opposite things."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from warmstart.text import lexicon
from warmstart.text import terms as words
from warmstart.text.terms import BREAK

_VERBS = {words.stem(verb): sense for sense, verbs in lexicon.LIGHT_VERBS.items() for verb in verbs.split()}
_FRAMING = frozenset({"ban", "banned", "contrast", "permit", "rule", "reversal"})
_ENOUGH = 0.75


class Stance(Struct, frozen=True):
    """The terms that a sentence is for, and those that it is against."""

    wanted: frozenset[str]
    refused: frozenset[str]
    verbs: frozenset[str]
    """The senses of its light verbs."""
    permits: bool


@lru_cache(maxsize=4096)
def stance(text: str) -> Stance:
    tokens = words.tokens(text)
    content, verbs = _without_light_verbs(tokens)
    refused_at: set[int] = set()
    permits = False
    for start, end, names in words.phrases(tokens):
        if "ban" in names or "contrast" in names:
            refused_at.update(_clause(tokens, range(end + (tokens[end : end + 1] == [BREAK]), len(tokens))))
        elif "banned" in names:
            refused_at.update(_clause(tokens, range(start, -1, -1)))
        permits = permits or "permit" in names
        if not _FRAMING.isdisjoint(names):
            content[start:end] = [BREAK] * (end - start)
    wanted = words.terms([BREAK if at in refused_at else token for at, token in enumerate(content)])
    refused = words.terms([token if at in refused_at else BREAK for at, token in enumerate(content)])
    return Stance(wanted, refused, verbs, permits)


def relation(a: str, b: str) -> Literal["same", "opposed", "unrelated"]:
    first, second = stance(a), stance(b)
    if _refuses(first, second) or _refuses(second, first):
        return "opposed"
    if first.refused or second.refused:
        return "same" if _alike(first.refused, second.refused) else "unrelated"
    return "same" if a == b or _alike(first.wanted, second.wanted) else "unrelated"


def _without_light_verbs(tokens: list[str]) -> tuple[list[str], frozenset[str]]:
    content, senses = list(tokens), set()
    for at, token in enumerate(tokens):
        # The past tense reports, as in "ops changed their mind".
        if token.endswith("ed"):
            continue
        for size in (1,) if token.isascii() else (2, 1):
            if sense := _VERBS.get(words.stem("".join(content[at : at + size]))):
                senses.add(sense)
                content[at : at + size] = [BREAK] * len(content[at : at + size])
    return content, frozenset(senses)


def _clause(tokens: list[str], positions: range) -> range:
    end = next((number for number, at in enumerate(positions) if tokens[at] in (BREAK, "but")), len(positions))
    return positions[:end]


def _refuses(ban: Stance, other: Stance) -> bool:
    """Naming a banned thing is not enough: "you can run the tests" leaves "do not edit the tests" standing."""
    if words.overlap(ban.refused, other.wanted) < _ENOUGH or ban.refused & other.refused:
        return False
    if ban.verbs and other.verbs and ("edit" in ban.verbs) != ("edit" in other.verbs):
        return False
    if words.overlap(other.wanted, ban.refused) >= _ENOUGH or ("use" in other.verbs and "edit" not in ban.verbs):
        return True
    return other.permits and (bool(other.verbs) or "edit" not in ban.verbs)


def _alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return bool(a) and len(a & b) >= _ENOUGH * len(a | b)
