"""What differs from the last version. It counts and never quotes, so that nothing old can read as current."""

from collections.abc import Sequence

from warmstart.handoff.compare import relation
from warmstart.handoff.items import MAIN_GOALS, Item
from warmstart.handoff.state.fold import State


def summary(previous: Sequence[Item], state: State) -> str:
    if not previous:
        return ""
    parts = []
    old_goal = " ".join(shown.text for shown in previous if shown.kind in MAIN_GOALS)
    if old_goal and state.goal and old_goal[:40] not in state.goal and state.goal[:40] not in old_goal:
        parts.append("the goal is new")
    old_rules = [shown.text for shown in previous if shown.kind == "rule"]
    gone = [rule for rule in old_rules if rule not in state.rules]
    # A rule that the last version had no room for is older than one that it showed.
    known = max((number for number, rule in enumerate(state.rules) if rule in old_rules), default=-1)
    new = list(state.rules[known + 1 :])
    repeated = [(old, rule) for old in gone for rule in new[-20:] if relation(old, rule) == "same"]
    if count := len(set(new) - {rule for _, rule in repeated}):
        parts.append("the last rule is new" if count == 1 else f"the last {count} rules are new")
    if count := len(set(gone) - {old for old, _ in repeated}):
        parts.append("an earlier rule no longer applies" if count == 1 else f"{count} earlier rules no longer apply")
    return f"Since the last version: {'; '.join(parts)}." if parts else ""
