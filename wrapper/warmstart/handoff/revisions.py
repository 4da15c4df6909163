"""Applies edits. A person's outrank the user's messages, which outrank the agent and a model's edits."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from posixpath import split as split_path

from msgspec.structs import replace

from warmstart.handoff.compare import relation
from warmstart.handoff.entries import AFTER_REPLY, Entry, Tier
from warmstart.handoff.goal import sets_new_goal
from warmstart.handoff.items import AGENTS_KINDS, KINDS, MAIN_GOALS, item
from warmstart.handoff.requests import Request
from warmstart.handoff.state.edits import Edit, names
from warmstart.handoff.timeline import Exchange, is_stale
from warmstart.text.redact import clean
from warmstart.text.sentences import sentence
from warmstart.text.terms import overlap, plain

_TIERS = {"Goal": Tier.GOAL, "Rules": Tier.RULE}
_REPEAT = 0.8
_WHOLE_HANDOFF = 10
"""More lines than this, added at one moment, are an import. Its progress ages as any other does."""


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Drops come before the adds of the same moment, which reword them. Those keep the order of their lines."""
    cleaned = dict.fromkeys(replace(edit, text=clean(edit.text)) for edit in edits if edit.text.strip())
    return sorted(cleaned, key=lambda edit: (edit.at, edit.action == "add"))


def revised(
    entries: list[Entry], edits: Sequence[Edit], timeline: Sequence[Exchange], asked: Sequence[Request]
) -> list[Entry]:
    times = [exchange.turn.at for exchange in timeline]
    added: list[tuple[Edit, Entry]] = []
    for position, edit in enumerate(edits):
        turn = bisect_right(times, edit.at) - 1
        if edit.action == "drop":
            entries = [entry for entry in entries if not _drops(edit, turn, entry)]
            added = [(add, entry) for add, entry in added if not _drops(edit, turn, entry)]
        else:
            new = _added(edit, turn, position)
            added = [(add, entry) for add, entry in added if add.at == edit.at or not _replaces(new, entry)]
            added.append((edit, new))
    batches = Counter(add.at for add, _ in added)
    current, aged = [], []
    for add, new in added:
        is_import = batches[add.at] > _WHOLE_HANDOFF
        if _is_outdated(new, timeline, asked, ages=is_import or add.by == "model"):
            continue
        entries = [entry for entry in entries if not _replaces(new, entry)]
        if is_import and new.item.section not in _TIERS and any(one.worked for one in timeline[new.turn + 1 :]):
            aged.append(replace(new, tier=Tier.NEXT if new.item.section == "Next" else Tier.DETAIL))
        else:
            current.append(new)
    return [*current, *entries, *aged]


def drops_file(edits: Sequence[Edit], path: str) -> bool:
    """A line names several files, and stays dropped when their order changes."""
    directory, name = map(plain, split_path(path))
    return any(
        (name in plain(edit.text) and directory.strip() in plain(edit.text))
        if edit.kind == "file"
        else f"/{path}".endswith(f"/{edit.text}") or edit.text.endswith(f"/{path}")
        for edit in edits
        if edit.action == "drop"
    )


def _added(edit: Edit, turn: int, position: int) -> Entry:
    kind = edit.kind if edit.kind in KINDS else "progress"
    if edit.by == "model":
        return Entry(
            item(AGENTS_KINDS.get(kind, kind), edit.text), Tier.CORE, turn, "agent", 2 * AFTER_REPLY + position
        )
    new = item(kind, edit.text)
    return Entry(new, _TIERS.get(new.section, Tier.NEXT), turn, "person", 2 * AFTER_REPLY + position)


def _is_outdated(added: Entry, timeline: Sequence[Exchange], asked: Sequence[Request], ages: bool) -> bool:
    """A goal or a next step yields when the user clearly sets a new one."""
    later = [request for request in asked if request.turn > added.turn]
    if added.item.section == "Goal":
        return any(sets_new_goal(timeline, request, added.item.text) for request in later)
    if added.item.section == "Next":
        return any(request.has("new_goal", "open") for request in later) or (ages and is_stale(timeline, added.turn))
    return False


def _drops(edit: Edit, turn: int, entry: Entry) -> bool:
    text, is_rule = entry.item.text, entry.item.kind == "rule"
    if edit.by == "model" and (entry.by == "person" or is_rule):
        return False
    if is_rule and edit.kind in KINDS:
        return plain(text) == plain(edit.text) or (
            edit.kind == "rule" and entry.turn <= turn and plain(edit.text) in plain(text)
        )
    if entry.by == "user" and entry.turn > turn:
        # A few words named one item, and must not swallow all that the user says about them later.
        return edit.by == "person" and plain(text) in plain(edit.text)
    if names(edit.text, text):
        return True
    if entry.by != "agent" or entry.item.kind in ("check", "file"):
        return False
    dropped, own = sentence(edit.text).terms, sentence(text).terms
    return len(dropped & own) > 1 and overlap(own, dropped) >= _REPEAT


def _replaces(new: Entry, old: Entry) -> bool:
    if new.by != "person" and old.by != "agent":
        return False
    if plain(new.item.text) == plain(old.item.text):
        return new.item.section == old.item.section or old.item.kind not in ("rule", *MAIN_GOALS)
    if new.item.kind in MAIN_GOALS and old.item.section == "Goal":
        return old.item.kind in MAIN_GOALS or old.turn <= new.turn
    if new.item.kind == old.item.kind and new.item.kind in ("next", "context"):
        return True
    is_rule = new.item.kind == "rule" and old.item.section in ("Rules", "Decisions")
    return is_rule and old.turn <= new.turn and relation(new.item.text, old.item.text) == "opposed"
