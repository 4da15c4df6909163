"""Leaves out what later words took back, so that only settled state reads as current."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from msgspec.structs import replace

from warmstart.handoff.compare import relation, stance
from warmstart.handoff.statements import Statement
from warmstart.text.sentences import sentence
from warmstart.text.terms import overlap

_RECENT_PER_TERM = 8
_LIFTED_SUBJECTS = 40
_REVERSAL_REACH = 6


def settled(statements: Sequence[Statement]) -> list[Statement]:
    last_said = {(said.by_user, said.text): said for said in statements}
    distinct = [said for said in statements if last_said[said.by_user, said.text] is said]
    gone = _taken_back([said for said in distinct if said.by_user and _takes_a_side(said)])
    lifted: dict[frozenset[str], int] = {}
    for said, later in gone.items():
        if relation(said.text, later.text) != "same":
            before, after = stance(said.text), stance(later.text)
            lifted[before.refused or before.wanted - after.wanted] = later.turn
    lifted.pop(frozenset(), None)
    subjects = list(lifted.items())[-_LIFTED_SUBJECTS:]
    first_turn = {said.text: said.turn for said in reversed(statements) if said.by_user}
    return [
        replace(said, repeated=True) if said.by_user and said.turn - first_turn[said.text] > 2 else said
        for said in distinct
        if said not in gone
        and (said.by_user or not any(said.turn < turn and subject <= said.terms for subject, turn in subjects))
    ]


def exceptions(statements: Sequence[Statement], rules: Sequence[Statement]) -> list[Statement]:
    """Permissions that lift only a part of a rule. The rule stays, so they must stand after it."""
    return [
        said
        for said in statements
        if said.by_user and said.has("permit") and not said.is_rule and _takes_a_side(said)
        if any(rule.turn < said.turn and _narrows(said, rule) for rule in rules)
    ]


def _narrows(permit: Statement, rule: Statement) -> bool:
    """ "You can add pandas after all" narrows a ban on new dependencies, though they share no subject."""
    allowed, ban = stance(permit.text), stance(rule.text)
    has_same_verb = bool(ban.refused and allowed.verbs & ban.verbs)
    return overlap(allowed.wanted, ban.refused) > 0.6 or (has_same_verb and permit.has("reversal"))


def _retracts(later: Statement, rule: Statement) -> bool:
    """ "Forget what I said about the schema" names a rule by any word of its subject."""
    clauses = (sentence(clause) for clause in re.split(r"[,;.] |[，；。]", later.text))
    named = next((clause.terms for clause in clauses if "retract" in clause.cues), frozenset())
    subject = stance(rule.text)
    return rule.is_rule and not named.isdisjoint(subject.refused or subject.wanted)


def _takes_a_side(said: Statement) -> bool:
    is_firm = not (said.pasted or said.sentence.asks or said.has("hedge"))
    return said.is_rule or (is_firm and said.has("permit", "choice", "reversal", "contrast", "request", "retract"))


def _taken_back(positions: Sequence[Statement]) -> dict[Statement, Statement]:
    """Each of the user's rules and choices that a later one repeats or reverses, and that later one."""
    gone: dict[int, Statement] = {}
    # A rule is found by its rarer terms, so a common one needs to remember only a few.
    by_term: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_RECENT_PER_TERM))
    for number, later in enumerate(positions):
        for earlier in sorted(set().union(*(by_term[term] for term in later.terms)).difference(gone)):
            if _replaces(later, positions[earlier]):
                gone[earlier] = later
        if later.is_rule or later.has("permit", "choice"):
            for term in later.terms:
                by_term[term].append(number)
    return {positions[earlier]: later for earlier, later in gone.items()}


def _replaces(later: Statement, said: Statement) -> bool:
    if later.turn == said.turn and not later.has("reversal"):
        return False
    if later.has("retract") and _retracts(later, said):
        return True
    related = relation(said.text, later.text)
    if related == "opposed" or (related == "same" and later.is_rule and said.terms <= later.terms):
        return True
    # "Use Redis for sessions", and soon after, "actually, use Postgres".
    if not (said.has("choice") and later.has("choice")) or said.is_rule:
        return False
    is_soon = later.has("reversal", "contrast") and later.turn - said.turn <= _REVERSAL_REACH
    return (is_soon and len(later.terms - said.terms) <= 3) or overlap(said.terms, later.terms) > 0.6
