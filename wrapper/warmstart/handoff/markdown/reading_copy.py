"""A session as a model reads it in order to summarise it: bounded, and fuller the later it is."""

from warmstart.handoff.markdown.quoted import ENDINGS, observed_in, trail_of
from warmstart.handoff.session.exchanges import Exchange, exchanges
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Session, Turn
from warmstart.text.excerpts import excerpt
from warmstart.text.tokens import estimate

MOST_TOKENS = 19_000
_MOST_EXCHANGES = 300
_LATEST = 3
# Bytes for an earlier exchange's message, reply and trail, from the fullest to the barest.
_SIZES = [(4000, 3000, 1200), (2500, 1500, 500), (1500, 800, 250), (900, 450, 0), (600, 250, 0), (350, 120, 0)]
_LATEST_SIZES = (4000, 4500, 4500)
_SPEAKERS = {"delegation": "Another agent", "summary": "The CLI's summary of earlier turns", "plan": "Approved plan"}


def reading_copy(session: Session) -> str:
    found = list(exchanges(session))[-_MOST_EXCHANGES:]
    latest = [_exchange(*pair, *_LATEST_SIZES) for pair in found[-_LATEST:]]
    room = MOST_TOKENS - estimate("\n\n".join(latest))
    for sizes in _SIZES:
        earlier = [_exchange(*pair, *sizes) for pair in found[:-_LATEST]]
        if (excess := sum(map(estimate, earlier)) + len(earlier) - room) <= 0:
            break
    is_cut = excess > 0
    while excess > 0 and len(earlier) > 1:
        excess -= estimate(earlier.pop(1))
    place = f"A session in {session.record.root}, on the branch {session.record.branch or '(unknown)'}."
    if is_cut:
        earlier.insert(1, "[Turns are left out here.]")
    return "\n\n".join([place, *earlier, *latest])


def _exchange(exchange: Exchange, turn: Turn, message: int, reply: int, trail: int) -> str:
    answers = "; ".join(f"{step.topic} {step.text}" for step in turn.of_kind("answer"))
    lines = {
        _SPEAKERS.get(exchange.via, "User"): excerpt(exchange.message.pieces, message),
        "Meanwhile the agent": excerpt(trail_of(exchange.trail), trail) if trail else "",
        "Asked, and the user answered": answers[:message],
        "Review findings": " ".join(step.text for step in turn.of_kind("finding"))[:reply],
        "Agent": excerpt(reply_pieces(exchange.reply), reply),
        "Agent's notes": " ".join(step.text for step in turn.of_kind("note"))[:reply],
        "Observed": observed_in(exchange),
        "Unfinished": ENDINGS.get(exchange.ending, ""),
    }
    return "\n".join(f"{label}: {text}" for label, text in lines.items() if text)
