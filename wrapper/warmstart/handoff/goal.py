"""Which request is the goal now. It moves, and the last message is often only "push" or "carry on"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf

from warmstart.handoff import weights
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import MAIN_GOALS, item
from warmstart.handoff.requests import Request
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.text import lexicon
from warmstart.text import terms as words
from warmstart.text.sentences import sentence

_GOAL_BYTES = 330
_OTHER_BYTES = 200
_RECENT_TURNS = 12
_TELLING_TERMS = 4
_WANDERED_AFTER = 8
_AMENDED_WITHIN = 3
_VERBS = words.terms(words.tokens(lexicon.CUES["request"]))

_Measured = tuple[Request, dict[str, float]]


def goal_entries(
    timeline: Sequence[Exchange], statements: Sequence[Statement], asked: Sequence[Request]
) -> list[Entry]:
    """The request that the work is about, and the main ones since. One that is still unanswered comes first."""
    if not asked:
        return []
    declared = max((one.turn for one in asked if one.has("new_goal")), default=0)
    measured = [pair for pair in _measured(timeline, statements, asked) if pair[0].turn >= declared]
    theme = _best(measured, weights.THEME) or asked[0]
    answered = next(
        (turn for turn in reversed(range(len(timeline))) if timeline[turn].finished and timeline[turn].leads), -1
    )
    since = [pair for pair in measured if theme.turn < pair[0].turn <= answered]
    has_wandered = len(since) >= _WANDERED_AFTER
    turning_point = _best(since, weights.TURNING_POINT, above=0.0) if has_wandered else None
    if theme.turn <= answered < asked[-1].turn and _is_new_task(timeline, asked[-1]):
        return [*_entries("goal", asked[-1]), *_entries("origin", theme), *_entries("origin", turning_point)]
    latest = _best(since, weights.LATEST, above=0.0)
    if latest and not has_wandered and _has_moved_on(timeline, statements, theme, latest):
        return [*_entries("goal", latest), *_entries("origin", theme)]
    session = timeline[theme.turn].session
    before = [pair for pair in measured if pair[0].turn < theme.turn and timeline[pair[0].turn].session != session]
    return [
        *_entries("opening" if has_wandered and theme is asked[0] else "goal", theme),
        *_amendment(theme, statements),
        *_explanation(theme, statements),
        *_entries("origin", None if has_wandered else _best(before, weights.THEME)),
        *_entries("latest", turning_point if turning_point is not latest else None),
        *_entries("latest", latest),
    ]


def sets_new_goal(timeline: Sequence[Exchange], request: Request, old_goal: str) -> bool:
    """Only when the user says so, or opens a session with other work."""
    is_other_work = len(request.subject) >= 3 and request.subject.isdisjoint(sentence(old_goal).terms)
    return request.has("new_goal") or (is_other_work and _starts_afresh(timeline, request))


def _measured(
    timeline: Sequence[Exchange], statements: Sequence[Statement], asked: Sequence[Request]
) -> list[_Measured]:
    opening = _last_opening(timeline, statements, asked)
    spoken = [said for said in statements if said.source != "narration" and timeline[said.turn].leads]
    recent_turns = set(sorted({said.turn for said in spoken})[-_RECENT_TURNS:])
    first_use = {term: said.turn for said in reversed(spoken) for term in said.terms}
    uses = {(term, said.turn) for said in spoken if said.turn in recent_turns for term in said.terms}
    use_counts = Counter(term for term, _ in uses)

    def discussed(one: Request, terms: frozenset[str]) -> float:
        """The share of recent turns that use the request's three most lasting terms."""
        counts = sorted(use_counts[term] - ((term, one.turn) in uses) for term in terms)
        return sum(counts[-3:]) / 3 / max(len(recent_turns), 6)

    def signals(later_requests: int, one: Request) -> dict[str, float]:
        new_terms = frozenset(term for term in one.subject if first_use.get(term) == one.turn > asked[0].turn)
        following = timeline[one.turn : one.turn + _RECENT_TURNS]
        return {
            "opens": one.turn == opening,
            "overtaken": one.turn < opening,
            "age": min(later_requests, 20),
            "worked": following[0].worked,
            "wait_for_work": next((wait for wait, exchange in enumerate(following) if exchange.worked), _RECENT_TURNS),
            "discussed": discussed(one, one.subject),
            "introduces": discussed(one, new_terms),
            "size": min(len(one.subject), 8) / 8,
            "request": one.has("request", "new_goal"),
            "question": one.is_question,
            "reaction": one.sentences[0].has(
                "objection", "complaint", "resume", "choice", "reversal", "assent", "hedge"
            ),
            "vague": one.is_vague,
            "pasted": one.sentences[0].repeated or (one.sentences[0].pasted and one.turn != opening),
        }

    return [(one, signals(len(asked) - 1 - number, one)) for number, one in enumerate(asked)]


