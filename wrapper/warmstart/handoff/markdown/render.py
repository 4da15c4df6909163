"""A state as Markdown, within a budget."""

import time
from collections.abc import Iterator, Sequence
from posixpath import join

from msgspec import Struct
from msgspec.structs import replace

from warmstart.handoff import changes
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import SECTIONS, Item, inline, item
from warmstart.handoff.state.edits import names
from warmstart.handoff.state.fold import State
from warmstart.text.redact import clean
from warmstart.text.sentences import followed_by
from warmstart.text.tokens import estimate

POINTER = "Everything else: "

_LATEST = "This is the latest, and replaces earlier ones."
_CONTINUE = "Follow the rules. Progress is history, and claims need checking."
_REVIEW = "Follow the rules. You are reviewing: the author's conclusions are claims to check."
_CLAIMS = ("claim", "interim", "reason", "worked")
_RULES_CUT = "Not all rules fit here: read the rest in the full record before you act."
_SHORTEST_LINE = 4
_LONGEST_NAME = 60


class Frame(Struct, frozen=True):
    """All that a handoff needs from outside the sessions."""

    name: str
    version: int
    root: str
    budget: int = 1000
    cap: int = 8000
    utc_offset: int = 0
    """Seconds east of UTC."""
    branch: str = ""
    head: str = ""
    project: str = ""
    record_path: str = ""
    previous: tuple[Item, ...] = ()
    review: bool = False
    diff_range: str = ""


class Handoff(Struct, frozen=True):
    text: str
    items: tuple[Item, ...]


def render(state: State, frame: Frame) -> Handoff:
    entries = [_framed(entry, frame) for entry in state.entries]
    own = [one for one in _own_entries(state, frame) if not any(names(text, one.item.text) for text in state.dropped)]
    entries = sorted([*own, *entries], key=lambda entry: entry.tier)
    chosen = _within_budget(entries, state, frame)
    if sum(entry.item.kind == "rule" for entry in chosen) < len(state.rules):
        warning = Entry(item("change", _RULES_CUT), Tier.GOAL, 0)
        chosen = _within_budget([*entries[:1], warning, *entries[1:]], state, frame)
    handoff = _written(chosen, state, frame)
    while chosen and not _fits(handoff.text, frame):
        chosen.pop()
        handoff = _written(chosen, state, frame)
    if _fits(handoff.text, frame):
        return handoff
    return render(state, replace(frame, record_path="")) if frame.record_path else Handoff("", ())


def timestamp(at: float, utc_offset: int) -> str:
    hours, minutes = divmod(abs(utc_offset) // 60, 60)
    moment = time.strftime("%Y-%m-%d %H:%M", time.gmtime(min(max(at + utc_offset, 0), 2**37)))
    return f"{moment} {'-' if utc_offset < 0 else '+'}{hours:02}:{minutes:02}"


def _framed(entry: Entry, frame: Frame) -> Entry:
    shown = entry.item
    if shown.paths:
        return replace(entry, item=item(shown.kind, join(clean(frame.root), shown.text), shown.paths))
    if frame.review and shown.kind in _CLAIMS:
        return replace(entry, item=item("unchecked", shown.text))
    return entry


def _own_entries(state: State, frame: Frame) -> Iterator[Entry]:
    branch, head = frame.branch or state.branch, frame.head
    place = [
        frame.root and f"In {frame.root}",
        branch and f"branch {branch}",
        head and f"HEAD {head[:9]}",
        frame.project,
    ]
    if any(place):
        yield Entry(item("environment", clean(", ".join(filter(None, place)))), Tier.ENVIRONMENT, 0)
    if frame.review and frame.diff_range:
        yield Entry(item("next", f"Review the diff: {clean(frame.diff_range)}."), Tier.NEXT, -1)
    if differences := changes.summary(frame.previous, state):
        yield Entry(item("change", differences), Tier.CORE, -1)


def _within_budget(entries: Sequence[Entry], state: State, frame: Frame) -> list[Entry]:
    """Whole entries, by tier. Once the room has run out in one tier, nothing of a later one takes its place."""
    empty = _written([], state, frame).text
    tokens, characters = frame.budget - estimate(empty), frame.cap - len(empty)
    chosen: list[Entry] = []
    lines: set[object] = set()
    last_tier, is_oversized = max(Tier), min(tokens, characters) / 2
    for entry in entries:
        if entry.tier > last_tier or tokens < _SHORTEST_LINE:
            break
        text = f" {entry.item.text}" if _line_key(entry) in lines else f"- {entry.item.line}\n"
        text += "" if entry.item.section in lines else f"## {entry.item.section}\n"
        cost = estimate(text)
        if cost <= tokens and len(text) <= characters:
            chosen.append(entry)
            lines.update((entry.item.section, _line_key(entry)))
            tokens, characters = tokens - cost, characters - len(text)
        elif cost < is_oversized:
            last_tier = max(entry.tier, Tier.RULE)
    return chosen


def _line_key(entry: Entry) -> tuple[int, str, str]:
    return entry.turn, entry.item.kind, entry.passage or entry.item.text


def _written(entries: Sequence[Entry], state: State, frame: Frame) -> Handoff:
    lines: dict[object, Item] = {}
    for entry in sorted(entries, key=_reading_order):
        first = lines.get(_line_key(entry))
        if first is None:
            lines[_line_key(entry)] = entry.item
        elif entry.passage:
            lines[_line_key(entry)] = replace(first, text=followed_by(first.text, entry.item.text))
    items = tuple(lines.values())
    source = f"From {state.source}, " if state.source else "Edited "
    text = [
        f"# Handoff: {inline(clean(frame.name))[:_LONGEST_NAME]}, version {frame.version}",
        f"{source}{timestamp(state.at, frame.utc_offset)}. {_LATEST} {_REVIEW if frame.review else _CONTINUE}",
    ]
    for section in dict.fromkeys(shown.section for shown in items):
        text += ["", f"## {section}", *(f"- {shown.line}" for shown in items if shown.section == section)]
    if frame.record_path:
        text += ["", POINTER + inline(frame.record_path)]
    return Handoff("\n".join(text) + "\n", items)


def _reading_order(entry: Entry) -> tuple[int, bool, int, bool, int]:
    """By section, then as said; but the goal itself comes first."""
    section = SECTIONS.index(entry.item.section)
    return section, entry.item.kind != "goal", entry.turn, entry.by != "user", entry.position


def _fits(text: str, frame: Frame) -> bool:
    return len(text) <= frame.cap and estimate(text) <= frame.budget
