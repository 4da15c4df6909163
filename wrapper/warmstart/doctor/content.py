"""Is a handoff fit to hand to an agent?"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from warmstart.doctor.finding import Finding
from warmstart.handoff.markdown.page import MAIN_GOALS, Item
from warmstart.handoff.markdown.render import RULES_CUT
from warmstart.handoff.state.stances import relation
from warmstart.messages import count
from warmstart.text.sentences import has

# The budget is kept by an estimate, which may be this far below an exact count.
TOLERANCE = 1.15
BEHAVIOUR = "replaces earlier ones"
_REMARK = re.compile(r" \((?:in conflict|and beside it [^()]*)\)| and (?:over )?[\d,]+ more$")


def check_handoff(
    text: str, items: Sequence[Item], tokens: int, budget: int, root: str, tasks: int
) -> Iterator[Finding]:
    if tokens > budget * TOLERANCE or RULES_CUT in text:
        detail = f"too long: {tokens:,} tokens" if tokens > budget * TOLERANCE else "too long: some rules were cut"
        yield Finding(
            "length", "problem", f"{detail}, for a budget of {budget:,}", "Raise `budget`, or cut lines: agent edit"
        )
    else:
        yield Finding("length", "ok", f"{tokens:,} tokens, for a budget of {budget:,}")
    yield _goals(items, tasks)
    yield from _or_ok("rules", "none contradict", _contradictions(items))
    yield from _or_ok("paths", "all exist", _missing_paths(items, root))
    if BEHAVIOUR in text.partition("\n## ")[0]:
        yield Finding("behaviour line", "ok", "present")
    else:
        fix = "Import the file, which adds one, and export it again: agent import FILE"
        yield Finding("behaviour line", "problem", "nothing at the top tells the agent how to use the handoff", fix)


def _or_ok(check: str, detail: str, problems: list[Finding]) -> list[Finding]:
    return problems or [Finding(check, "ok", detail)]


def _goals(items: Sequence[Item], tasks: int) -> Finding:
    goals = [item["text"] for item in items if item["kind"] in MAIN_GOALS]
    if len(goals) > 1:
        fix = "Keep one with `agent edit`, and give the other its own workstream: agent --new NAME"
        return Finding("goal", "problem", f'more than one goal: "{goals[0]}" and "{goals[1]}"', fix)
    if not goals:
        return Finding("goal", "note", "none", "Set it: agent note goal TEXT")
    if tasks > 1:
        fix = "To give the next task a workstream of its own: agent --new NAME"
        return Finding("goal", "note", f"the latest of {count(tasks, 'task')} in this workstream", fix)
    return Finding("goal", "ok", "one")


def _contradictions(items: Sequence[Item]) -> list[Finding]:
    """A later permission is an exception to a rule, and no contradiction."""
    rules = [item["text"] for item in items if item["section"] == "Rules"]
    conflicts = [item["text"] for item in items if item["kind"] == "conflict"]
    pairs = ((a, b) for a, b in combinations(rules, 2) if not has(b, "permit", "retract"))
    conflicts += [f'"{a}" and "{b}"' for a, b in pairs if relation(a, b) == "opposed"]
    return [
        Finding("rules", "problem", f"these contradict: {pair}", "Drop one: agent note drop TEXT") for pair in conflicts
    ]


def _missing_paths(items: Sequence[Item], root: str) -> list[Finding]:
    named = (path for item in items for path in item.get("paths") or _listed(item))
    missing = [path for path in named if not os.path.lexists(os.path.join(root, path))]
    fix = "Restore it, or drop its line: agent note drop PATH"
    return [Finding("paths", "problem", f"{os.path.join(root, path)} no longer exists", fix) for path in missing]


def _listed(item: Item) -> list[str]:
    """The paths in a line that lists files."""
    entries = _REMARK.sub("", item["text"]).split(", ") if item["kind"] in ("file", "uncommitted", "logged") else []
    paths = (entry.rpartition(": ")[2] for entry in entries if not entry.endswith(" (deleted)"))
    return [path for path in paths if path.startswith("/") or item["kind"] == "file"]
