"""A model's summary takes the place of the sentences that we picked from the replies that it covers."""

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.state import Fact, State

LINE_KINDS = {
    "goal": "summary_goal", "decisions": "summary_decision", "progress": "summary_progress",
    "dead_ends": "summary_dead_end", "stopped": "summary_stop", "next": "summary_next",
}  # fmt: skip
_MOST_SESSIONS = 3
_PICKED = ("from_narration", "from_reply", "left")


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    if not (lines := [step for step in turn.of_kind("summary") if step.topic in LINE_KINDS]):
        return
    same_session = (earlier.at for earlier in state.recent if earlier.session == exchange.session)
    began = min(same_session, default=exchange.at)
    state.summarised = dict([*state.summarised.items(), (exchange.session, lines[0].at)][-_MOST_SESSIONS:])
    oldest = min(state.summarised.values())
    state.facts = [
        fact
        for fact in state.facts
        if not (fact.kind in _PICKED and began <= fact.at <= lines[0].at)
        and not (fact.kind in LINE_KINDS.values() and fact.at < oldest)
    ]
    has_gone_on = any(step.at > lines[0].at for step in turn.of_kind("narration", "conclusion", "command", "changed"))
    told = [step for step in lines if not (has_gone_on and step.topic in ("stopped", "next"))]
    state.facts += [Fact(step.at, LINE_KINDS[step.topic], step.text) for step in told]
