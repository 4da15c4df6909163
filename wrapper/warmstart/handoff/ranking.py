"""Orders the remaining sentences by how much each adds, for its length, to those before it."""

from collections.abc import Iterator, Sequence
from math import exp

from warmstart.handoff import weights
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import item
from warmstart.handoff.signals import COMMIT, Conversation
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.handoff.words import overlap

_CANDIDATES = 150
_CORE = 8
_REPEAT = 0.75
_LENGTH_COST = 0.5
_SAME_MESSAGE = 0.9
_NOVELTY = 1.0


def ranked(
    timeline: Sequence[Exchange], statements: Sequence[Statement], taken: Sequence[frozenset[str]]
) -> Iterator[Entry]:
    """`taken` holds the terms of each line that the handoff already has."""
    conversation = Conversation(timeline, statements)
    # Commits are amended and rebased, so only the last ones named are likely to exist.
    last_commit = max((said.turn for said in statements if not said.by_user and COMMIT.search(said.text)), default=0)
    values = {
        said: _value(said, conversation)
        for said in statements
        if _is_fit(said, timeline[said.turn], conversation)
        and (said.turn >= last_commit or not COMMIT.search(said.text))
    }
    pool = sorted(values, key=values.__getitem__, reverse=True)[:_CANDIDATES]
    repeats = {said: max((overlap(said.terms, terms) for terms in taken), default=0.0) for said in pool}
    for rank in range(len(pool)):
        pool = [said for said in pool if repeats[said] < _REPEAT]
        if not pool:
            return
        best = max(pool, key=lambda said: values[said] * (1 - repeats[said]) ** _NOVELTY)
        tier = Tier.CORE if rank < _CORE else Tier.DETAIL
        kind = _kind(best, conversation)
        yield Entry(
            item(kind, best.text), tier, best.turn, "user" if best.by_user else "agent", best.position, best.source
        )
        for said in pool:
            repeats[said] = max(repeats[said], overlap(said.terms, best.terms))
            if said.turn == best.turn and said.source == best.source:
                values[said] *= _SAME_MESSAGE


def _value(said: Statement, conversation: Conversation) -> float:
    odds = exp(weights.score(conversation.signals(said), weights.USER if said.by_user else weights.AGENT))
    return float(odds / (1 + odds) / (len(said.text.encode()) + 20) ** _LENGTH_COST)


def _is_fit(said: Statement, exchange: Exchange, conversation: Conversation) -> bool:
    """Whether a sentence can stand in a handoff at all, however much room there is."""
    if len(said.terms) < 2 or said.text.endswith((":", "：")):
        return False
    if said.by_user:
        if exchange.aside:
            return said.has("choice", "permit") and not said.sentence.asks and not said.has("hedge")
        is_musing = said.has("hedge") and not said.has("request", "norm")
        return not said.is_rule and not is_musing and not (said.has("resume", "courtesy") and len(said.terms) < 4)
    if exchange.review or said.sentence.asks or said.has("offer", "narration", "hedge"):
        return False
    if said.source == "narration":
        return said.has("cause", "failure", "contrast")
    return not (said.has("courtesy") and len(said.terms) < 4)


def _kind(said: Statement, conversation: Conversation) -> str:
    if said.by_user:
        settles = said.has("choice", "norm", "permit", "contrast", "objection", "undo", "reversal", "ban", "rule")
        return "stated" if settles and not said.sentence.asks and not said.has("hedge") else "asked"
    if "complaint" in conversation.reaction(said.turn) and said.has("done"):
        return "failed"
    return "claim"
