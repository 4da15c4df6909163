"""A review's findings, whole and with their numbers, and what the user has said to do about each."""

import re

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.state import Fact, Finding, State
from warmstart.text.excerpts import Piece, excerpt, within
from warmstart.text.sentences import clauses, has, pattern
from warmstart.text.terms import subject

_MOST = 20
_LONGEST = 700
_STALE_AFTER_EDITS = 3
_NUMBER = re.compile(r"(\d{1,2})[.)](?: |$)")
_NUMBERS = re.compile(r"(?<![a-z\d./:-])(\d{1,2})(?:(?:-| to )(\d{1,2}))?(?![a-z\d./])")
_ORDER = re.compile(r"(?:[,;] |[，；。]|\. | but | and )(?![ #]*\d+(?:$|[,.;，、] ?|\s+and|\s+for))")


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    if found := _listed(exchange, turn):
        left = (one for one in state.findings if one.status in ("open", "deferred") and not one.edits_since)
        state.facts += [Fact(one.at, "progress", f"From an earlier review: {excerpt(one.pieces, 200)}") for one in left]
        state.findings = [Finding(exchange.at, number, within(pieces, _LONGEST)) for number, pieces in found[:_MOST]]
        return
    before = [finding.status for finding in state.findings]
    for order in _ORDER.split(exchange.words) if state.findings and not exchange.words.endswith(("?", "？")) else ():
        _obey(state.findings, order)
    is_undecided = all(finding.status == "open" and finding.at == state.recent[-1].at for finding in state.findings)
    for finding in state.findings if exchange.files else ():
        # Work straight after a review, on a bare "yes" or "fix it", is work on all of it.
        if is_undecided and has(exchange.words, "assent", "fix") and not subject(exchange.words):
            finding.status = "asked"
        if finding.status == "asked" and exchange.ending == "finished" and not _is_left(finding, exchange.reply):
            finding.status, finding.worked_at = "fixed", exchange.at
        elif not any(other.status in ("asked", "fixed") for other in state.findings):
            finding.edits_since += 1
    if before != [finding.status for finding in state.findings]:
        # It takes the review up, so it is neither other work nor an aside.
        exchange.opens, exchange.role = False, "work" if exchange.role == "aside" else exchange.role
    state.findings = [finding for finding in state.findings if finding.edits_since < _STALE_AFTER_EDITS]


def _is_left(finding: Finding, reply: str) -> bool:
    parts = (clause for piece in reply_pieces(reply) for clause in clauses(piece.text))
    return any(has(part, "negation", "unable", "left") and finding.number in _named(part) for part in parts)


def _named(words: str) -> set[int]:
    return {n for low, high in _NUMBERS.findall(words) for n in range(int(low), int(high or low) + 1)}


def _listed(exchange: Exchange, turn: Turn) -> list[tuple[int, list[Piece]]]:
    if logged := turn.of_kind("finding"):
        return [(number, list(reply_pieces(step.text))) for number, step in enumerate(logged, 1)]
    is_asked = len(exchange.words) < 300 and has(exchange.words, "review") and not exchange.files
    if not (is_asked or exchange.role == "review"):
        return []
    pieces = reply_pieces(exchange.reply)
    numbered: list[int] = []
    for at, piece in enumerate(pieces):
        if piece.lead_in and (match := _NUMBER.match(f"{piece.lead_in.strip()} {piece.text}".lstrip())):
            if int(match[1]) != len(numbered) + 1:  # A second list, such as a summary, starts again from 1.
                break
            numbered.append(at)
    if not numbered and exchange.role == "review":
        numbered = [at for at, piece in enumerate(pieces) if piece.lead_in.strip()]
    return [(number, _body(pieces, start, numbered)) for number, start in enumerate(numbered, 1)]


def _body(pieces: tuple[Piece, ...], start: int, starts: list[int]) -> list[Piece]:
    """The last finding ends with its paragraph, or with the one after its heading: closing remarks follow."""
    end = next((later for later in starts if later > start), 0)
    if not end:
        breaks = [at for at in range(start + 1, len(pieces)) if pieces[at].lead_in == "\n"]
        end = [*breaks[pieces[start].lead_in == "\n" :], len(pieces)][0]
    first, *rest = pieces[start:end]
    if match := _NUMBER.match(first.text):
        first = Piece(first.text[match.end() :])
    return [
        Piece(piece.text, lead_in="" if piece is first else piece.lead_in) for piece in (first, *rest) if piece.text
    ]


def _obey(findings: list[Finding], order: str) -> None:
    named = _named(" ".join(clauses(order)))
    for finding in findings:
        is_rest = has(order, "all") and finding.status == "open" and finding.number not in named
        is_meant = finding.number in named if named and not pattern("except").search(order) else is_rest
        if is_meant and has(order, "defer"):
            finding.status = "deferred"
        elif is_meant and has(order, "decline"):
            finding.status = "declined"
        elif is_meant and has(order, "fix"):
            finding.status = "asked"
