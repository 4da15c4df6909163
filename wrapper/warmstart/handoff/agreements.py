"""Joins a short answer, such as "yes" or "B", to the proposal that it answers."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from warmstart.handoff.items import inline
from warmstart.handoff.statements import Statement, last_reply
from warmstart.handoff.timeline import Exchange
from warmstart.text.sentences import Sentence, sentence, split

_RECENT_TURNS = 50
_SHORT_ANSWER = 40
_LONGEST_MESSAGE = 400
_OPTION = r"(?:option|plan|方案|选项|選項)"
_PICK = re.compile(rf"(?i)(?:^|{_OPTION}|go with|[选選用]) ?#?([a-e1-9])(?:\W*$|[,，.。] | please| ?吧|(?<=[方案].)\W)")


def agreements(timeline: Sequence[Exchange]) -> Iterator[Statement]:
    """Each as one statement of the user's, `“proposal” User: “answer”`."""
    for index, exchange in enumerate(timeline):
        for position, step in enumerate(exchange.steps("answer")):
            question, _, answer = step.text.partition("\n")
            yield _joined(question, answer, index, position)
        if index >= len(timeline) - _RECENT_TURNS and (agreement := agreement_at(timeline, index)):
            yield agreement


def is_pick(message: str) -> bool:
    return len(message) <= _SHORT_ANSWER and bool(_PICK.search(message))


def agreement_at(timeline: Sequence[Exchange], index: int) -> Statement | None:
    message = timeline[index].turn.text
    opening = split(message)[:1] if len(message) < _LONGEST_MESSAGE else ()
    if not opening or len(opening[0].text) > _SHORT_ANSWER or not (reply := last_reply(timeline, index)):
        return None
    rest = split(message)[1:]
    proposal = "" if rest and rest[0].listed else _proposal(reply, opening[0], is_all=not rest)
    return _joined(proposal, opening[0].text, index, 0) if proposal else None


def _proposal(reply: str, answer: Sentence, is_all: bool) -> str:
    if (pick := _PICK.search(answer.text)) and (option := _option(reply, pick[1])):
        return option.text
    if answer.asks or "hedge" in answer.cues:
        return ""
    agrees = "assent" in answer.cues and len(answer.terms) < 3
    # In any language, a word or two after a question is its answer.
    is_terse = is_all and len(answer.text.split()) <= 2 and len(answer.text.encode()) <= 14
    answers = (
        agrees or (is_terse and answer.cues <= {"objection"}) or (answer.only_points and "request" not in answer.cues)
    )
    sentences = [one for one in split(reply) if not one.leads_in]
    questions = [one for one in sentences[-2:] if one.asks or "offer" in one.cues] if answers else []
    advice = [one for one in sentences if "advice" in one.cues] if agrees else []
    telling = [one for one in (*questions[::-1], *advice[::-1]) if len(one.terms) >= 2 and not _is_vague(one)]
    if telling or not questions:
        return telling[0].text if telling else ""
    # "Shall I do that?" says nothing without the sentence before it.
    asked = sentences.index(questions[-1])
    return " ".join(one.text for one in sentences[max(0, asked - 1) : asked + 1])


def _is_vague(question: Sentence) -> bool:
    return len(question.text.encode()) < 24 or ("pointer" in question.cues and len(question.terms) < 4)


def _option(reply: str, label: str) -> Sentence | None:
    """The last line that the reply labels so: an earlier numbered list is usually its analysis."""
    start = re.compile(rf"(?i)[-#*| ]{{0,8}}(?:{_OPTION} ?{label}\b|\(?{label}[.):：、])[*:：.\s—-]{{0,6}}")
    options = [line[match.end() :] for line in reply.split("\n") if (match := start.match(line))]
    if not options and (
        within := re.search(rf"(?i)(?<!\w)\(?{label}[):] ([^;\n]{{1,200}}?)(?:[;?.\n]|,? or |$)", reply)
    ):
        options = [within[1]]
    return next(iter(split(options[-1].split("|")[0])), None) if options else None


def _joined(proposal: str, answer: str, turn: int, position: int) -> Statement:
    joined = sentence(f"“{inline(proposal)}” User: “{inline(answer)}”")
    return Statement(replace(joined, cues=joined.cues & {"chore"}), turn, "agreement", position, 1)
