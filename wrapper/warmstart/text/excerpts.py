"""Quotes a text within a size. It is cut between sentences, and each cut is marked."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from msgspec import Struct

from warmstart.text.blocks import Block
from warmstart.text.clipping import CUT, clipped
from warmstart.text.patterns import deferred
from warmstart.text.sentences import sentences

_SHORTEST_CLIP = 90
_LONGEST_PIECE = 1500
_SHORT_LEAD_IN = 40
_TELLING_OUTPUT = deferred(r"(?i)\b(?:error|fail|fatal|panic|pass\b|passed)")


class Need(IntEnum):
    """The order in which pieces get room."""

    LEAD = 0
    KEY = 1
    PROSE = 2
    PASTED = 3
    BULK = 4


class Piece(Struct, array_like=True, frozen=True):
    text: str
    need: int = Need.PROSE
    lead_in: str = ""
    """What sets it off from the piece before: a list's marker, or a line break."""


def pieces_of(block: Block, need: Need) -> list[Piece]:
    """Prose by the sentence, and all else by the line. The lines of a log that tell its result come first."""
    if block.kind in ("prose", "heading"):
        found = [(text, need) for text in sentences(block.text)]
    else:
        lines = (" ".join(line.split()) for line in block.text.split("\n"))
        found = [(line, Need.PASTED if _TELLING_OUTPUT.search(line) else Need.BULK) for line in lines if line]
    first = block.marker or "\n"
    return [
        Piece(text, need, first if not number else "" if block.kind == "prose" else "\n")
        for number, (text, need) in enumerate(found)
    ]


def within(pieces: Sequence[Piece], size: int) -> tuple[Piece, ...]:
    """The pieces that an excerpt of `size` bytes has. Bytes follow tokens more closely than characters do."""
    kept: dict[int, Piece] = {}
    full: set[int] = set()
    for number in sorted(range(len(pieces)), key=lambda number: pieces[number].need):
        piece = pieces[number]
        cost = len(piece.text.encode()) + 2
        if piece.need in full or (piece.need > Need.PROSE and Need.PROSE in full):
            continue
        if cost <= min(size, _LONGEST_PIECE):
            kept[number], size = piece, size - cost
        elif piece.need != Need.KEY or not kept:
            full.add(piece.need)
            if not kept or size > _SHORTEST_CLIP:
                kept[number] = Piece(clipped(piece.text, min(size, _LONGEST_PIECE)), piece.need, piece.lead_in)
                size -= len(kept[number].text.encode())
    # A lead-in such as "Two things changed:" says nothing once all that it leads in to is cut.
    for number, piece in sorted(kept.items(), reverse=True):
        is_bare = piece.text.endswith((":", "：")) and number + 1 < len(pieces) and number + 1 not in kept
        if is_bare and len(piece.text) < _SHORT_LEAD_IN and len(kept) > 1:
            del kept[number]
    gaps = (number for number in range(len(pieces)) if number not in kept and (not number or number - 1 in kept))
    marks = {n: Piece(CUT, Need.BULK) for n in gaps if not (n and kept[n - 1].text.endswith(CUT))}
    return tuple(piece for _, piece in sorted((kept | marks).items()))


def laid_out(pieces: Iterable[Piece]) -> str:
    """Each paragraph, and each entry of a list, starts a line."""
    parts: list[str] = []
    for piece in pieces:
        if piece.text == CUT and parts and parts[-1].endswith(CUT):
            continue
        is_entry = piece.lead_in not in ("", "\n")
        if is_entry and (parts or piece.lead_in[0].isdecimal()):
            parts.append(f"\n{piece.lead_in} ")
        elif parts and piece.lead_in:
            parts.append("\n")
        elif parts and parts[-1][-1] not in "。！？":
            parts.append(" ")
        parts.append(piece.text)
    return "".join(parts).strip()


def joined(pieces: Iterable[Piece]) -> str:
    """On one line."""
    return laid_out(pieces).replace("\n", " ")


def excerpt(pieces: Sequence[Piece], size: int) -> str:
    return joined(within(pieces, size))
