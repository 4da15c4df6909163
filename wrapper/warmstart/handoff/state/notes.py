"""The agent's `Handoff:` notes, what it ruled out or left to do, and what the user made of its work."""

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import Fact, State
from warmstart.text.excerpts import Need, Piece, clipped
from warmstart.text.sentences import asks, has, pattern
from warmstart.text.terms import folded, overlap, subject, terms

# A note's kind, and that of its line. The lines without a label are the user's.
LINE_KINDS = {
    "rule": "noted_rule", "decided": "reason", "next": "left",
    "rejected": "rejected", "worked": "worked", "failed": "failed",
}  # fmt: skip
AGENTS = (*LINE_KINDS.values(), "ruled_out")
_OVERTURNS = {"reason": "rejected", "rejected": "reason", "worked": "failed", "failed": "worked"}
_LONGEST = 240
_SAME = 0.6


def take_verdict(state: State, exchange: Exchange) -> None:
    """Before the exchange joins the state: its message judges the work before it, and takes up what was left."""
    firm = [
        text for text in exchange.message.own[:4] if (not asks(text) or has(text, "request")) and not has(text, "hedge")
    ]
    judged = next((before for before in state.recent[:-4:-1] if before.files), None)
    if judged and exchange.role == "work" and any(has(text, "undo", "complaint") for text in firm):
        is_undone = any(has(text, "undo") for text in firm)
        if judged is state.recent[-1] or overlap(subject(exchange.words), terms(f"{judged.words} {judged.reply}")):
            is_done = is_undone and bool(exchange.trail or exchange.files)
            judged.verdict = "undone" if is_done else "unwanted" if is_undone else judged.verdict or "no_help"
            state.facts = [fact for fact in state.facts if not (fact.kind == "worked" and fact.at >= judged.at)]
            for finding in (one for one in state.findings if one.status == "fixed" and one.worked_at == judged.at):
                finding.status = "open"
    spoken = terms(f"{exchange.words} {exchange.reply if exchange.files else ''}")
    state.facts = [
        fact
        for fact in state.facts
        if fact.kind != "left" or not (overlap(subject(fact.text), spoken) >= _SAME or _is_stale(state, fact, exchange))
    ]


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    notes = turn.of_kind("note")
    found = [Fact(step.at, LINE_KINDS[step.topic], step.text) for step in notes if step.topic in LINE_KINDS]
    if exchange.role == "work":
        for step in turn.of_kind("narration", "conclusion"):
            found += [Fact(step.at, "ruled_out", text) for text in _dead_ends(step.text)]
        if not any(fact.kind == "left" for fact in found):
            found += [Fact(exchange.at, "left", text) for text in _left_to_do(exchange.reply)]
    else:
        found = [fact for fact in found if fact.kind != "left"]
    state.facts = [old for old in state.facts if not any(_replaces(new, old) for new in found)] + found
    # The agent can drop its own words, and nobody else's.
    for dropped in (terms(step.text) for step in notes if step.topic == "drop"):
        state.facts = [
            fact
            for fact in state.facts
            if fact.kind not in AGENTS
            or fact in found
            or max(overlap(terms(fact.text), dropped), overlap(dropped, terms(fact.text))) < _SAME
        ]


def _dead_ends(text: str) -> list[str]:
    if not pattern("dead_end").search(folded(text).replace(". ", "\n")):
        return []
    prose = (piece.text for piece in reply_pieces(text) if piece.need <= Need.PROSE)
    firm = (
        one for one in prose if has(one, "dead_end") and not (asks(one) or has(one, "hedge") or one.startswith("If "))
    )
    return [
        clipped(one, _LONGEST) for one in firm if subject(one) and len(terms(one)) > 1 and not one.endswith((":", "："))
    ][:3]


def _left_to_do(reply: str) -> list[str]:
    """The sentences that say so, or the list under a line such as "Next steps:"."""
    pieces, found = reply_pieces(reply), []
    for number, piece in enumerate(pieces):
        if piece.need <= Need.PROSE and has(piece.text, "left") and not asks(piece.text):
            is_lead_in = piece.text.endswith((":", "：")) or not subject(piece.text)
            found += _entries(pieces[number + 1 :]) if is_lead_in else [piece.text]
    return [clipped(text, _LONGEST) for text in dict.fromkeys(found)][:5]


def _entries(pieces: tuple[Piece, ...]) -> list[str]:
    end = next((number for number, piece in enumerate(pieces) if piece.lead_in == "\n"), len(pieces))
    return [piece.text for piece in pieces[:end] if piece.lead_in]


def _is_stale(state: State, fact: Fact, exchange: Exchange) -> bool:
    """After two more rounds of work, what was left to do cannot be trusted."""
    return bool(exchange.files) and any(before.files and before.at > fact.at for before in state.recent)


def _replaces(new: Fact, old: Fact) -> bool:
    if new.kind == old.kind:
        return new.kind == "left" or relation(new.text, old.text) != "unrelated"
    if _OVERTURNS.get(new.kind) != old.kind:
        return False
    first, second = (terms(fact.text.partition(",")[0]) for fact in (new, old))
    return max(overlap(first, second), overlap(second, first)) >= 0.75
