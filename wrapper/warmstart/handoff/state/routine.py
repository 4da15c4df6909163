"""Tells the sentences that a user keeps sending, in any language, from those that differ from the rest."""

from collections import Counter
from collections.abc import Sequence

from warmstart.handoff.session.exchanges import Exchange
from warmstart.text.terms import overlap, terms

_FEWEST_MESSAGES = 8
_ROUTINE_SHARE = 0.7


class Routine:
    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        counts = Counter(term for exchange in exchanges for term in terms(exchange.words))
        least = max(_FEWEST_MESSAGES, len(exchanges) // 3)
        self._common = frozenset(term for term, count in counts.items() if count >= least)

    def holds(self, text: str) -> bool:
        return overlap(terms(text), self._common) >= _ROUTINE_SHARE

    def exceptions_in(self, exchange: Exchange) -> list[str]:
        """What a routine message says beside its routine."""
        own = exchange.message.own
        if not self._common or not any(map(self.holds, own)):
            return []
        return [sentence for sentence in own if len(terms(sentence)) > 1 and not self.holds(sentence)]
