"""Orders the remaining sentences by how much each adds, for its length, to those before it."""

from collections.abc import Iterator, Sequence
from math import exp

from warmstart.handoff import weights
from warmstart.handoff.candidates import candidates, kind
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import item
from warmstart.handoff.signals import Conversation
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.handoff.words import overlap

_CANDIDATES = 150
_CORE = 8
_REPEAT = 0.75
_LENGTH_COST = 0.3


def ranked(
    timeline: Sequence[Exchange], statements: Sequence[Statement], taken: Sequence[frozenset[str]]
) -> Iterator[Entry]:
    """`taken` holds the terms of each line that the handoff already has."""
    conversation = Conversation(timeline, statements)
    values = {said: _value(said, conversation) for said in candidates(timeline, statements)}
    pool = sorted(values, key=values.__getitem__, reverse=True)[:_CANDIDATES]
    repeats = {said: max((overlap(said.terms, terms) for terms in taken), default=0.0) for said in pool}
    for rank in range(len(pool)):
        pool = [said for said in pool if repeats[said] < _REPEAT]
        if not pool:
            return
        best = max(pool, key=lambda said: values[said] * (1 - repeats[said]))
        tier = Tier.CORE if rank < _CORE else Tier.DETAIL
        yield Entry(
            item(kind(best, conversation), best.text),
            tier,
            best.turn,
            "user" if best.by_user else "agent",
            best.position,
            best.source,
        )
        for said in pool:
            repeats[said] = max(repeats[said], overlap(said.terms, best.terms))


def _value(said: Statement, conversation: Conversation) -> float:
    odds = exp(weights.score(conversation.signals(said), weights.USER if said.by_user else weights.AGENT))
    return float(odds / (1 + odds) / (len(said.text.encode()) + 20) ** _LENGTH_COST)
