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
from warmstart.text.sentences import sentence
from warmstart.text.terms import overlap

_CANDIDATES = 150
_CORE = 8
_LEAST_NEED = 0.2
_REPEAT = 0.75
_RETOLD = 0.5
_LENGTH_COST = 0.4
_SENTENCES_PER_LINE = 6
_ORDER_IN_TURN = ("user", "agreement", "narration", "proposal", "plan", "conclusion")


def ranked(timeline: Sequence[Exchange], statements: Sequence[Statement], quoted: Sequence[str]) -> Iterator[Entry]:
    """`quoted` is what the handoff already says."""
    conversation = Conversation(timeline, statements)
    known = set(quoted)
    fit = candidates(timeline, [said for said in statements if said.text not in known], conversation)
    needed = [(need, said) for said in fit if (need := _need(said, conversation)) >= _LEAST_NEED]
    values = ((need / (len(said.text.encode()) + 20) ** _LENGTH_COST, said) for need, said in needed)
    pool = sorted(values, key=lambda pair: -pair[0])[:_CANDIDATES]
    taken = [sentence(text).terms for text in quoted]
    repeats = [_repeats(said, taken, conversation) for _, said in pool]
    left = list(range(len(pool)))
    for rank in range(len(pool)):
        if not (left := [number for number in left if repeats[number] < _REPEAT]):
            return
        _, best = pool[max(left, key=lambda number: pool[number][0] * (1 - repeats[number]))]
        yield _entry(best, kind(best, conversation), Tier.CORE if rank < _CORE else Tier.DETAIL)
        for number in left:
            said = pool[number][1]
            # The agent's account of the user's words does not stand in for them.
            weight = _RETOLD if said.by_user and not best.by_user and not said.has("request") else 1.0
            repeats[number] = max(repeats[number], weight * overlap(said.terms, best.terms))


def _repeats(said: Statement, taken: Sequence[frozenset[str]], conversation: Conversation) -> float:
    """That the goal was reached is news, though it is said in the goal's words."""
    is_outcome = conversation.is_in_last_work(said) and said.position == 0 and said.has("done", "verified")
    shared = max(map(len, map(said.terms.intersection, taken)), default=0)
    return shared / max(len(said.terms), 1) * (_RETOLD if is_outcome else 1.0)


def _need(said: Statement, conversation: Conversation) -> float:
    odds = exp(weights.score(conversation.signals(said), weights.USER if said.by_user else weights.AGENT))
    return odds / (1 + odds)


def _entry(said: Statement, kind: str, tier: Tier) -> Entry:
    position = 1000 * _ORDER_IN_TURN.index(said.source) + said.position
    passage = "" if said.source == "agreement" else f"{said.source} {said.position // _SENTENCES_PER_LINE}"
    return Entry(item(kind, said.text), tier, said.turn, "user" if said.by_user else "agent", position, passage)
