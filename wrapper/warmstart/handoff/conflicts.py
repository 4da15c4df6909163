"""Where a standing rule disagrees with something later that did not lift it."""

import re
from collections.abc import Iterator, Sequence

from warmstart.handoff.compare import relation, stance
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import item
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange

_RULES_CHECKED = 40
_RECENT_TURNS = 10


def conflicts(rules: Sequence[Entry], timeline: Sequence[Exchange], statements: Sequence[Statement]) -> Iterator[Entry]:
    first = max(0, len(timeline) - _RECENT_TURNS)
    requests = [
        said
        for said in statements
        if said.by_user and not said.pasted and not said.has("hedge", "question") and timeline[said.turn].turn.text
    ]
    changed = [(turn, step.text) for turn in range(first, len(timeline)) for step in timeline[turn].steps("changed")]
    for rule in rules[:_RULES_CHECKED]:
        against = [f"the user later said “{said.text}”" for said in requests if _goes_against(said, rule, first)]
        against += [f"{path} was changed" for turn, path in changed if turn >= rule.turn and _protects(rule, path)]
        if against:
            yield Entry(item("conflict", f"“{rule.item.text}” stands, but {against[0]}"), Tier.NEXT, rule.turn)


def _goes_against(said: Statement, rule: Entry, first: int) -> bool:
    if said.turn <= rule.turn:
        return False
    if rule.by == "person":
        return relation(said.text, rule.item.text) == "opposed"
    ban = stance(rule.item.text)
    if said.turn < first or not (ban.verbs and ban.refused and said.has("request", "choice")):
        return False
    # A word such as "tests" turns up in requests that leave the tests alone, and a path does not.
    return ban.refused <= stance(said.text).wanted and any(path in said.text for path in _paths(rule))


def _protects(rule: Entry, path: str) -> bool:
    """Whether a rule such as "do not touch billing/" covers a path."""
    ban = stance(rule.item.text)
    if "edit" not in ban.verbs or not ban.refused or ban.wanted:
        return False
    return any(path == named or (named.endswith("/") and path.startswith(named)) for named in _paths(rule))


def _paths(rule: Entry) -> list[str]:
    names = (word.strip("`.,'\"") for word in re.findall(r"[!-~]+", rule.item.text))
    return [name for name in names if "/" in name or "." in name]
