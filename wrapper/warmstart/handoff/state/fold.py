"""Folds sessions into a state, an exchange at a time and in event time. Rendered text is never an input."""

from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import merge
from math import inf

from msgspec.structs import replace

from warmstart.handoff.session.exchanges import Exchange, exchanges
from warmstart.handoff.session.record import Session, Turn
from warmstart.handoff.state import checks, decisions, documents, findings, notes, rules, summaries, tasks
from warmstart.handoff.state.routine import Routine
from warmstart.handoff.state.state import Fact, State
from warmstart.text.sentences import is_inquiry

RECENT_EXCHANGES = 60
_FACTS_OF_A_KIND = 25
_WITH_TRAIL = 4
_SENTENCES = 20


def fold(sessions: Iterable[Session]) -> State:
    state = State()
    for exchange, turn in timeline(sessions):
        advance(state, exchange, turn)
    return state


def timeline(sessions: Iterable[Session], since: float = 0, until: float = inf) -> Iterator[tuple[Exchange, Turn]]:
    """A fork repeats its parent's turns. Each counts once, in the session where it got furthest."""
    spoken = [session for session in sessions if not (session.record.is_empty or session.is_withdrawn)]
    spoken.sort(key=lambda session: session.key)
    turns = [(turn, session.key) for session in spoken for turn in session.record.turns if since <= turn.at < until]
    owners = {(turn.at, turn.text): key for turn, key in sorted(turns, key=lambda pair: len(pair[0].steps))}
    for exchange, turn in merge(*(exchanges(session, since, until) for session in spoken), key=lambda pair: pair[0].at):
        if owners[turn.at, turn.text] == exchange.session:
            yield exchange, turn


def advance(state: State, exchange: Exchange, turn: Turn) -> None:
    is_mere_question = exchange.role == "aside" and any(map(is_inquiry, exchange.message.own))
    if exchange.role == "aside" and not state.tasks:
        exchange.role = "work"
    notes.take_setback(state, exchange)
    findings.take(state, exchange, turn)
    tasks.take(state, exchange, turn)
    rules.take(state, exchange, [step.text for step in turn.of_kind("summary") if step.topic == "rules"])
    for step in turn.of_kind("note"):
        if step.topic == "drop":
            rules.drop(state, exchange, step.text)
    if is_mere_question and exchange.ending == "finished":
        rules.end_with_answer(state, exchange)
    decisions.take(state, exchange, turn)
    notes.take(state, exchange, turn)
    checks.take(state, exchange, turn)
    documents.take(state, exchange)
    summaries.take(state, exchange, turn)
    if exchange.role == "work":
        if task_lists := turn.of_kind("todos"):
            state.todos = task_lists[-1].todos
        if titles := turn.of_kind("title"):
            state.title = state.title or titles[-1].text
        recaps = turn.of_kind("recap")
        state.recap = recaps[-1].text if recaps else ""
        is_same_session = bool(state.recent) and state.recent[-1].session == exchange.session
        state.was_compacted = bool(turn.of_kind("compaction")) or (state.was_compacted and is_same_session)
    state.recent.append(replace(exchange, message=replace(exchange.message, own=exchange.message.own[:_SENTENCES])))
    _bound(state)


def _bound(state: State) -> None:
    """Forget the oldest exchanges and facts, and the details of all but the latest exchanges."""
    for forgotten in state.recent[:-RECENT_EXCHANGES]:
        rules_said = {rule.text for rule in state.rules}
        exceptions = Routine(state.recent).exceptions_in(forgotten) if len(forgotten.message.own) > 1 else []
        state.facts += [Fact(forgotten.at, "said", text) for text in exceptions if text not in rules_said]
    del state.recent[:-RECENT_EXCHANGES]
    if len(state.recent) > _WITH_TRAIL:
        old = state.recent[-_WITH_TRAIL - 1]
        narration = [step for step in old.trail if step.kind == "narration"]
        state.recent[-_WITH_TRAIL - 1] = replace(old, trail=tuple(narration[-1:]), files=old.files[-20:])
    excess = Counter(fact.kind for fact in state.facts)
    for kind, count in excess.items():
        for fact in [fact for fact in state.facts if fact.kind == kind][: max(0, count - _FACTS_OF_A_KIND)]:
            state.facts.remove(fact)
