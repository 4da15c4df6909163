"""A workstream's settled state, from all of its sessions and edits. Rendered text is never an input."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from warmstart.handoff import goal, revisions
from warmstart.handoff.agreements import agreements
from warmstart.handoff.compare import relation
from warmstart.handoff.conflicts import conflicts
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.evidence import evidence
from warmstart.handoff.items import KINDS, MAIN_GOALS, item
from warmstart.handoff.pending import pending
from warmstart.handoff.ranking import ranked
from warmstart.handoff.requests import Request, requests
from warmstart.handoff.reversals import exceptions, settled
from warmstart.handoff.state import notes
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.statements import Statement, gather
from warmstart.handoff.timeline import Exchange, Session, exchanges, in_order

__all__ = ["Session", "State", "fold"]

_RULES_COMPARED = 40
_PASTED_RULES = 12
_INSTRUCTIONS = 6
_NO_INSTRUCTION = ("request", "hedge", "courtesy", "resume", "assent", "chore", "complaint", "passing", "verified")


class State(Struct, frozen=True):
    goal: str = ""
    rules: tuple[str, ...] = ()
    """All of the user's standing rules in the order said, whatever the budget."""
    entries: tuple[Entry, ...] = ()
    """Within a tier, the most needed comes first."""
    dropped: tuple[str, ...] = ()
    source: str = ""
    at: float = 0.0
    branch: str = ""


def fold(sessions: Iterable[Session], edits: Iterable[Edit] = ()) -> State:
    spoken, changes = in_order(sessions), revisions.in_order(edits)
    timeline = exchanges(spoken)
    statements = settled(gather(timeline))
    asked = requests(timeline, statements)
    entries = _entries(timeline, statements, asked, changes) if timeline else []
    entries = _without_overruled(revisions.revised(entries, changes, timeline, asked))
    rules = [entry for entry in entries if entry.item.kind == "rule"]
    drops = [edit for edit in changes if edit.action == "drop" and edit.kind not in KINDS.keys() - {"conflict"}]
    entries += revisions.revised(list(conflicts(rules, timeline, statements)), drops, timeline, asked)
    last = max(spoken, key=lambda session: session.record.ended, default=None)
    return State(
        goal=_main_goal(entries),
        rules=tuple(rule.item.text for rule in sorted(rules, key=lambda rule: (rule.turn, rule.position))),
        entries=tuple(sorted(entries, key=lambda entry: entry.tier)),
        dropped=tuple(edit.text for edit in changes if edit.action == "drop"),
        source=last.source if last else "",
        at=last.record.ended if last else max((edit.at for edit in changes), default=0.0),
        branch=last.record.branch if last else "",
    )


def _entries(
    timeline: Sequence[Exchange], statements: Sequence[Statement], asked: Sequence[Request], edits: Sequence[Edit]
) -> list[Entry]:
    goals = goal.goal_entries(timeline, statements, asked)
    quoted = [
        *goals,
        *_rules(statements),
        *_instructions(timeline, statements, {entry.item.text for entry in goals}),
        *notes.noted(timeline, goals[0].turn if goals else 0),
        *notes.findings(timeline),
        *pending(timeline, statements, {entry.item.text for entry in goals[1:]}),
    ]
    taken = [entry.item.text for entry in quoted[-200:]]
    facts = evidence(timeline, lambda path: revisions.drops_file(edits, path))
    rest = list(ranked(timeline, [*statements, *agreements(timeline)], taken))
    return [*notes.without_dropped(timeline, quoted), *facts, *notes.without_dropped(timeline, rest)]


def _rules(statements: Sequence[Statement]) -> list[Entry]:
    """If not all fit, outright bans stay before other rules, and newer ones before older."""
    rules = sorted(
        (said for said in statements[::-1] if said.is_rule), key=lambda said: (said.pasted, not said.has("ban"))
    )
    rules = [*exceptions(statements, rules[:_RULES_COMPARED]), *rules]
    # A pasted document can hold dozens, which must not push out everything else.
    protected = sum(not said.pasted for said in rules) + _PASTED_RULES
    return [
        Entry(
            item("rule", said.text), Tier.RULE if number < protected else Tier.SPARE, said.turn, "user", said.position
        )
        for number, said in enumerate(rules)
    ]


def _instructions(timeline: Sequence[Exchange], statements: Sequence[Statement], in_goal: set[str]) -> list[Entry]:
    """Rules in words or languages that the lists lack, known by the reply. Too unsure for "Rules", but kept."""
    remarks = [said for said in statements if said.source == "user" and timeline[said.turn].turn.only_acknowledged]
    firm = [said for said in remarks if said.among <= 2 and len(said.terms) > 1 and not said.sentence.asks]
    found = [said for said in firm if not (said.is_rule or said.has(*_NO_INSTRUCTION) or said.text in in_goal)]
    return [
        Entry(item("stated", said.text), Tier.NEXT, said.turn, "user", said.position) for said in found[-_INSTRUCTIONS:]
    ]


def _without_overruled(entries: list[Entry]) -> list[Entry]:
    """No rule or decision of the agent's stands against the user's rules, or doubles one."""
    rules = [entry.item.text for entry in entries if entry.item.kind == "rule"][:_RULES_COMPARED]
    return [
        entry
        for entry in entries
        if entry.item.kind not in ("noted_rule", "reason")
        or all(relation(rule, entry.item.text) == "unrelated" for rule in rules)
    ]


def _main_goal(entries: Sequence[Entry]) -> str:
    goals = [entry for entry in entries if entry.item.kind in MAIN_GOALS]
    goals = goals or [entry for entry in entries if entry.item.kind == "context"]
    own = [entry for entry in goals if (entry.by, entry.turn) == (goals[0].by, goals[0].turn)]
    return " ".join(entry.item.text for entry in sorted(own, key=lambda entry: entry.position))
