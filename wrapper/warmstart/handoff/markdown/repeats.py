"""Has a handoff say each thing once. A sentence stays where it tells the most, and is cut from the other quotations."""

from collections.abc import Sequence

from msgspec.structs import replace

from warmstart.handoff.markdown.budget import Line, Rank, fixed
from warmstart.handoff.markdown.page import Item, inline
from warmstart.text.clipping import CUT
from warmstart.text.excerpts import Need, Piece
from warmstart.text.sentences import has, sentences
from warmstart.text.terms import subject, terms

Shown = Sequence[tuple[Line, Item]]

# A sentence that stands in one of these sections is cut from the user's messages, or from the agent's replies.
_KEEPING = ("Goal", "Rules", "Decisions", "Next")
_MESSAGES = ("user", "said", "last_user")
_REPLIES = ("claim", "last_reply")
_FEW_TERMS = 2


def without_repeats(lines: Sequence[Line], shown: Shown) -> list[Line]:
    """`shown` is how `lines` fit the budget as they are."""
    kept = [(line, inline(item["text"])) for line, item in shown if _keeps(line)]
    users = [(line, text) for line, text in kept if line.by != "agent"]
    first = min((line.at for line in lines if line.kind in _MESSAGES), default=0)
    gone: dict[float, str] = {}
    result = []
    for line in lines:
        if line.kind in _MESSAGES and line.by == "user" and not _stands_whole(line):
            if pieces := _cut(line.pieces, _elsewhere(line, users)):
                result.append(replace(line, pieces=pieces))
                continue
            gone[line.at] = next((other.section for other, _ in reversed(users) if other.at == line.at), "Rules")
            if line.kind == "last_user":
                pointer = f"The user's last message is the latest under {gone[line.at]}."
                result.append(fixed("stopped", line.at, pointer, Rank.STOPPED))
        elif line.kind in _REPLIES and not line.is_extract:
            left = [text for other, text in kept if other.at == line.at and other.section not in ("Goal", "Rules")]
            before = line.before
            if line.kind == "claim" and gone.get(line.at) == "Goal" and line.at > first:
                before = "(on the goal) "
            if pieces := _cut(line.pieces, left):
                result.append(replace(line, pieces=pieces, before=before))
        else:
            result.append(line)
    return result


def without_extracts(shown: Shown) -> list[Item]:
    """Leaves out each single sentence, and each document's name, that a fuller quotation has too."""
    quoted = " ".join(item["text"] for line, item in shown if line.kind != "document")
    shown = [(line, item) for line, item in shown if line.kind != "document" or item["text"] not in quoted]
    return [item for line, item in shown if not (line.is_extract and _is_in_its_source(line, shown))]


def _keeps(line: Line) -> bool:
    return (line.section in _KEEPING or line.kind == "task") and not line.is_extract


def _stands_whole(line: Line) -> bool:
    return line.is_extract or line.ends_with_task or line.needs_its_place


def _elsewhere(line: Line, kept: list[tuple[Line, str]]) -> list[str]:
    """The texts that have sentences of this message. A rule such as "don't do that again" still needs its message."""
    texts = []
    for other, text in kept:
        needs_message = other.section == "Rules" and has(text, "pointer") and len(subject(text)) <= _FEW_TERMS
        if needs_message:
            continue
        if other.at == line.at:
            texts.append(text)
        elif other.section == "Rules":  # Only whole: "push to main" is no repeat of "Never push to main".
            within = [piece.text for piece in line.pieces if piece.text in text]
            texts += [sentence for sentence in within if sentence in sentences(text)]
    return texts


def _cut(pieces: tuple[Piece, ...], elsewhere: list[str]) -> tuple[Piece, ...]:
    """Without the pieces that stand in one of those texts. Empty if nothing of substance is left."""
    is_cut = [bool(terms(piece.text)) and any(piece.text in text for text in elsewhere) for piece in pieces]
    if not any(is_cut):
        return pieces
    result: list[Piece] = []
    for piece, goes in zip(pieces, is_cut, strict=True):
        if not goes:
            result.append(piece)
        elif not result or result[-1].text != CUT:
            result.append(Piece(CUT, Need.KEY))
    if is_cut[0] and len(result) > 1 and result[1].need <= Need.PROSE:  # What is left reads well by itself.
        del result[0]
    if result and result[-1].text == CUT:
        result.pop()
        if result and result[-1].text.endswith((":", "：")):  # It led in to the list that was cut.
            result.pop()
    return tuple(result) if any(terms(piece.text) for piece in result) else ()


def _is_in_its_source(line: Line, shown: Shown) -> bool:
    """The user's sentence counts only in its own message."""
    for other, quotation in shown:
        if other.is_extract or other.section == "Goal":  # The goal stands above the rules, so it shows no order.
            continue
        is_source = other.by == line.by and (line.by == "agent" or other.at == line.at)
        if is_source and line.text() in inline(quotation["text"]):
            return True
    return False
