"""Whether two rules say the same thing, or opposite things."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from warmstart.handoff import lexicon, words

_LIGHT = words.terms(words.tokens(lexicon.LIGHT_VERBS.replace(" ", ", ")))
_ENOUGH = 0.75


class Stance(Struct, frozen=True):
    """The terms that a sentence is for, and those that it is against."""

    wanted: frozenset[str]
    refused: frozenset[str]
    verbs: frozenset[str]
    permits: bool


@lru_cache(maxsize=4096)
def stance(text: str) -> Stance:
    tokens = words.tokens(text)
    against, permits = [False] * len(tokens), False
    content = list(tokens)
    for start, end, names in words.phrases(tokens):
        if "ban" in names or "contrast" in names:
            stop = next((i for i in range(end, len(tokens)) if tokens[i] in (words.BREAK, "but")), len(tokens))
            against[start:stop] = [True] * (stop - start)
        elif "banned" in names:
            first = next((i for i in range(start, -1, -1) if tokens[i] == words.BREAK), 0)
            against[first:end] = [True] * (end - first)
        permits = permits or "permit" in names
        if {"ban", "banned", "contrast", "permit", "rule", "reversal"}.intersection(names):
            content[start:end] = [words.BREAK] * (end - start)
    wanted, refused = (
        words.terms([token if flag == side else words.BREAK for token, flag in zip(content, against, strict=True)])
        for side in (False, True)
    )
    return Stance(wanted - _LIGHT, refused - _LIGHT, (wanted | refused) & _LIGHT, permits)


def relation(a: str, b: str) -> Literal["same", "opposed", "unrelated"]:
    first, second = stance(a), stance(b)
    if words.plain(a) == words.plain(b):
        return "same"
    if _refuses(first, second) or _refuses(second, first):
        return "opposed"
    if first.refused and second.refused:
        return "same" if _alike(first.refused, second.refused) else "unrelated"
    return "same" if _alike(first.wanted, second.wanted) else "unrelated"


def _refuses(ban: Stance, other: Stance) -> bool:
    """Naming a banned thing is not enough: "read billing/" leaves "do not touch billing/" standing."""
    if not ban.refused or not other.wanted or ban.refused & other.refused:
        return False
    covers = words.overlap(ban.refused, other.wanted) >= _ENOUGH
    within = words.overlap(other.wanted, ban.refused) >= _ENOUGH
    if other.permits:
        return within or (covers and len(other.wanted) <= 2 * len(ban.refused) + 1)
    same_verb = bool(ban.verbs & other.verbs)
    return covers and (within or same_verb) if ban.verbs or len(ban.refused) > 1 else covers and within


def _alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return bool(a) and len(a & b) >= _ENOUGH * len(a | b)