def _best(measured: Sequence[_Measured], by: Mapping[str, float], above: float = -inf) -> Request | None:
    value, _, best = max(
        ((weights.score(signals, by), one.turn, one) for one, signals in measured), default=(above, 0, None)
    )
    return best if value > above else None


def _last_opening(timeline: Sequence[Exchange], statements: Sequence[Statement], asked: Sequence[Request]) -> int:
    """The turn that began the present work. A session that takes up what was left, or the same subject, begins none."""
    remainders = [said for said in statements if said.source == "conclusion" and said.has("open")]
    opening = asked[0]
    for one in asked[1:]:
        if one.has("new_goal"):
            opening = one
        elif _starts_afresh(timeline, one):
            known = [opening.subject, *(said.terms for said in remainders if said.turn < one.turn)]
            if all(len(one.subject & terms) < 2 for terms in known):
                opening = one
    return opening.turn


def _starts_afresh(timeline: Sequence[Exchange], request: Request) -> bool:
    exchange = timeline[request.turn]
    if not exchange.opens or request.is_question:
        return False
    return not request.has("pointer", "chore") and "resume" not in words.cues(words.tokens(exchange.turn.text[:200]))


def _is_new_task(timeline: Sequence[Exchange], request: Request) -> bool:
    """What the user says in the middle of a turn steers it, and sets no goal."""
    is_own_turn = timeline[request.turn].turn.via in ("typed", "command")
    is_task = not request.has("complaint", "objection", "choice") and (
        request.has("request") or not request.is_question
    )
    return is_own_turn and not request.is_vague and is_task


def _has_moved_on(timeline: Sequence[Exchange], statements: Sequence[Statement], old: Request, new: Request) -> bool:
    """Whether a plain new task has followed one that was done, and of which nobody speaks any more."""
    if not (new.sentences[0].has("request") and timeline[new.turn].worked) or new.has("pointer", "chore"):
        return False
    was_done = any(exchange.worked for exchange in timeline[old.turn : new.turn])
    subject = old.subject - _VERBS
    was_left = any(said.has("open") and said.terms & new.subject for said in statements if said.turn < new.turn)
    is_spoken_of = any(said.terms & subject for said in statements if said.turn >= new.turn)
    return was_done and not was_left and not is_spoken_of


def _amendment(theme: Request, statements: Sequence[Statement]) -> list[Entry]:
    """A correction such as "make that 60 seconds instead", without which the goal would be untrue."""
    soon = (said for said in statements if said.source == "user" and 0 < said.turn - theme.turn <= _AMENDED_WITHIN)
    firm = (said for said in soon if said.has("reversal") and not (said.is_rule or said.has("hedge", "question")))
    found = [said for said in firm if said.terms & theme.subject and len(said.text.encode()) <= _OTHER_BYTES]
    return [Entry(item("amendment", said.text), Tier.GOAL, said.turn, "user", said.position) for said in found[-1:]]


def _explanation(theme: Request, statements: Sequence[Statement]) -> list[Entry]:
    """A goal that is little more than a link or a file name gets the agent's first words on it."""
    text = theme.sentences[0].text
    if len(theme.subject) > _TELLING_TERMS or not ("://" in text or "#" in text or "@" in text):
        return []
    answers = (said for said in statements if said.turn == theme.turn and said.source == "conclusion")
    first = next((said for said in answers if len(said.terms) > _TELLING_TERMS), None)
    return [Entry(item("context", first.text), Tier.CORE, first.turn)] if first else []


def _entries(kind: str, request: Request | None) -> list[Entry]:
    is_main = kind in MAIN_GOALS
    tiers = (Tier.GOAL, Tier.NEXT) if is_main else (Tier.CORE, Tier.CORE)
    quoted = request.quoted(_GOAL_BYTES if is_main else _OTHER_BYTES) if request else []
    return [
        Entry(item(kind, said.text), tiers[number > 0], said.turn, "user", said.position, kind)
        for number, said in enumerate(quoted)
    ]
