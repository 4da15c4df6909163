"""Which request is the goal now. It moves, and the last message is often only "push" or "carry on"."""

from collections import defaultdict
from collections.abc import Sequence
from math import log1p

from msgspec import Struct

from warmstart.handoff import lexicon, words
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import item
from warmstart.handoff.sentences import sentence
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.handoff.weights import GOAL, score

_ROUTINE = words.terms(words.tokens(",".join(lexicon.CUES[name] for name in ("chore", "resume", "courtesy", "assent"))))
_GOAL_CHARACTERS = 320
_OTHER_CHARACTERS = 180
_RECENT_TURNS = 10


class Request(Struct, frozen=True):
    """A message that asks for something of its own, with its sentences, the one that asks first."""

    turn: int
    sentences: tuple[Statement, ...]
    subject: frozenset[str]

    def has(self, *cues: str) -> bool:
        return any(said.has(*cues) for said in self.sentences[:2])

    def quoted(self, room: int) -> list[Statement]:
        chosen = list(self.sentences[:1])
        for said in self.sentences[1:]:
            if sum(len(one.text.encode()) for one in (*chosen, said)) <= room:
                chosen.append(said)
        return sorted(chosen, key=lambda said: said.position)


def requests(timeline: Sequence[Exchange], statements: Sequence[Statement]) -> list[Request]:
    by_turn: dict[int, list[Statement]] = defaultdict(list)
    for said in statements:
        if said.by_user and said.terms - _ROUTINE and not (said.only_rules or said.only_permits or _is_filler(said)):
            by_turn[said.turn].append(said)
    found = [_request(turn, sentences) for turn, sentences in by_turn.items()]
    leading = [one for one in found if timeline[one.turn].leads or one.has("new_goal")]
    return [one for one in leading if _is_substantial(one)] or leading[:1] or found[:1]


def main_request(timeline: Sequence[Exchange], statements: Sequence[Statement], asked: Sequence[Request]) -> Request:
    recent_turns = sorted({said.turn for said in statements if timeline[said.turn].leads})[-_RECENT_TURNS:]
    recent: dict[str, set[int]] = defaultdict(set)
    for said in statements:
        if said.turn in recent_turns:
            for term in said.terms:
                recent[term].add(said.turn)
    declared = max((number for number, one in enumerate(asked) if one.has("new_goal")), default=0)
    last_opening = max((number for number, one in enumerate(asked) if _starts_afresh(timeline, one)), default=0)

    def value(number: int) -> tuple[float, int]:
        one = asked[number]
        following = timeline[one.turn : asked[number + 1].turn if number + 1 < len(asked) else one.turn + _RECENT_TURNS]
        files = {step.text for exchange in following for step in exchange.steps("changed")}
        signals = {
            "opens": timeline[one.turn].opens or one.has("new_goal"),
            "overtaken": number < last_opening,
            "age": min(len(asked) - 1 - number, 20),
            "work": log1p(len(files)),
            "still_discussed": sum(len(recent[term] - {one.turn}) > 0 for term in one.subject) / (len(one.subject) + 3),
            "size": min(len(one.subject), 8) / 8,
            "request": one.has("request", "new_goal"),
            "question": one.sentences[0].sentence.asks and not one.has("request"),
            "reaction": one.has("assent", "objection", "complaint", "hedge", "resume", "choice", "reversal"),
            "chore": one.has("chore"),
            "pasted": one.sentences[0].pasted and not timeline[one.turn].opens,
            "unanswered": not any(exchange.finished for exchange in timeline[one.turn :]),
        }
        return score(signals, GOAL), number

    return asked[max(range(declared, len(asked)), key=value)]


def goal_entries(
    timeline: Sequence[Exchange], statements: Sequence[Statement], asked: Sequence[Request]
) -> list[Entry]:
    """The goal; what led to it, while that still matters; and the last thing asked since."""
    main = main_request(timeline, statements, asked)
    entries = _entries("goal", main.quoted(_GOAL_CHARACTERS), Tier.GOAL)
    earlier = [one for one in asked if one.turn < main.turn]
    if earlier and not main.has("new_goal"):
        origin = main_request(timeline, statements, earlier)
        if any(exchange.finished for exchange in timeline[origin.turn : main.turn]):
            entries += _entries("origin", origin.quoted(_OTHER_CHARACTERS), Tier.CORE)
    later = [one for one in asked if one.turn > main.turn and one.has("request") and not one.has("chore")]
    if later and any(exchange.finished for exchange in timeline[later[-1].turn :]):
        entries += _entries("latest", later[-1].quoted(_OTHER_CHARACTERS), Tier.CORE)
    return entries


def sets_new_goal(timeline: Sequence[Exchange], request: Request, old_goal: str) -> bool:
    """Only when the user says so, or opens a session with other work."""
    is_other_work = len(request.subject) >= 3 and request.subject.isdisjoint(words.terms(words.tokens(old_goal)))
    return request.has("new_goal") or (is_other_work and _starts_afresh(timeline, request))


def _starts_afresh(timeline: Sequence[Exchange], request: Request) -> bool:
    exchange = timeline[request.turn]
    said = sentence(exchange.turn.text[:200])
    return exchange.opens and not said.asks and said.cues.isdisjoint({"resume", "pointer", "chore"})


def _entries(kind: str, quoted: Sequence[Statement], tier: Tier) -> list[Entry]:
    return [
        Entry(
            item(kind, said.text), tier if number == 0 else max(tier, Tier.NEXT), said.turn, "user", said.position, kind
        )
        for number, said in enumerate(quoted)
    ]


def _request(turn: int, sentences: list[Statement]) -> Request:
    def lead(said: Statement) -> tuple[bool, ...]:
        is_headed_goal = words.folded(said.sentence.under).strip(":： ") in lexicon.GOAL_HEADINGS
        is_bare = len(said.terms - _ROUTINE) < 2
        asks = said.has("request", "new_goal") and (not said.pasted or said.position < 3)
        return not is_headed_goal, is_bare, not asks

    first = min(sentences, key=lead)
    others = sorted((said for said in sentences if said is not first), key=lambda said: lead(said)[:2])
    ordered = (first, *(said for said in others[:12] if not said.is_rule))
    return Request(turn, ordered, frozenset().union(*(said.terms for said in ordered[:3])) - _ROUTINE)


def _is_filler(said: Statement) -> bool:
    return said.text.endswith((":", "：")) or (said.has("resume", "courtesy") and len(said.terms - _ROUTINE) < 3)


def _is_substantial(request: Request) -> bool:
    is_musing = all(said.has("hedge") and not said.has("request") for said in request.sentences)
    return len(request.subject) >= 2 and not is_musing
