"""Applies edits. A person's outrank the user's messages, which outrank the agent and a model's edits."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from posixpath import split as split_path

from msgspec.structs import replace

from warmstart.handoff.compare import relation
from warmstart.handoff.edits import Edit, names
from warmstart.handoff.entries import AFTER_REPLY, Entry, Tier
from warmstart.handoff.items import KINDS, MAIN_GOALS, item
from warmstart.handoff.redact import clean
from warmstart.handoff.sentences import sentence
from warmstart.handoff.timeline import Exchange
from warmstart.handoff.words import overlap, plain

_TIERS = {"Goal": Tier.GOAL, "Rules": Tier.RULE}
_REPEAT = 0.8


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Drops come before the adds of the same moment, which reword them."""
    cleaned = {replace(edit, text=clean(edit.text)) for edit in edits if edit.text.strip()}
    return sorted(cleaned, key=lambda edit: (edit.at, edit.action == "add", edit.kind, edit.text, edit.by))


def revised(
    entries: list[Entry], edits: Sequence[Edit], timeline: Sequence[Exchange], is_outdated: Callable[[Entry], bool]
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
    current = [entry for _, entry in added if not is_outdated(entry)]
    for new in current:
        entries = [entry for entry in entries if not _replaces(new, entry)]
    by_person = [entry for entry in current if entry.by == "person"]
    by_model = [entry for entry in current if entry.by != "person"]
    firm = [entry for entry in entries if entry.tier < Tier.CORE]
    return [*by_person, *firm, *by_model, *(entry for entry in entries if entry.tier >= Tier.CORE)]


def drops_file(edits: Sequence[Edit], path: str) -> bool:
    """A line names several files, and stays dropped when their order changes."""
    directory, name = map(plain, split_path(path))
    texts = (plain(edit.text) for edit in edits if edit.action == "drop" and edit.kind == "file")
    return any(name in text and directory.strip() in text for text in texts)


def _added(edit: Edit, turn: int, position: int) -> Entry:
    kind = edit.kind if edit.kind in KINDS else "progress"
    if edit.by == "model":
        new = item({"rule": "noted_rule", "decided": "reason", "progress": "claim"}.get(kind, kind), edit.text)
        return Entry(new, Tier.CORE, turn, "agent", 2 * AFTER_REPLY + position)
    new = item(kind, edit.text)
    return Entry(new, _TIERS.get(new.section, Tier.NEXT), turn, "person", 2 * AFTER_REPLY + position)


def _drops(edit: Edit, turn: int, entry: Entry) -> bool:
    if edit.by == "model" and (entry.by == "person" or entry.item.kind == "rule"):
        return False
    if entry.by == "user" and entry.turn > turn:
        # A few words named one item, and must not swallow all that the user says about them later.
        return edit.by == "person" and plain(entry.item.text) in plain(edit.text)
    if names(edit.text, entry.item.text):
        return True
    if entry.by != "agent" or entry.item.kind == "check":
        return False
    dropped, own = sentence(edit.text).terms, sentence(entry.item.text).terms
    return len(dropped & own) > 1 and overlap(own, dropped) >= _REPEAT


def _replaces(new: Entry, old: Entry) -> bool:
    if new.by != "person" and old.by != "agent":
        return False
    if plain(new.item.text) == plain(old.item.text):
        return True
    if new.item.kind == "goal" and old.item.section == "Goal":
        return old.item.kind in MAIN_GOALS or old.turn <= new.turn
    if new.item.kind == old.item.kind == "next":
        return True
    is_rule = new.item.kind == "rule" and old.item.section in ("Rules", "Decisions")
    return is_rule and old.turn <= new.turn and relation(new.item.text, old.item.text) == "opposed"
