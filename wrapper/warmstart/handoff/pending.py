"""What is left to do: an unfinished request, the task list, and what the agent said remains."""

from collections.abc import Iterator, Sequence

from warmstart.handoff.agreements import agreement_at
from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import item
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.handoff.words import overlap

_REQUEST_CHARACTERS = 330
_TODOS = 4


def pending(timeline: Sequence[Exchange], statements: Sequence[Statement], in_goal: set[str]) -> Iterator[Entry]:
    leading = [index for index, exchange in enumerate(timeline) if exchange.leads]
    if leading:
        yield from (one for one in _unfinished(timeline, statements, leading) if one.item.text not in in_goal)
        yield from _todos(timeline, leading)
        yield from _left_open(timeline, statements, leading)


def is_stale(timeline: Sequence[Exchange], turn: int, after: int = 2) -> bool:
    """Whether so much was done after a turn that what it left to do cannot be trusted."""
    return sum(exchange.worked for exchange in timeline[turn + 1 : turn + 200]) >= after


def _unfinished(timeline: Sequence[Exchange], statements: Sequence[Statement], leading: list[int]) -> Iterator[Entry]:
    """The last messages that got no conclusion. An earlier one counts while the later ones only steer."""
    room = _REQUEST_CHARACTERS
    for index in leading[:-4:-1]:
        exchange = timeline[index]
        if exchange.finished:
            return
        asked = [
            said for said in statements if said.turn == index and said.by_user and said.terms and not said.only_rules
        ]
        if len(asked) < 2 and (agreement := agreement_at(timeline, index)):
            yield Entry(item("open", agreement.text), Tier.NEXT, index, "user")
            return
        asked = [said for said in asked if len(said.terms) > 2 or not said.has("resume", "courtesy")]
        asked = [said for said in asked if not said.text.endswith((":", "：")) and not said.only_permits]
        for said in asked:
            if room > 0:
                yield Entry(item("open", said.text), Tier.NEXT, index, "user", said.position, "open")
            room -= len(said.text.encode())
        narration = [said for said in statements if said.turn == index and said.source == "narration"]
        for said in narration[-1:]:
            if len(said.terms) > 3:
                yield Entry(item("doing", said.text), Tier.CORE, index)
        if asked and exchange.turn.via not in ("steer", "feedback"):
            return


def _todos(timeline: Sequence[Exchange], leading: list[int]) -> Iterator[Entry]:
    for index in reversed(leading):
        for step in timeline[index].steps("todos"):
            if is_stale(timeline, index):
                return
            tasks = [line.partition(" ")[::2] for line in step.text.split("\n") if line]
            open_tasks = [(status, text) for status, text in tasks if status != "completed"]
            for position, (status, text) in enumerate(open_tasks[:_TODOS]):
                yield Entry(item("todo" if status == "pending" else "doing", text), Tier.NEXT, index, position=position)
            return


def _left_open(timeline: Sequence[Exchange], statements: Sequence[Statement], leading: list[int]) -> Iterator[Entry]:
    """An offer lasts until the user's next message. A remainder lasts until someone speaks of it again."""
    concluded = [index for index in leading if timeline[index].finished][-3:]
    recent = [said for said in statements if concluded and said.turn >= concluded[0] and said.source != "narration"]
    remainders = []
    for number, said in enumerate(recent):
        if said.source != "conclusion" or said.turn not in concluded or is_stale(timeline, said.turn):
            continue
        if not said.terms or said.text.endswith((":", "：")):
            continue
        is_offer = (
            said.turn == leading[-1] and said.position >= said.among - 2 and (said.has("offer") or said.sentence.asks)
        )
        is_taken_up = any(later.turn > said.turn and overlap(said.terms, later.terms) >= 0.4 for later in recent)
        if is_offer or (said.has("open") and not said.has("proposal", "hedge") and not is_taken_up):
            # "Want me to do that?" needs the sentence before it.
            needs_more = is_offer and (said.has("pointer") or len(said.terms) < 3)
            remainders += [
                *(one for one in recent[max(0, number - 1) : number] if needs_more and not one.by_user),
                said,
            ]
    for said in list(dict.fromkeys(remainders))[:-4:-1]:
        tier = Tier.NEXT if said.turn == concluded[-1] else Tier.CORE
        yield Entry(item("left", said.text), tier, said.turn, position=said.position, passage="left")
