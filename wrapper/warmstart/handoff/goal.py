"""Which request is the goal now. It moves, and the last message is often only "push" or "carry on"."""

from collections import defaultdict
from collections.abc import Sequence
from math import log1p

from msgspec import Struct

from warmstart.handoff import lexicon, words
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import item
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
        if said.by_user and said.terms - _ROUTINE and not said.is_rule and not _only_permits(said):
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

    def value(number: int) -> tuple[float, int]:
        one = asked[number]
        following = timeline[one.turn : asked[number + 1].turn if number + 1 < len(asked) else None]
        files = {step.text for exchange in following for step in exchange.steps("changed")}
        signals = {
            "first": number == declared,
            "opens": timeline[one.turn].opens,
            "age": log1p(len(asked) - 1 - number),
            "work": log1p(len(files)),
            "still_discussed": sum(len(recent[term] - {one.turn}) > 0 for term in one.subject) / (len(one.subject) + 3),
            "size": min(len(one.subject), 8) / 8,
            "request": one.has("request", "new_goal"),
            "question": one.sentences[0].sentence.asks and not one.has("request"),
            "reaction": one.has("assent", "objection", "complaint", "hedge", "resume", "choice", "reversal"),
            "chore": one.has("chore"),
            "pasted": one.sentences[0].pasted and not timeline[one.turn].opens,
            "unanswered": not any(exchange.finished for exchange in following) and one is asked[-1],
        }
        return score(signals, GOAL), number

    return asked[max(range(declared, len(asked)), key=value)]


def goal_entries(timeline: Sequence[Exchange], asked: Sequence[Request], main: Request) -> list[Entry]:
    entries = _entries("goal", main.quoted(_GOAL_CHARACTERS), Tier.GOAL)
    first = next((one for one in asked[::-1] if timeline[one.turn].opens or one.has("new_goal")), asked[0])
    if first.turn < main.turn:
        entries += _entries("origin", first.quoted(_OTHER_CHARACTERS), Tier.CORE)
    return entries


def sets_new_goal(timeline: Sequence[Exchange], request: Request, old_goal: str) -> bool:
    """Only when the user says so, or opens a session with other work."""
    exchange = timeline[request.turn]
    is_other_work = len(request.subject) >= 3 and request.subject.isdisjoint(words.terms(words.tokens(old_goal)))
    starts_afresh = exchange.opens and exchange.worked and not request.has("resume", "pointer")
    return request.has("new_goal") or (starts_afresh and is_other_work)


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
        is_bare = len(said.terms - _ROUTINE) < 2 or said.text.endswith((":", "："))
        asks = said.has("request", "new_goal") and (not said.pasted or said.position < 3)
        return not is_headed_goal, is_bare, not asks

    first = min(sentences, key=lead)
    others = sorted((said for said in sentences if said is not first), key=lambda said: lead(said)[:2])
    ordered = (first, *(said for said in others[:12] if not said.text.endswith((":", "："))))
    return Request(turn, ordered, frozenset().union(*(said.terms for said in ordered[:3])) - _ROUTINE)


def _only_permits(said: Statement) -> bool:
    return said.has("permit") and not said.has("request") and not said.sentence.asks


def _is_substantial(request: Request) -> bool:
    is_musing = all(said.has("hedge") and not said.has("request") for said in request.sentences)
    return len(request.subject) >= 2 and not is_musing
