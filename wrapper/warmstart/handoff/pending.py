"""What is left to do: an unfinished request, the task list, and what the agent said remains."""

from collections.abc import Iterator, Sequence

from warmstart.handoff.agreements import agreement_at
from warmstart.handoff.compare import stance
from warmstart.handoff.entries import AFTER_REPLY, Entry, Tier
from warmstart.handoff.items import item
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange, is_stale
from warmstart.text.sentences import sentence
from warmstart.text.terms import overlap

_REQUEST_BYTES = 420
_TODOS = 4
_REMAINDERS = 3
_REPEAT = 0.75


def pending(timeline: Sequence[Exchange], statements: Sequence[Statement], in_goal: set[str]) -> Iterator[Entry]:
    leading = [index for index, exchange in enumerate(timeline) if exchange.leads]
    if not leading:
        return
    found = [*_unfinished(timeline, statements, leading), *_todos(timeline, leading)]
    covered: frozenset[str] = frozenset()
    for entry in [*found, *_left_open(timeline, statements, leading)]:
        terms = sentence(entry.item.text).terms
        if entry.item.text not in in_goal and (entry.item.kind == "open" or overlap(terms, covered) < _REPEAT):
            yield entry
        covered |= terms if entry.item.section == "Next" else frozenset()


def _unfinished(timeline: Sequence[Exchange], statements: Sequence[Statement], leading: list[int]) -> Iterator[Entry]:
    """The last messages that got no conclusion. An earlier one counts while the later ones only steer."""
    room = _REQUEST_BYTES
    for index in leading[:-4:-1]:
        exchange, spoken = timeline[index], [said for said in statements if said.turn == index]
        if exchange.finished:
            return
        last_words = [said for said in spoken if said.source == "narration"][-1:]
        yield from (
            Entry(item("doing", said.text), Tier.CORE, index, position=AFTER_REPLY)
            for said in last_words
            if len(said.terms) > 3
        )
        asked = [said for said in spoken if said.by_user and _asks_for_work(said)]
        if len(asked) < 2 and (agreement := agreement_at(timeline, index)):
            yield Entry(item("open", agreement.text), Tier.NEXT, index, "user")
            return
        for said in asked:
            if room > 0:
                yield Entry(item("open", said.text), Tier.NEXT, index, "user", said.position, "open")
            room -= len(said.text.encode())
        if asked and exchange.turn.via not in ("steer", "feedback"):
            return


def _asks_for_work(said: Statement) -> bool:
    if said.is_rule:
        return not said.only_rules or (said.has("ban") and len(stance(said.text).wanted) > 2)
    is_filler = len(said.terms) < 3 and said.has("resume", "courtesy")
    return bool(said.terms) and not (is_filler or said.sentence.leads_in or said.only_permits)


def _todos(timeline: Sequence[Exchange], leading: list[int]) -> Iterator[Entry]:
    index = next((index for index in reversed(leading) if timeline[index].steps("todos")), None)
    if index is None or is_stale(timeline, index):
        return
    tasks = [line.partition(" ") for line in timeline[index].steps("todos")[-1].text.split("\n") if line]
    open_tasks = [(status, text) for status, _, text in tasks if status != "completed"]
    for position, (status, text) in enumerate(open_tasks[:_TODOS]):
        kind = "todo" if status == "pending" else "doing"
        yield Entry(item(kind, text), Tier.NEXT, index, position=AFTER_REPLY + position)


def _left_open(timeline: Sequence[Exchange], statements: Sequence[Statement], leading: list[int]) -> Iterator[Entry]:
    """An offer lasts until the user's next message. A remainder lasts until someone speaks of it again."""
    concluded = {said.turn for said in statements if said.source == "conclusion" and timeline[said.turn].leads}
    fresh = [turn for turn in sorted(concluded)[-_REMAINDERS:] if not is_stale(timeline, turn)]
    recent = [said for said in statements if said.turn in fresh and said.source != "narration"]
    remainders: list[Statement] = []
    for number, said in enumerate(recent):
        if said.source != "conclusion" or not said.terms or said.sentence.leads_in:
            continue
        if said.turn == leading[-1] and said.position >= said.among - 2 and (said.has("offer") or said.sentence.asks):
            # "Want me to do that?" needs the sentence before it.
            needs_more = said.position > 0 and (said.has("pointer") or len(said.terms) < 3)
            remainders += recent[number - 1 : number + 1] if needs_more and number else [said]
        elif (
            said.has("open")
            and not said.has("proposal", "hedge", "offer", "narration", "attempt")
            and not _is_taken_up(said, recent[number:])
        ):
            remainders.append(said)
    for said in list(dict.fromkeys(remainders))[: -_REMAINDERS - 1 : -1]:
        yield Entry(item("left", said.text), Tier.NEXT, said.turn, position=said.position, passage="left")


def _is_taken_up(said: Statement, following: Sequence[Statement]) -> bool:
    others = (later for later in following if later.turn > said.turn and (not later.by_user or later.has("request")))
    return any(overlap(said.terms, later.terms) >= 0.4 for later in others)
