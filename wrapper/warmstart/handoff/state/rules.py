"""The user's rules: only what is plainly one, exactly as typed. A doubtful one stays in its quoted message."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import Message
from warmstart.handoff.state.stances import stance
from warmstart.handoff.state.state import Fact, Rule, State
from warmstart.text.sentences import asks, clauses, has, pattern
from warmstart.text.terms import plain, terms

MOST_RULES = 200
_LONGEST_RULE = 400
_ACKNOWLEDGEMENT = 40


def take(state: State, exchange: Exchange, pointed_out: Sequence[str] = ()) -> None:
    """`pointed_out` are the sentences in which a model saw a rule."""
    if exchange.via not in ("steer", "feedback"):
        lapse(state, "turn", exchange.author)
    if not exchange.is_typed:
        return
    for sentence in exchange.message.binding:
        permits = has(sentence, "permit", "retract") and _is_firm(sentence)
        if permits and _relaxes(state, exchange, sentence):
            continue
        if sentence in pointed_out or is_rule(sentence, exchange.message):
            _add(state, Rule(exchange.at, sentence, scope(sentence), exchange.author))
    if _was_only_acknowledged(exchange) and not any(rule.at == exchange.at for rule in state.rules[-1:]):
        state.facts.append(Fact(exchange.at, "said", exchange.words))


def lapse(state: State, ended: str, author: str) -> None:
    """A turn or a task has ended. That is our guess, so the words stay, as something said earlier."""
    over = [rule for rule in state.rules if rule.scope == ended and (ended == "turn" or rule.author == author)]
    state.facts += [Fact(rule.at, "said", rule.text) for rule in over]
    state.rules = [rule for rule in state.rules if rule not in over]


def is_rule(sentence: str, message: Message) -> bool:
    orders = (clause for clause in clauses(sentence) if _is_order(clause) and not pattern("report").search(clause))
    if len(sentence) > _LONGEST_RULE or not (any(orders) or _is_listed(sentence)) or not _is_firm(sentence):
        return False
    if message.is_document:
        return False
    if message.is_paste and not opens_with_rule(sentence):  # Prepared text is full of "must" and "should not".
        return False
    return bool(terms(sentence)) and not sentence.endswith((":", "："))


def opens_with_rule(sentence: str) -> bool:
    start = next(filter(terms, clauses(sentence)), "")
    return bool(pattern("ban").match(start) or pattern("duty").match(start)) or _is_listed(sentence)


def _is_listed(sentence: str) -> bool:
    return ": " in sentence and has(sentence.partition(":")[0], "list_of_rules")


def scope(sentence: str) -> Literal["turn", "task", "standing"]:
    if has(sentence, "lasting"):
        return "standing"
    orders = list(filter(_is_order, clauses(sentence)))
    return "turn" if orders and all(map(pattern("passing").search, orders)) else "task"


def _is_order(clause: str) -> bool:
    return bool(pattern("ban").search(clause) or pattern("duty").search(clause))


def _is_firm(sentence: str) -> bool:
    return not has(sentence, "hedge") and (not asks(sentence) or has(sentence, "request"))


def _add(state: State, new: Rule) -> None:
    """A rule that says the very opposite of an earlier one replaces it. Any looser overlap leaves both, in order."""
    mine = stance(new.text)
    for rule in [rule for rule in state.rules if rule.author == new.author and terms(rule.text) <= terms(new.text)]:
        theirs = stance(rule.text)
        if plain(rule.text) == plain(new.text):
            state.rules.remove(rule)
        elif (theirs.wanted, theirs.refused, theirs.senses) == (mine.refused, mine.wanted, mine.senses):
            _lift(state, rule, new.at, new.text)
    state.rules.append(new)
    for rule in [rule for rule in state.rules if rule.author == new.author][:-MOST_RULES]:
        state.rules.remove(rule)


def _relaxes(state: State, exchange: Exchange, sentence: str) -> bool:
    """Lifts the rule that the sentence frees whole. If it frees only a part, it stands after that rule."""
    clause = next(one for one in clauses(sentence, True) + clauses(sentence) if has(one, "permit", "retract"))
    retracts, freed = has(clause, "retract"), stance(pattern("retract").sub("", clause))
    at = exchange.at
    earlier = [rule for rule in state.rules if rule.at < at and rule.author == exchange.author]
    named = [rule for rule in earlier if freed.wanted & (stance(rule.text).refused or terms(rule.text))]
    if not retracts:
        named = [rule for rule in named if stance(rule.text).refused]
    if has(clause, "is_fine"):  # "The tests are fine" allows no change to them.
        named = [rule for rule in named if stance(rule.text).senses == {"use"}]
    has_condition = any(map(terms, takewhile(clause.__ne__, clauses(sentence, True))))
    for rule in named:
        ban = stance(rule.text)
        is_one_order = sum(has(part, "ban", "duty", "choice") for part in clauses(rule.text)) == 1
        is_whole = len(named) == 1 if retracts else freed.wanted == ban.refused and freed.senses <= ban.senses
        if is_whole and is_one_order and not has_condition and not has(sentence, "limit"):
            _lift(state, rule, at, sentence)
            return not has(sentence, "ban", "duty")
    if not named and not (state.rules and has(sentence, "reversal", "second_thought")):
        return False
    state.rules.append(Rule(at, sentence, named[-1].scope if named else "task", exchange.author))
    return True


def _lift(state: State, rule: Rule, at: float, reason: str) -> None:
    state.rules.remove(rule)
    state.facts.append(Fact(at, "lifted", reason, about=rule.text))


def _was_only_acknowledged(exchange: Exchange) -> bool:
    """The agent said a few words and did nothing, as it does in any language when told how to behave."""
    is_nod = 0 < len(exchange.reply.encode()) <= _ACKNOWLEDGEMENT and not asks(exchange.reply) and not exchange.trail
    return (
        is_nod and len(exchange.words) <= _LONGEST_RULE and len(terms(exchange.words)) > 1 and not asks(exchange.words)
    )
