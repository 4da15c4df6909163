"""Joins a short answer, such as "yes" or "B", to the proposal that it answers."""

import re
from collections.abc import Iterator, Sequence

from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import inline, item
from warmstart.handoff.sentences import Sentence, sentence, split
from warmstart.handoff.statements import last_reply
from warmstart.handoff.timeline import Exchange

_RECENT_TURNS = 50
_SHORT_ANSWER = 40
_LONGEST_QUOTE = 240
_OPTION = r"(?:option|plan|方案|选项|選項)"
_PICK = re.compile(rf"(?i)(?:^|{_OPTION}|go with|[选選用]) ?#?([a-e1-9])(?:\W*$|[,，.。] | please| ?吧|(?<=[方案].)\W)")


def agreements(timeline: Sequence[Exchange]) -> Iterator[Entry]:
    for index, exchange in enumerate(timeline):
        for step in exchange.steps("answer"):
            question, _, answer = step.text.partition("\n")
            yield _entry(question, answer, index, Tier.CORE)
        if index >= len(timeline) - _RECENT_TURNS and (proposal := answered_proposal(timeline, index)):
            is_routine = "chore" in proposal.cues or len(proposal.terms) < 2
            if not is_routine:
                yield _entry(proposal.text, exchange.turn.text, index, Tier.CORE)


def answered_proposal(timeline: Sequence[Exchange], index: int) -> Sentence | None:
    answer = inline(timeline[index].turn.text[: 2 * _SHORT_ANSWER])
    if not answer or len(answer) > _SHORT_ANSWER or not (reply := last_reply(timeline, index)):
        return None
    if (pick := _PICK.search(answer)) and (option := _option(reply, pick[1])):
        return option
    said, sentences = sentence(answer), split(reply)
    if said.asks or "hedge" in said.cues:
        return None
    agrees = "assent" in said.cues and len(said.terms) < 3
    # In any language, a word or two after a question is its answer.
    is_terse = len(answer.split()) <= 2 and len(answer.encode()) <= 14 and "resume" not in said.cues
    questions = [one for one in sentences[-2:] if one.asks or "offer" in one.cues] if agrees or is_terse else []
    advice = [one for one in sentences if "advice" in one.cues] if agrees else []
    telling = [one for one in (*questions[::-1], *advice[::-1]) if len(one.terms) >= 2 and "pointer" not in one.cues]
    return next(iter([*telling, *advice, *questions]), None)


def _option(reply: str, label: str) -> Sentence | None:
    """The last line that the reply labels so: an earlier numbered list is usually its analysis."""
    start = re.compile(rf"(?i)[-#*| ]{{0,8}}(?:{_OPTION} ?{label}\b|\(?{label}[.):：、])[*:：.\s—-]{{0,6}}")
    options = [line[match.end() :] for line in reply.split("\n") if (match := start.match(line))]
    if not options and (
        within := re.search(rf"(?i)(?<!\w)\(?{label}[):] ([^;\n]{{1,200}}?)(?:[;?.\n]|,? or |$)", reply)
    ):
        options = [within[1]]
    return next(iter(split(options[-1].split("|")[0])), None) if options else None


def _entry(proposal: str, answer: str, turn: int, tier: Tier) -> Entry:
    too_long = max(len(proposal), len(answer)) > _LONGEST_QUOTE
    return Entry(item("decided", f"“{proposal}” User: “{answer}”"), Tier.DETAIL if too_long else tier, turn, "user")
