"""Which statements can stand in a handoff at all, however much room there is, and under what label."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from warmstart.handoff.signals import COMMIT, Conversation
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.text.sentences import followed_by, sentence

_SHORT_MESSAGE = 230
_SHORTEST_UNSTOPPED = 40
_FEWEST_TERMS = 3
_SETTLING = ("choice", "permit", "contrast", "undo", "reversal", "ban", "rule")
_KINDS = {"agreement": "decided", "narration": "interim", "plan": "reason", "proposal": "proposed"}


def candidates(
    timeline: Sequence[Exchange], statements: Sequence[Statement], conversation: Conversation
) -> Iterator[Statement]:
    # Commits are amended and rebased, so only the last ones named are likely to exist.
    commits = (said.turn for said in statements if said.source == "conclusion" and COMMIT.search(said.text))
    last_commit = max(commits, default=0)
    answers = {said.turn: said.text for said in statements if said.source == "agreement"}
    statements = [said for said in statements if not answers.get(said.turn, "").endswith(f"“{said.text}”")]
    for (turn, source), group in groupby(statements, key=lambda said: (said.turn, said.source)):
        message = [said for said in group if turn >= last_commit or source == "user" or not COMMIT.search(said.text)]
        if source == "user":
            yield from _from_user(message, timeline[turn])
        elif source == "agreement":
            yield from (said for said in message if len(said.terms) > 2 and not _is_done_chore(said, timeline[turn]))
        elif not timeline[turn].review:
            yield from (said for said in message if _is_report(said) and _still_stands(said, conversation))


def kind(said: Statement, conversation: Conversation) -> str:
    if said.source == "user":
        settles = said.has(*_SETTLING) or (said.has("norm") and not said.has("request"))
        return "stated" if settles and not said.sentence.asks and not said.has("hedge") else "asked"
    if said.source != "conclusion":
        return _KINDS[said.source]
    if conversation.is_disputed(said) and (said.has("done") or conversation.is_refuted(said)):
        return "disputed"
    if said.has("attempt") and said.has("failure", "complaint"):
        return "failed"
    explains = said.has("contrast", "choice") or (said.has("bound") and said.has("cause"))
    return "reason" if explains and not said.has("shipped", "verified", "open") else "claim"


def _from_user(message: list[Statement], exchange: Exchange) -> list[Statement]:
    """A short message is kept in one piece, since its sentences explain each other."""
    kept = [said for said in message if not said.is_rule and _is_remark(said)]
    if exchange.worked and exchange.finished:
        kept = [said for said in kept if not (said.has("complaint") and len(said.terms) < 6)]
    if not exchange.leads:
        firm = [said for said in kept if not said.sentence.asks and not said.has("hedge")]
        is_errand = exchange.aside and not any(said.sentence.asks for said in message)
        kept = [said for said in firm if is_errand or said.has("choice", "permit")]
    # A plain question is worth nothing without its answer, and the answer repeats it.
    kept = [said for said in kept if not said.sentence.asks or said.has("request", "norm", "opinion", *_SETTLING)]
    if len(kept) > 1 and sum(len(said.text.encode()) for said in kept) <= _SHORT_MESSAGE:
        whole = kept[0].text
        for said in kept[1:]:
            whole = followed_by(whole, said.text)
        kept = [replace(kept[0], sentence=sentence(whole), among=1)]
    fewest = _FEWEST_TERMS if exchange.finished and exchange.leads else 2
    return [said for said in kept if len(said.terms) >= fewest or said.has("norm", *_SETTLING)]


def _is_done_chore(agreement: Statement, exchange: Exchange) -> bool:
    """A yes to "Shall I commit?" decides nothing for later."""
    return agreement.has("chore") and exchange.finished and not exchange.steps("answer")


def _is_remark(said: Statement) -> bool:
    is_musing = said.has("hedge") and not said.has("request", "norm", "ban")
    is_filler = said.has("resume", "courtesy", "chore") and len(said.terms) < 4 and not said.has("norm")
    is_command = said.text.startswith("/") and " " not in said.text
    return bool(said.terms) and not (is_command or is_musing or is_filler or said.sentence.leads_in)


def _is_report(said: Statement) -> bool:
    """A whole sentence that states something, and needs no other to be understood."""
    if said.sentence.asks or said.has("offer", "narration", "hedge") or said.sentence.leads_in:
        return False
    opener = said.text.partition(" ")[0]
    continues = said.position > 0 and opener.isalpha() and opener.islower() and opener.isascii()
    is_caption = said.among > 3 and said.text[-1].isalnum() and len(said.text.encode()) < _SHORTEST_UNSTOPPED
    is_fragment = continues or (said.sentence.listed and len(said.terms) < 4) or is_caption
    is_name = said.text[0] == said.text[-1] == "`" and said.text.count("`") == 2
    if is_fragment or is_name or len(said.terms) < (4 if said.has("courtesy") else 3 if said.has("chore") else 2):
        return False
    if said.source == "narration":
        return said.has("cause", "failure", "contrast") and not said.has("personal")
    return True


def _still_stands(said: Statement, conversation: Conversation) -> bool:
    """A suggestion stands if it was accepted or is still open, a claim until it is undone, and a dead end for good."""
    if conversation.is_option(said):
        return False
    if said.has("attempt") and said.has("failure", "complaint"):
        return True
    if said.has("proposal", "advice") and said.source == "conclusion":
        return conversation.is_accepted(said) or conversation.is_in_last_reply(said)
    return not conversation.is_undone(said) and not (said.has("still", "open") and conversation.is_revisited(said))
