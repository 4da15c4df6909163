"""Is a handoff fit to hand to an agent?"""

import os
from collections.abc import Iterator, Sequence
from itertools import combinations

from warmstart.doctor.finding import Finding
from warmstart.handoff.compare import relation
from warmstart.handoff.items import MAIN_GOALS, Item

# The budget is kept by an estimate, which may be this far below an exact count.
TOLERANCE = 1.15
BEHAVIOUR = "replaces earlier ones"


def check_handoff(
    text: str, items: Sequence[Item], tokens: int, budget: int, root: str, rules_cut: bool
) -> Iterator[Finding]:
    if tokens > budget * TOLERANCE or rules_cut:
        detail = f"too long: {tokens:,} tokens" if tokens > budget * TOLERANCE else "too long: some rules were cut"
        yield Finding(
            "length", "problem", f"{detail}, for a budget of {budget:,}", "Raise `budget`, or cut lines: agent edit"
        )
    else:
        yield Finding("length", "ok", f"{tokens:,} tokens, for a budget of {budget:,}")
    yield _goals(items)
    yield from _or_ok("rules", "none contradict", _contradictions(items))
    yield from _or_ok("paths", "all exist", _missing_paths(items, root))
    if BEHAVIOUR in text.partition("\n## ")[0]:
        yield Finding("behaviour line", "ok", "present")
    else:
        fix = "Import the file, which adds one, and export it again: agent import FILE"
        yield Finding("behaviour line", "problem", "nothing at the top tells the agent how to use the handoff", fix)


def _or_ok(check: str, detail: str, problems: list[Finding]) -> list[Finding]:
    return problems or [Finding(check, "ok", detail)]


def _goals(items: Sequence[Item]) -> Finding:
    goals = [item.text for item in items if item.kind in MAIN_GOALS]
    if len(goals) > 1:
        fix = "Keep one with `agent edit`, and give the other its own workstream: agent --new NAME"
        return Finding("goal", "problem", f'more than one goal: "{goals[0]}" and "{goals[1]}"', fix)
    return Finding("goal", "ok", "one") if goals else Finding("goal", "note", "none", "Set it: agent note goal TEXT")


def _contradictions(items: Sequence[Item]) -> list[Finding]:
    rules = [item.text for item in items if item.section == "Rules"]
    conflicts = [item.text for item in items if item.kind == "conflict"]
    conflicts += [f'"{a}" and "{b}"' for a, b in combinations(rules, 2) if relation(a, b) == "opposed"]
    return [
        Finding("rules", "problem", f"these contradict: {pair}", "Drop one: agent note drop TEXT") for pair in conflicts
    ]


def _missing_paths(items: Sequence[Item], root: str) -> list[Finding]:
    named = (path for item in items if item.kind == "file" for path in item.paths or item.text.split(", "))
    missing = [path for path in named if not os.path.lexists(os.path.join(root, path))]
    fix = "Restore it, or drop its line: agent note drop PATH"
    return [Finding("paths", "problem", f"{os.path.join(root, path)} no longer exists", fix) for path in missing]
