"""Leaves out what later words took back, so that only settled state reads as current."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from warmstart.handoff.compare import relation, stance
from warmstart.handoff.statements import Statement
from warmstart.handoff.words import overlap, plain

_RECENT_PER_TERM = 40
_REVERSAL_REACH = 6


def settled(statements: Sequence[Statement]) -> list[Statement]:
    gone = _taken_back([said for said in statements if said.by_user and _takes_a_side(said)])
    lifted: dict[frozenset[str], int] = {}
    for said, later in gone.items():
        if later.text != said.text and relation(said.text, later.text) != "same":
            before, after = stance(said.text), stance(later.text)
            lifted[before.refused or before.wanted - after.wanted] = later.turn
    lifted.pop(frozenset(), None)
    subjects = list(lifted.items())[-_RECENT_PER_TERM:]
    last_said = {(said.by_user, said.text): said for said in statements}
    first_turn = {said.text: said.turn for said in reversed(statements) if said.by_user}
    return [
        replace(said, repeated=True) if said.by_user and said.turn - first_turn[said.text] > 2 else said
        for said in statements
        if said not in gone
        and last_said[said.by_user, said.text] is said
        and (said.by_user or not any(said.turn < turn and subject <= said.terms for subject, turn in subjects))
    ]


def _takes_a_side(said: Statement) -> bool:
    is_firm = not (said.pasted or said.sentence.asks or said.has("hedge"))
    return said.is_rule or (is_firm and said.has("permit", "choice", "reversal", "contrast", "request"))


def _taken_back(positions: Sequence[Statement]) -> dict[Statement, Statement]:
    """Each of the user's rules and choices that a later one repeats or reverses, and that later one."""
    gone: dict[Statement, Statement] = {}
    by_term: dict[str, list[Statement]] = defaultdict(list)
    for later in positions:
        near = {id(said): said for term in sorted(later.terms) for said in by_term[term][-_RECENT_PER_TERM:]}
        for said in near.values():
            if said not in gone and _replaces(later, said):
                gone[said] = later
        if later.is_rule or later.has("permit", "choice"):
            for term in later.terms:
                by_term[term].append(later)
    return gone


def _replaces(later: Statement, said: Statement) -> bool:
    if later.turn == said.turn and not later.has("reversal"):
        return False
    if overlap(said.terms, later.terms) < 0.3 and overlap(later.terms, said.terms) < 0.3:
        return False
    if later.is_rule and (said.terms <= later.terms or plain(said.text) == plain(later.text)):
        return relation(said.text, later.text) != "unrelated"
    if relation(said.text, later.text) == "opposed":
        return True
    # "Use Redis for sessions", and soon after, "actually, use Postgres".
    if not (said.has("choice") and later.has("choice")) or said.is_rule:
        return False
    is_soon = later.has("reversal", "contrast") and later.turn - said.turn <= _REVERSAL_REACH
    return (is_soon and len(later.terms - said.terms) <= 3) or overlap(said.terms, later.terms) > 0.6
