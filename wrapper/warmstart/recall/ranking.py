"""Orders the index's matches by what stands around them. An answer seldom repeats all the words of its question."""

from collections import defaultdict

from msgspec.structs import replace

from warmstart.store.passages import Found
from warmstart.text.searching import searchable
from warmstart.text.terms import overlap, terms

_BEST_OF_A_SESSION = 3
_WEIGHT_OF_THE_SESSION = 0.5
# Paths and commands match many words, and explain nothing.
_WEIGHT_OF_THE_LOG = 0.5
# The index favours short passages, which have little room for an answer.
_FULL_BYTES = 370
_LENGTH_POWER = 0.15


def reranked(matches: list[Found], question: str) -> list[Found]:
    """`matches` are in the index's order. Each gains from the others of its session and of its turn."""
    wanted = terms(searchable(question))
    by_session: dict[str, list[float]] = defaultdict(list)
    by_turn: dict[tuple[str, float], frozenset[str]] = defaultdict(frozenset)
    for found in matches:
        by_session[found.session].append(found.score)
        by_turn[found.session, found.at] |= wanted & terms(f"{searchable(found.text)} {found.request}")
    scored = []
    for found in matches:
        of_session = sum(by_session[found.session][:_BEST_OF_A_SESSION]) / _BEST_OF_A_SESSION
        score = found.score + _WEIGHT_OF_THE_SESSION * of_session
        score *= 1 + overlap(wanted, by_turn[found.session, found.at])
        score *= min(1, len(found.text.encode(errors="replace")) / _FULL_BYTES) ** _LENGTH_POWER
        if found.speaker == "log":
            score *= _WEIGHT_OF_THE_LOG
        scored.append(replace(found, score=score))
    return sorted(scored, key=lambda found: found.score)
