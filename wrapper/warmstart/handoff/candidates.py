"""Which statements can stand in a handoff at all, however much room there is, and under what label."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from warmstart.handoff.sentences import followed_by, sentence
from warmstart.handoff.signals import COMMIT, Conversation
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange

_SHORT_MESSAGE = 230
_SETTLING = ("choice", "norm", "permit", "contrast", "objection", "undo", "reversal", "ban", "rule", "opinion")
_ONGOING = ("i’m ", "i'm ", "i am ", "i’ll", "now ")


def candidates(timeline: Sequence[Exchange], statements: Sequence[Statement]) -> Iterator[Statement]:
    # Commits are amended and rebased, so only the last ones named are likely to exist.
    commits = (said.turn for said in statements if said.source == "conclusion" and COMMIT.search(said.text))
    last_commit = max(commits, default=0)
    for (turn, source), group in groupby(statements, key=lambda said: (said.turn, said.source)):
        message = [said for said in group if turn >= last_commit or not COMMIT.search(said.text)]
        if source == "user":
            yield from _from_user(message, timeline[turn])
        elif source == "agreement":
            yield from (said for said in message if len(said.terms) > 2 and not timeline[turn].review)
        elif not timeline[turn].review:
            yield from (said for said in message if _is_report(said))


def kind(said: Statement, conversation: Conversation) -> str:
    if said.source == "agreement":
        return "decided"
    if said.by_user:
        return "stated" if said.has(*_SETTLING) and not said.sentence.asks and not said.has("hedge") else "asked"
    if "complaint" in conversation.reaction(said.turn) and said.has("done"):
        return "failed"
    explains = said.has("contrast", "bound", "choice") and not said.has("shipped", "verified", "open", "proposal")
    return "reason" if explains or said.source == "plan" else "claim"


def _from_user(message: list[Statement], exchange: Exchange) -> list[Statement]:
    """A short message is kept in one piece, since its sentences explain each other."""
    kept = [said for said in message if not said.is_rule and _is_remark(said)]
    if not exchange.leads:
        return [
            said for said in kept if said.has("choice", "permit") and not said.sentence.asks and not said.has("hedge")
        ]
    telling = [said for said in kept if not said.sentence.asks or said.has("request", "norm", "ban", "opinion")] or kept
    if len(telling) > 1 and sum(len(said.text.encode()) for said in telling) <= _SHORT_MESSAGE:
        whole = telling[0].text
        for said in telling[1:]:
            whole = followed_by(whole, said.text)
        kept = [replace(telling[0], sentence=sentence(whole), among=1)]
    return [said for said in kept if len(said.terms) > 1 or said.has("norm")]


def _is_remark(said: Statement) -> bool:
    is_musing = said.has("hedge") and not said.has("request", "norm", "ban")
    is_filler = said.has("resume", "courtesy") and len(said.terms) < 4
    return bool(said.terms) and not (is_musing or is_filler or said.text.endswith((":", "：")))


def _is_report(said: Statement) -> bool:
    """A whole sentence that states something, and needs no other to be understood."""
    if said.sentence.asks or said.has("offer", "narration", "hedge") or said.text.endswith((":", "：")):
        return False
    is_fragment = said.sentence.listed and (said.text[0].islower() or len(said.terms) < 4)
    is_name = said.text[0] == said.text[-1] == "`" and said.text.count("`") == 2
    if is_fragment or is_name or len(said.terms) < (4 if said.has("courtesy") else 2):
        return False
    if said.source == "narration":
        return said.has("cause", "failure", "contrast") and not said.text.lower().startswith(_ONGOING)
    return True
