"""What a session says that may hold for the whole project."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from warmstart.handoff import markers
from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state import rules
from warmstart.handoff.state.backing import backed
from warmstart.handoff.state.state import State
from warmstart.text.sentences import has, is_firm
from warmstart.text.terms import overlap, subject, terms

LONGEST = 300
_SENTENCES = 40
_SAME = 0.6


class Lesson(Struct, frozen=True):
    kind: Literal["declared", "noted", "said"]
    """The user said that it lasts; the agent noted so; or it is a rule with "always" or "never"."""
    text: str
    is_for_everywhere: bool = False


def lessons(state: State, exchange: Exchange, turn: Turn) -> list[Lesson]:
    """`state` has the session's rules so far, and gets those of this exchange."""
    rules.take(state, exchange)
    found = [Lesson("declared", sentence) for sentence in _declared(exchange)]
    for step in turn.of_kind("note"):
        is_for_everywhere = step.topic == markers.REMEMBER_EVERYWHERE
        if (is_for_everywhere or step.topic == markers.REMEMBER) and (text := backed(step.text, exchange)):
            same = [lesson for lesson in found if _is_about(text, lesson.text)]
            if same:  # The user's own words stand, and the note only says how far they reach.
                found[found.index(same[0])] = Lesson(same[0].kind, same[0].text, is_for_everywhere)
            else:
                found.append(Lesson("noted", text, is_for_everywhere))
    for rule in state.rules:
        is_new = not any(_is_about(lesson.text, rule.text) for lesson in found)
        if rule.at == exchange.at and rule.scope == "standing" and is_new:
            found.append(Lesson("said", rule.text))
    return [lesson for lesson in found if len(lesson.text) <= LONGEST]


def _declared(exchange: Exchange) -> Iterator[str]:
    message = exchange.message
    if not exchange.is_typed or message.is_paste:
        return
    for sentence in message.binding[:_SENTENCES]:
        if not has(sentence, "declaration", "beyond_the_task") or has(sentence, "one_off") or sentence[-1] in ":：":
            continue
        # "In this project the build is slow" only reports, so those words need an order beside them.
        binds = has(sentence, "declaration") or rules.is_rule(sentence, message)
        stands_alone = len(subject(sentence)) > 2 or (len(terms(sentence)) > 1 and not has(sentence, "pointer"))
        if binds and stands_alone and is_firm(sentence):
            yield sentence


def _is_about(text: str, sentence: str) -> bool:
    return overlap(terms(text), terms(sentence)) >= _SAME
