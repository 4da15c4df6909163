"""The lines that a model wrote. The later the work that followed, the less of a summary still stands."""

from collections.abc import Iterator

from warmstart.handoff.markdown.budget import Line, Rank, fixed
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import Fact, State
from warmstart.handoff.state.summaries import LINE_KINDS

_RANKS = {"summary_next": Rank.NEXT, "summary_stop": Rank.STOPPED}


def goal(state: State) -> Line | None:
    """The latest summary's goal, unless the user has asked for something since, or in another session."""
    goals = [fact for fact in state.facts if fact.kind == "summary_goal"]
    if not goals:
        return None
    fact = goals[-1]
    if state.tasks:
        task = state.tasks[-1]
        session = next((key for key, until in state.summarised.items() if until == fact.at), "")
        if task.latest.at > fact.at or session not in task.sessions:
            return None
    return fixed(fact.kind, fact.at, fact.text, Rank.GOAL)


def lines(state: State) -> Iterator[Line]:
    current, newest = goal(state), max(state.summarised.values(), default=0)
    last = state.last_work.at if state.last_work else 0
    for fact in (fact for fact in state.facts if fact.kind in LINE_KINDS.values()):
        if fact.kind == "summary_goal":
            if not (current and current.at == fact.at):
                yield fixed("summary_task", fact.at, fact.text, Rank.FULLER)
        elif fact.kind in _RANKS:
            if fact.at >= last:
                yield fixed(fact.kind, fact.at, fact.text, _RANKS[fact.kind])
        elif fact.at >= state.fresh_start and not _is_overruled(state, fact):
            yield fixed(fact.kind, fact.at, fact.text, Rank.OBSERVED if fact.at == newest else Rank.SAID)


def _is_overruled(state: State, fact: Fact) -> bool:
    later = (rule.text for rule in state.rules if rule.at > fact.at)
    return fact.kind == "summary_decision" and any(relation(text, fact.text) == "opposed" for text in later)
