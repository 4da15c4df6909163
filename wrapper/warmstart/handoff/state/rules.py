"""The user's rules: only what is plainly one, exactly as typed. A doubtful one stays in its quoted message.

No message alone removes a rule. A later permission is quoted after it, and the reader lets the later words win.
"""

from collections.abc import Sequence

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import Message
from warmstart.handoff.state.backing import taking_back
from warmstart.handoff.state.stances import stance
from warmstart.handoff.state.state import Fact, Rule, Scope, State
from warmstart.text.clipping import clipped
from warmstart.text.sentences import asks, clauses, has, is_firm, pattern
from warmstart.text.terms import plain, terms

MOST_RULES = 200
_LONGEST_RULE = 400
_ACKNOWLEDGEMENT_BYTES = 40
_SHORTEST_FIRST: tuple[Scope, ...] = ("turn", "task", "standing")


def take(state: State, exchange: Exchange, pointed_out: Sequence[str] = ()) -> None:
    """Add the rules of a message to the state. `pointed_out` are the sentences in which a model saw a rule."""
    if exchange.via not in ("steer", "feedback"):
        lapse(state, "turn", exchange.author)
    if not exchange.is_typed:
        return
    for sentence in exchange.message.binding:
        earlier = [rule for rule in state.rules if rule.at < exchange.at and rule.author == exchange.author]
        scopes = []
        if sentence in pointed_out or is_rule(sentence, exchange.message):
            scopes.append(scope(sentence))
        if as_permission := _scope_as_permission(sentence, earlier):
            scopes.append(as_permission)
        if scopes:
            _add(state, Rule(exchange.at, sentence, max(scopes, key=_SHORTEST_FIRST.index), exchange.author))
        else:
            _keep_mention(state, exchange.at, sentence, earlier)
    has_set_a_rule = bool(state.rules) and state.rules[-1].at == exchange.at
    if not has_set_a_rule and was_only_acknowledged(exchange):
        state.facts.append(Fact(exchange.at, "said", exchange.words))


def drop(state: State, exchange: Exchange, note: str) -> None:
    """Ends each earlier rule that the agent's `drop` note is about, if the user's message names it too."""
    for rule in [rule for rule in state.rules if rule.at < exchange.at and rule.author == exchange.author]:
        if sentence := taking_back(rule.text, note, exchange):
            state.rules = [kept for kept in state.rules if kept != rule and kept.text != sentence]
            quoted = f"A rule has ended. User: “{clipped(sentence, _LONGEST_RULE)}”"
            if not any(fact.text == quoted for fact in state.facts):
                state.facts.append(Fact(exchange.at, "change", quoted))


def lapse(state: State, ended: Scope, author: str) -> None:
    """Move the rules of a turn or a task that has ended to "Said earlier". One person's new task ends only theirs."""
    over = [rule for rule in state.rules if rule.scope == ended and (ended == "turn" or rule.author == author)]
    state.facts += [Fact(rule.at, "said", rule.text) for rule in over]
    state.rules = [rule for rule in state.rules if rule not in over]


def end_with_answer(state: State, question: Exchange) -> None:
    """What a question came with, such as "don't change any code", was for its answer, unless it says that it lasts."""
    state.rules = [rule for rule in state.rules if rule.at != question.at or rule.scope == "standing"]


def is_rule(sentence: str, message: Message) -> bool:
    orders = (clause for clause in clauses(sentence) if _is_order(clause) and not pattern("report").search(clause))
    if len(sentence) > _LONGEST_RULE or not (any(orders) or _is_listed(sentence)) or not is_firm(sentence):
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
    """Whether it is a list's entry with a lead-in that makes it a rule, as in "Do not: add packages"."""
    return ": " in sentence and has(sentence.partition(":")[0], "list_of_rules")


def scope(sentence: str) -> Scope:
    if has(sentence, "lasting"):
        return "standing"
    orders = list(filter(_is_order, clauses(sentence)))
    return "turn" if orders and all(map(pattern("passing").search, orders)) else "task"


def _is_order(clause: str) -> bool:
    return bool(pattern("ban").search(clause) or pattern("duty").search(clause))


def _add(state: State, new: Rule) -> None:
    """A rule that is said again moves to the end, since order tells which words are the latest."""
    state.rules = [rule for rule in state.rules if rule.author != new.author or plain(rule.text) != plain(new.text)]
    state.rules.append(new)
    same_author = [rule for rule in state.rules if rule.author == new.author]
    for rule in same_author[:-MOST_RULES]:
        state.rules.remove(rule)


def _scope_as_permission(sentence: str, earlier: list[Rule]) -> Scope | None:
    """How long to quote a sentence such as "you can use Redis now": as long as the rules that it may be about.

    None if it is no permission, or is about none of them.
    """
    if not has(sentence, "permit", "retract") or not is_firm(sentence):
        return None
    named = terms(sentence) | stance(sentence).wanted
    if has(sentence, "retract"):
        concerned = [rule for rule in earlier if named & terms(rule.text)]
    else:
        concerned = [rule for rule in earlier if named & stance(rule.text).refused]
    if has(sentence, "is_fine"):  # "Redis is fine" is about using it, but "the tests are fine" is not about editing.
        concerned = [rule for rule in concerned if "edit" not in stance(rule.text).senses]
    if concerned:
        return max((rule.scope for rule in concerned), key=_SHORTEST_FIRST.index)
    if earlier and has(sentence, "reversal", "second_thought"):
        return "task"  # "You can add pandas after all" shares no word with "no new dependencies".
    return None


def _keep_mention(state: State, at: float, sentence: str, earlier: list[Rule]) -> None:
    """Keep the latest statement that names all that a rule forbids: it may be a permission that no cue matches."""
    for rule in earlier:
        forbidden = stance(rule.text).refused
        if forbidden and forbidden <= terms(sentence) and is_firm(sentence):
            state.facts = [fact for fact in state.facts if fact.rule != rule.text]
            state.facts.append(Fact(at, "mention", clipped(sentence, _LONGEST_RULE), rule=rule.text))
            return


def was_only_acknowledged(exchange: Exchange) -> bool:
    """The agent said a few words and did nothing, as it does in any language when told how to behave."""
    if exchange.trail or asks(exchange.reply) or asks(exchange.words):
        return False
    is_short_reply = 0 < len(exchange.reply.encode()) <= _ACKNOWLEDGEMENT_BYTES
    return is_short_reply and len(exchange.words) <= _LONGEST_RULE and len(terms(exchange.words)) > 1
