"""The user's choices, each with the question that it answered, and the later words that reverse one."""

import re

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import is_open_question, reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.stances import stance
from warmstart.handoff.state.state import Fact, Request, State
from warmstart.text.excerpts import Piece, clipped, joined
from warmstart.text.sentences import asks, has
from warmstart.text.terms import overlap, subject, terms

_SHORT_ANSWER = 24
_TERSE_ANSWER = 9
_LONGEST = 220
_OPTION = r"(?:option|plan|方案|选项|選項)"
_PICK = re.compile(rf"(?i)(?:^|{_OPTION}|go with|[选選用]) ?#?([a-e1-9])(?:\W*$|[,，.。] | please| ?吧)")
_REASON = re.compile(r",? (?:because|since|so that) |因为|因為")
_REVERSIBLE = ("decided", "stated", "reason")


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    for sentence in exchange.message.binding[:20] if exchange.is_typed else ():
        is_reversal = has(sentence, "reversal", "undo") or (has(sentence, "second_thought") and has(sentence, "choice"))
        if is_reversal and not asks(sentence) and not has(sentence, "hedge"):
            _reverse(state, exchange.at, sentence)
    proposal = proposal_taken(exchange, state.before(exchange)) or question_answered(exchange, state.before(exchange))
    if len(subject(proposal)) > 1:
        state.facts.append(Fact(exchange.at, "decided", exchange.words, about=proposal))
    elif not exchange.message.is_paste and exchange.is_typed:
        firm = (text for text in exchange.message.own[:20] if has(text, "choice") and not asks(text))
        chosen = [text for text in firm if len(text) <= _LONGEST and not has(text, "hedge", "ban", "duty")]
        state.facts += [Fact(exchange.at, "stated", text) for text in chosen]
    answers = turn.of_kind("answer")
    state.facts += [
        Fact(step.at, "decided", clipped(step.text, _LONGEST), clipped(step.topic, _LONGEST)) for step in answers
    ]


def proposal_taken(exchange: Exchange, before: Exchange | None) -> str:
    """The question or the option that a message such as "yes" or "B" answers."""
    answer = exchange.words
    if not (before and before.reply and 0 < len(answer) <= _SHORT_ANSWER):
        return ""
    pieces = reply_pieces(before.reply)
    if (pick := _PICK.search(answer)) and not has(answer, "negation"):
        label = re.compile(rf"(?i)(?:{_OPTION} ?{pick[1]}\b|\(?{pick[1]}[.):：、])")
        # The last list with that label: an earlier one is usually the analysis.
        options = [
            piece
            for piece in pieces
            if piece.lead_in and label.match(f"{piece.lead_in.strip()} {piece.text}".lstrip("-* "))
        ]
        if options:
            text = options[-1].text
            following = pieces[pieces.index(options[-1]) :][1:2] if len(text) < 4 else ()
            return clipped(" ".join([text, *(piece.text for piece in following)]), _LONGEST)
    # In any language, a word or two after a question is its answer, unless it is an order such as "commit".
    is_terse = len(answer.encode()) <= _TERSE_ANSWER and terms(answer) == subject(answer)
    is_answer = (has(answer, "assent") and len(subject(answer)) < 2) or is_terse
    asked = [number for number, piece in list(enumerate(pieces))[-3:] if is_open_question(piece.text)]
    if not is_answer or not asked or asks(answer):
        return ""
    # "Shall I do that?" says nothing without the sentence before it.
    is_vague = len(subject(pieces[asked[0]].text)) < 2 and has(pieces[asked[0]].text, "pointer")
    return clipped(" ".join(piece.text for piece in pieces[max(0, asked[0] - is_vague) : asked[-1] + 1]), _LONGEST)


def question_answered(exchange: Exchange, before: Exchange | None) -> str:
    """The agent's closing question, where a short statement takes up its words and leads to no work."""
    answer = exchange.words
    if not before or exchange.trail or len(answer) > _LONGEST // 2 or asks(answer) or has(answer, "request"):
        return ""
    closing = (
        piece.text for piece in reply_pieces(before.reply)[-2:] if asks(piece.text) and not has(piece.text, "offer")
    )
    return next((clipped(text, _LONGEST) for text in closing if len(subject(text) & subject(answer)) > 1), "")


def _reverse(state: State, at: float, sentence: str) -> None:
    """The latest choice about the same thing. Both are quoted, so a wrong guess only moves a line."""
    choices = [fact for fact in state.facts if fact.kind in _REVERSIBLE and state.fresh_start <= fact.at < at]
    recent = state.recent[-1].at if state.recent else 0
    for fact in reversed(choices):
        old = f"{fact.about} {fact.text}".strip()
        is_second_thought = (
            fact.at >= recent and fact.kind == "stated" and has(sentence, "choice") and not stance(sentence).refused
        )
        if is_second_thought or overlap(subject(_REASON.split(old)[0]), subject(sentence)) > 0.3:
            state.facts.remove(fact)
            state.facts.append(Fact(at, "reversed", clipped(sentence, _LONGEST), about=old))
            _withdraw_request(state, fact, Request(at, (Piece(sentence),)))
            return


def _withdraw_request(state: State, choice: Fact, reversal: Request) -> None:
    """A request that was no more than the reversed choice is no longer the goal."""
    state.requests = [request for request in state.requests if joined(request.pieces) != choice.text]
    for task in state.tasks[-1:]:
        if joined(task.opening.pieces) == choice.text:
            task.opening = reversal
        if joined(task.latest.pieces) == choice.text:
            task.latest = task.opening
