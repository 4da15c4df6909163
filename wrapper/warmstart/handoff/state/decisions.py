"""The user's choices, each with the question that it answered. A change of mind is quoted after the old choice."""

import re

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import is_open_question, reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.stances import stance
from warmstart.handoff.state.state import Fact, Request, State
from warmstart.text.clipping import clipped
from warmstart.text.excerpts import Piece, joined
from warmstart.text.patterns import deferred
from warmstart.text.sentences import asks, has, is_firm
from warmstart.text.terms import overlap, subject, terms

_SHORT_ANSWER = 24
_TERSE_ANSWER = 9
_LONGEST = 220
_OPTION = r"(?:option|plan|方案|选项|選項)"
_PICK = deferred(rf"(?i)(?:^|{_OPTION}|go with|[选選用]) ?#?([a-e1-9])(?:\W*$|[,，.。] | please| ?吧)")
_REASON = deferred(r",? (?:because|since|so that) |因为|因為")
_CHOICES = ("decided", "stated", "later_choice", "reason")
_SAME_SUBJECT = 0.3


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    changes_of_mind = _take_changes_of_mind(state, exchange)
    before = state.before(exchange)
    proposal = proposal_taken(exchange, before) or question_answered(exchange, before)
    if len(subject(proposal)) > 1:
        state.facts.append(Fact(exchange.at, "decided", exchange.words, about=proposal))
    elif exchange.is_typed and not exchange.message.is_paste:
        for sentence in exchange.message.own[:20]:
            if _is_choice(sentence) and sentence not in changes_of_mind:
                state.facts.append(Fact(exchange.at, "stated", sentence))
    for step in turn.of_kind("answer"):
        state.facts.append(Fact(step.at, "decided", clipped(step.text, _LONGEST), clipped(step.topic, _LONGEST)))


def proposal_taken(exchange: Exchange, before: Exchange | None) -> str:
    """The question or the option that a message such as "yes" or "B" answers."""
    answer = exchange.words
    if not (before and before.reply and 0 < len(answer) <= _SHORT_ANSWER):
        return ""
    pieces = reply_pieces(before.reply)
    return clipped(_option_picked(answer, pieces) or _question_before(answer, pieces), _LONGEST)


def question_answered(exchange: Exchange, before: Exchange | None) -> str:
    """The agent's closing question, where a short statement repeats its words and leads to no work."""
    answer = exchange.words
    if not before or exchange.trail or len(answer) > _LONGEST // 2 or asks(answer) or has(answer, "request"):
        return ""
    for piece in reply_pieces(before.reply)[-2:]:
        if asks(piece.text) and not has(piece.text, "offer") and len(subject(piece.text) & subject(answer)) > 1:
            return clipped(piece.text, _LONGEST)
    return ""


def _option_picked(answer: str, reply: tuple[Piece, ...]) -> str:
    """The entry of the reply's list that an answer such as "B" or "option 2" names."""
    pick = _PICK.search(answer)
    if not pick or has(answer, "negation"):
        return ""
    label = re.compile(rf"(?i)(?:{_OPTION} ?{pick[1]}\b|\(?{pick[1]}[.):：、])")
    # Search from the end: of two lists, the earlier is usually the analysis and the later the options.
    for index, piece in reversed(list(enumerate(reply))):
        if piece.lead_in and label.match(f"{piece.lead_in.strip()} {piece.text}".lstrip("-* ")):
            is_bare_label = len(piece.text) < 4
            if is_bare_label and index + 1 < len(reply):
                return f"{piece.text} {reply[index + 1].text}"
            return piece.text
    return ""


def _question_before(answer: str, reply: tuple[Piece, ...]) -> str:
    """The reply's closing questions, if the answer is a yes or is only a word or two."""
    # In any language, a word or two after a question is its answer, unless it is an order such as "commit".
    is_terse = len(answer.encode()) <= _TERSE_ANSWER and terms(answer) == subject(answer)
    is_yes = has(answer, "assent") and len(subject(answer)) < 2
    questions = [index for index in range(len(reply))[-3:] if is_open_question(reply[index].text)]
    if not (is_yes or is_terse) or not questions or asks(answer):
        return ""
    start = questions[0]
    if start > 0 and len(subject(reply[start].text)) < 2 and has(reply[start].text, "pointer"):
        start -= 1  # "Shall I do that?" says nothing without the sentence before it.
    return " ".join(piece.text for piece in reply[start : questions[-1] + 1])


def _is_choice(sentence: str) -> bool:
    if len(sentence) > _LONGEST or asks(sentence):
        return False
    return has(sentence, "choice") and not has(sentence, "hedge", "ban", "duty")


def _take_changes_of_mind(state: State, exchange: Exchange) -> list[str]:
    """Quote each sentence that seems to go back on an earlier choice, and return them. The earlier choice stays."""
    if not exchange.is_typed:
        return []
    taken = []
    for sentence in exchange.message.binding[:20]:
        has_cue = has(sentence, "reversal", "undo") or (has(sentence, "second_thought") and has(sentence, "choice"))
        if not has_cue or not is_firm(sentence):
            continue
        choice = _choice_concerned(state, exchange.at, sentence)
        if not choice:
            continue
        taken.append(sentence)
        state.facts.append(Fact(exchange.at, "later_choice", clipped(sentence, _LONGEST)))
        # If the goal quotes only the earlier choice, these words are the later request.
        if state.tasks and joined(state.tasks[-1].latest.pieces) == choice.text:
            state.tasks[-1].latest = Request(exchange.at, (Piece(sentence),))
    return taken


def _choice_concerned(state: State, at: float, sentence: str) -> Fact | None:
    """The latest choice that shares the sentence's subject, or that the user made in the message just before."""
    for fact in reversed(state.facts):
        if fact.kind not in _CHOICES or not state.fresh_start <= fact.at < at:
            continue
        was_just_made = fact.kind in ("stated", "later_choice") and fact.at >= state.recent[-1].at
        if was_just_made and has(sentence, "choice") and not stance(sentence).refused:
            return fact
        without_reason = _REASON.split(f"{fact.about} {fact.text}")[0]
        if overlap(subject(without_reason), subject(sentence)) > _SAME_SUBJECT:
            return fact
    return None
