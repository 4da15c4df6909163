"""The user's messages that ask for something of their own, unlike "yes", "push" or "carry on"."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.text import lexicon
from warmstart.text import terms as words

_ROUTINE = words.terms(words.tokens(",".join(lexicon.CUES[cue] for cue in ("chore", "resume", "courtesy", "assent"))))
_CRITERIA = 12


class Request(Struct, frozen=True):
    turn: int
    sentences: tuple[Statement, ...]
    """The one that asks comes first."""
    subject: frozenset[str]

    @property
    def is_question(self) -> bool:
        return self.sentences[0].sentence.asks and not self.sentences[0].has("request")

    @property
    def is_vague(self) -> bool:
        return self.has("pointer") and len(self.subject) < 3

    def has(self, *cues: str) -> bool:
        return any(said.has(*cues) for said in self.sentences[:2])

    def quoted(self, room: int) -> list[Statement]:
        """The sentence that asks, and as many others as fit in `room` bytes."""
        chosen = list(self.sentences[:1])
        for said in self.sentences[1:]:
            if sum(len(one.text.encode()) for one in (*chosen, said)) > room:
                break
            chosen.append(said)
        return chosen


def requests(timeline: Sequence[Exchange], statements: Sequence[Statement]) -> list[Request]:
    """When there is no real one, whatever the user said first stands in."""
    by_turn: dict[int, list[Statement]] = defaultdict(list)
    for said in statements:
        if said.by_user and said.terms - _ROUTINE and not (said.only_rules or said.only_permits or _is_filler(said)):
            by_turn[said.turn].append(said)
    found = [_request(turn, sentences) for turn, sentences in by_turn.items()]
    leading = [one for one in found if timeline[one.turn].leads or (one.has("new_goal") and timeline[one.turn].aside)]
    return [one for one in leading if _is_substantial(one, timeline[one.turn])] or leading[:1] or found[:1]


def _request(turn: int, sentences: list[Statement]) -> Request:
    def rank(said: Statement) -> tuple[bool, ...]:
        is_headed_goal = words.folded(said.sentence.under).strip(":： ") in lexicon.GOAL_HEADINGS
        asks = said.has("request", "new_goal") and said.position < 4 and not said.has("hedge")
        return not is_headed_goal, said.repeated, len(said.terms - _ROUTINE) < 2, not asks

    first = min(sentences, key=rank)
    others = [said for said in sentences if said is not first and not said.is_rule and said.repeated <= first.repeated]
    others = [said for said in others if not (said.has("hedge") and not said.has("request", "norm"))]
    others = [said for said in others if len(said.terms) > 1]
    if first.pasted:
        others = [said for said in others if said.sentence.under == first.sentence.under and not said.sentence.leads_in]
    ordered = (first, *others[:_CRITERIA])
    return Request(turn, ordered, frozenset().union(*(said.terms for said in ordered[:3])) - _ROUTINE)


def _is_filler(said: Statement) -> bool:
    is_slight = len(said.terms - _ROUTINE) < 4
    return is_slight and (said.sentence.leads_in or (said.has("resume", "courtesy") and not said.has("request")))


def _is_substantial(request: Request, exchange: Exchange) -> bool:
    if exchange.turn.only_acknowledged and not (exchange.opens or request.has("request", "new_goal")):
        return False
    is_musing = all(said.has("hedge") and not said.has("request") for said in request.sentences)
    is_chore = request.has("chore") and len(request.subject) < 4
    return (len(request.subject) >= 2 or "://" in request.sentences[0].text) and not is_musing and not is_chore
