"""The agent's `Handoff:` notes, and the sentences that are worth quoting after their exchange has left the handoff."""

from itertools import takewhile

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import Fact, State, Task
from warmstart.text.clipping import clipped
from warmstart.text.excerpts import Need, Piece
from warmstart.text.patterns import deferred
from warmstart.text.sentences import asks, has, is_firm, pattern
from warmstart.text.terms import folded, mutual_overlap, overlap, subject, terms

# Each kind of note, and the kind of line that shows it.
LINE_KINDS = {
    "rule": "noted_rule", "decided": "reason", "next": "left",
    "rejected": "rejected", "worked": "worked", "failed": "failed",
}  # fmt: skip
# The kinds that the agent may drop, since they are its own words. Only earlier releases made `ruled_out` lines.
AGENTS = (*LINE_KINDS.values(), "from_narration", "from_reply", "ruled_out")
_OPPOSITE_NOTES = {"reason": "rejected", "rejected": "reason", "worked": "failed", "failed": "worked"}
_INLINE_ENTRY = deferred(r"\d{1,2}\. ")
_LONGEST = 240
_MOST_LEFT = 5
_SAME = 0.6


def take_setback(state: State, exchange: Exchange) -> None:
    """If the message seems to complain of recent work, mark both, so that they are quoted together for longer."""
    complaints = [text for text in exchange.message.own[:4] if has(text, "undo", "complaint") and is_firm(text)]
    edits = [earlier for earlier in state.recent[-3:] if earlier.files]
    if not complaints or not edits or exchange.role != "work":
        return
    work = edits[-1]
    if work is not state.recent[-1] and not subject(exchange.words) & terms(f"{work.words} {work.reply}"):
        return
    work.is_setback = True
    exchange.is_setback = True
    # A note that something worked outlasts its exchange, so the complaint must too.
    if any(fact.kind == "worked" and fact.at >= work.at for fact in state.facts):
        state.facts.append(Fact(exchange.at, "objection", clipped(complaints[0], _LONGEST)))


def keep_with_task(state: State, task: Task, exchange: Exchange) -> None:
    """As `exchange` begins another task, this one keeps what it had left open."""
    left = [fact.text for fact in state.facts if fact.kind == "left" and _is_latest_word(state, fact, exchange)]
    left += [clipped(todo.text, _LONGEST) for todo in state.todos if todo.status != "completed"]
    last = state.last_work
    if last and last.ending != "finished" and last.trail:
        left.append("Its last turn was cut off.")
    task.left = list(dict.fromkeys(left))[:_MOST_LEFT]
    state.facts = [fact for fact in state.facts if fact.kind != "left"]
    state.todos = ()


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    for task in state.tasks:
        # Once later work has gone back to that task, we no longer know what is left of it.
        if task.left and _is_taken_up(task, exchange):
            task.left = []
    state.facts = [fact for fact in state.facts if fact.kind != "left" or _is_latest_word(state, fact, exchange)]
    notes = turn.of_kind("note")
    found = [Fact(step.at, LINE_KINDS[step.topic], step.text) for step in notes if step.topic in LINE_KINDS]
    if exchange.role == "work":
        for step in turn.of_kind("narration", "conclusion"):
            kind = "from_narration" if step.kind == "narration" else "from_reply"
            found += [Fact(step.at, kind, text) for text in _possible_dead_ends(step.text)]
        if not any(fact.kind == "left" for fact in found):
            found += [Fact(exchange.at, "left", text) for text in _left_to_do(exchange.reply)]
    else:
        found = [fact for fact in found if fact.kind != "left"]
    kept = [old for old in state.facts if not any(_replaces(new, old) for new in found)]
    for step in notes:
        if step.topic == "drop":
            dropped = terms(step.text)
            kept = [
                fact for fact in kept if fact.kind not in AGENTS or mutual_overlap(terms(fact.text), dropped) < _SAME
            ]
    state.facts = kept + found


def _is_taken_up(task: Task, exchange: Exchange) -> bool:
    if not exchange.files:
        return False
    spoken = terms(f"{exchange.words} {exchange.reply}")
    names_it = any(overlap(subject(text), spoken) >= _SAME for text in task.left)
    is_back = bool(subject(exchange.words) & task.terms) and not set(task.files).isdisjoint(exchange.files)
    return names_it or is_back


def _possible_dead_ends(text: str) -> list[str]:
    """Sentences such as "it is not the cache". They are quoted without a label, since the wording proves nothing."""
    if not pattern("dead_end").search(folded(text).replace(". ", "\n")):  # Much cheaper than parsing every reply.
        return []
    found = []
    for piece in reply_pieces(text):
        sentence = piece.text
        if piece.need > Need.PROSE or not has(sentence, "dead_end"):
            continue
        is_doubtful = asks(sentence) or has(sentence, "hedge") or sentence.startswith("If ")
        stands_alone = subject(sentence) and len(terms(sentence)) > 1 and not sentence.endswith((":", "："))
        if stands_alone and not is_doubtful:
            found.append(clipped(sentence, _LONGEST))
    return found[:3]


def _left_to_do(reply: str) -> list[str]:
    """The sentences that say what is left, or the list after words such as "Next steps:"."""
    pieces = reply_pieces(reply)
    found = []
    for index, piece in enumerate(pieces):
        if piece.need > Need.PROSE or not has(piece.text, "left") or asks(piece.text):
            continue
        following = pieces[index + 1 :]
        is_a_label = not subject(piece.text) and not piece.text.endswith((".", "。"))
        if piece.text.endswith((":", "：")) or is_a_label:
            found += _entries_below(following)
        else:
            found.append(" ".join([piece.text, *_entries_on_the_same_line(following)]))
    return [clipped(text, _LONGEST) for text in dict.fromkeys(found) if not has(text, "nothing")][:_MOST_LEFT]


def _entries_below(pieces: tuple[Piece, ...]) -> list[str]:
    """The first sentence of each entry of a list, up to the next paragraph."""
    return [piece.text for piece in takewhile(lambda piece: piece.lead_in != "\n", pieces) if piece.lead_in]


def _entries_on_the_same_line(pieces: tuple[Piece, ...]) -> list[str]:
    """The rest of a list such as "Next steps: 1. Test it. 2. Ship it."."""
    same_line = takewhile(lambda piece: not piece.lead_in, pieces)
    return [piece.text for piece in same_line if _INLINE_ENTRY.match(piece.text)]


def _is_latest_word(state: State, left: Fact, exchange: Exchange) -> bool:
    """What the agent said was left is repeated under Next only until it comes up again, or two turns change files."""
    spoken = exchange.words
    if exchange.files:
        if any(earlier.files and earlier.at > left.at for earlier in state.recent):
            return False
        spoken += f" {exchange.reply}"
    return overlap(subject(left.text), terms(spoken)) < _SAME


def _replaces(new: Fact, old: Fact) -> bool:
    """Whether the new one repeats the old one, or is the agent's own opposite note: `failed` after `worked`."""
    if new.kind == old.kind:
        return new.kind == "left" or relation(new.text, old.text) == "same"
    if _OPPOSITE_NOTES.get(new.kind) != old.kind:
        return False
    # The reason, after the comma, differs even where the subject is the same.
    return mutual_overlap(terms(new.text.partition(",")[0]), terms(old.text.partition(",")[0])) >= 0.75
