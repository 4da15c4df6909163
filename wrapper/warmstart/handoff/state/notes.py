"""The agent's own `Handoff:` notes, and the findings of a review."""

import re
from collections.abc import Iterator, Sequence

from warmstart.handoff.compare import relation
from warmstart.handoff.entries import AFTER_REPLY, Entry, Tier
from warmstart.handoff.items import AGENTS_KINDS, item
from warmstart.handoff.timeline import Exchange, is_stale
from warmstart.text import terms as words
from warmstart.text.sentences import sentence, split

_OVERTURNS = {"reason": "rejected", "rejected": "reason", "worked": "failed", "failed": "worked"}
_QUOTE = re.compile(r'["“「]([^"“”「」]{2,300})["”」]')
_READ = 200
_PROMINENT = 10
_FINDINGS = 6


def noted(timeline: Sequence[Exchange], goal_turn: int) -> list[Entry]:
    """Newest first. A note is left out once a later one repeats or overturns it."""
    kept: list[Entry] = []
    for turn, position, kind, text in _notes(timeline)[: -_READ - 1 : -1]:
        if kind == "drop" or (kind in ("goal", "next") and not timeline[turn].leads):
            continue
        tier = Tier.NEXT if kind == "next" else Tier.CORE if len(kept) < _PROMINENT else Tier.DETAIL
        entry = Entry(item(AGENTS_KINDS.get(kind, kind), text), tier, turn, position=AFTER_REPLY + position)
        is_outdated = (kind == "goal" and turn < goal_turn) or (kind == "next" and is_stale(timeline, turn))
        if not is_outdated and not any(_replaces(later, entry) for later in kept):
            kept.append(entry)
    return kept


def without_dropped(timeline: Sequence[Exchange], entries: list[Entry]) -> list[Entry]:
    """The agent can drop its own words freely, and the user's only by quoting what the user said later."""
    for turn, _, kind, text in _notes(timeline)[-_READ:]:
        if kind == "drop":
            entries = [entry for entry in entries if not _drops(timeline, turn, text, entry)]
    return entries


def findings(timeline: Sequence[Exchange]) -> Iterator[Entry]:
    """What the latest review found, until enough was done since for it to be out of date."""
    reviews = [turn for turn, exchange in enumerate(timeline) if exchange.review or exchange.steps("finding")]
    if not reviews or is_stale(timeline, reviews[-1]):
        return
    turns = [turn for turn in reviews if timeline[turn].session == timeline[reviews[-1]].session]
    found = [
        (turn, " ".join(one.text for one in split(step.text)[:2]))
        for turn in turns
        for step in timeline[turn].steps("finding")
    ] or [
        (turn, one.text)
        for turn in turns[::-1]
        for step in timeline[turn].steps("conclusion")[-1:]
        for one in sorted(split(step.text), key=lambda one: not one.listed)
        if len(one.terms) > 1 and not one.cues & {"offer", "courtesy", "narration"} and not one.leads_in
    ]
    for position, (turn, text) in enumerate(found[:_FINDINGS]):
        yield Entry(item("finding", text), Tier.CORE, turn, position=position)
    if found and not any(exchange.worked for exchange in timeline[reviews[-1] + 1 :]):
        yield Entry(item("next", "Weigh the review's findings above."), Tier.CORE, reviews[-1])


def _notes(timeline: Sequence[Exchange]) -> list[tuple[int, int, str, str]]:
    return [
        (turn, position, kind, text)
        for turn, exchange in enumerate(timeline)
        for position, step in enumerate(exchange.steps("note"))
        for kind, _, text in [step.text.partition(": ")]
    ]


def _replaces(later: Entry, earlier: Entry) -> bool:
    new, old = later.item, earlier.item
    if new.kind == old.kind and new.kind in ("context", "left"):
        return later.turn > earlier.turn
    if new.kind == old.kind:
        return relation(new.text, old.text) != "unrelated"
    if _OVERTURNS.get(new.kind) != old.kind or later.turn == earlier.turn:
        return False
    first, second = (sentence(re.split(r"[,;，；]| because ", one.text)[0]).terms for one in (new, old))
    return words.overlap(first, second) >= 0.75 or words.overlap(second, first) >= 0.75


def _drops(timeline: Sequence[Exchange], turn: int, note: str, entry: Entry) -> bool:
    if entry.turn > turn or (entry.turn == turn and entry.by == "agent"):
        return False
    target, named = sentence(entry.item.text).terms, sentence(_QUOTE.sub("", note)).terms
    if words.overlap(target, sentence(note).terms) < 0.6 and words.overlap(named, target) < 0.75:
        return False
    if entry.by == "agent":
        return True
    said_since = "|".join(words.plain(exchange.turn.text) for exchange in timeline[entry.turn + 1 : turn + 1][-20:])
    quotes = [words.plain(quote) for quote in _QUOTE.findall(note)]
    return any(len(quote.split()) > 1 and quote in said_since for quote in quotes)
