"""A review's findings, whole and with their numbers, and which later exchanges to quote with them."""

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.state import Fact, Finding, Review, State
from warmstart.text.excerpts import Piece, excerpt, within
from warmstart.text.patterns import deferred
from warmstart.text.sentences import has
from warmstart.text.terms import terms

_MOST = 20
_LONGEST = 700
_LONGEST_REQUEST = 300
_STALE_AFTER_EDITS = 3
_ENTRY_NUMBER = deferred(r"(\d{1,2})[.)](?: |$)")
# A number that stands alone, and so is no part of a name, a version, a path or a line reference.
_CITED_NUMBER = deferred(r"(?<![A-Za-z\d./:-])\d{1,2}(?![A-Za-z\d/]|\.\d)")


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    if listed := _listed(exchange, turn):
        _keep_earlier_review(state)
        findings = [Finding(number, within(pieces, _LONGEST)) for number, pieces in enumerate(listed[:_MOST], 1)]
        state.review = Review(exchange.at, findings)
    elif state.review:
        _follow(state.review, exchange)
        # Without the exchanges that followed it, a finding that was fixed long ago would read as open.
        is_too_old = state.review.at < state.recent[0].at
        if is_too_old or (is_stale(state.review) and not state.review.is_cited):
            state.review = None


def is_stale(review: Review) -> bool:
    """The code has changed so often since, that the findings may describe none of it."""
    return review.turns_with_edits >= _STALE_AFTER_EDITS


def _follow(review: Review, exchange: Exchange) -> None:
    numbers = [int(number) for number in _CITED_NUMBER.findall(exchange.words)]
    cites_a_finding = any(1 <= number <= len(review.findings) for number in numbers)
    is_about_review = cites_a_finding or bool(terms(exchange.words) & terms("findings"))
    exchange.follows_review = is_about_review or not review.is_answered
    if is_about_review and not review.is_answered:
        # A session that opens with "skip 2" continues this work, however little it says or does.
        exchange.opens = False
        if exchange.role == "aside":
            exchange.role = "work"
    review.is_answered = True
    review.is_cited = review.is_cited or cites_a_finding
    if exchange.files:
        review.turns_with_edits += 1


def _keep_earlier_review(state: State) -> None:
    if not state.review or is_stale(state.review):
        return
    for finding in state.review.findings:
        text = f"From an earlier review: {finding.number}. {excerpt(finding.pieces, 200)}"
        state.facts.append(Fact(state.review.at, "progress", text))


def _listed(exchange: Exchange, turn: Turn) -> list[list[Piece]]:
    """Each finding's text, if this turn is a review."""
    if logged := turn.of_kind("finding"):
        return [list(reply_pieces(step.text)) for step in logged]
    is_asked_for = len(exchange.words) < _LONGEST_REQUEST and has(exchange.words, "review") and not exchange.files
    if not (is_asked_for or exchange.role == "review"):
        return []
    pieces = reply_pieces(exchange.reply)
    starts = _numbered_entries(pieces)
    if not starts and exchange.role == "review":
        starts = [index for index, piece in enumerate(pieces) if piece.lead_in.strip()]
    if not starts:
        return []
    ends = [*starts[1:], _end_of_last_entry(pieces, starts[-1])]
    return [_without_number(pieces[start:end]) for start, end in zip(starts, ends, strict=True)]


def _numbered_entries(pieces: tuple[Piece, ...]) -> list[int]:
    """Where each entry of the first numbered list starts."""
    starts: list[int] = []
    for index, piece in enumerate(pieces):
        if piece.lead_in and (match := _ENTRY_NUMBER.match(f"{piece.lead_in.strip()} {piece.text}".lstrip())):
            if int(match[1]) != len(starts) + 1:  # A second list, such as a summary, starts again from 1.
                break
            starts.append(index)
    return starts


def _end_of_last_entry(pieces: tuple[Piece, ...], start: int) -> int:
    """The last entry ends with its paragraph, or with the one below if it is a heading. Closing remarks follow."""
    paragraphs = [index for index in range(start + 1, len(pieces)) if pieces[index].lead_in == "\n"]
    is_heading = pieces[start].lead_in == "\n"
    if is_heading:
        paragraphs = paragraphs[1:]
    return paragraphs[0] if paragraphs else len(pieces)


def _without_number(entry: tuple[Piece, ...]) -> list[Piece]:
    opening = entry[0].text
    if match := _ENTRY_NUMBER.match(opening):
        opening = opening[match.end() :]
    pieces = [Piece(opening), *(Piece(piece.text, lead_in=piece.lead_in) for piece in entry[1:])]
    return [piece for piece in pieces if piece.text]
