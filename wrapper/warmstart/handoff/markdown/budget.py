"""Fits lines into a budget. A quotation can come in several sizes, each with its own claim to room."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from msgspec import Struct

from warmstart.handoff.markdown.page import KINDS, OBSERVED_RANK, Item, item, line_of
from warmstart.text.excerpts import Need, Piece, laid_out, within
from warmstart.text.tokens import estimate

WHOLE = 1 << 20
_SHORTEST_LINE = 4
# Further rules of other people wait until the user's own notes and latest work have room.
_OTHERS_RULES_FIRST = 10


class Rank(IntEnum):
    """Room is given in this order, and within a rank to the newest first."""

    GOAL = 0
    RULES = 1
    NEXT = 2
    STOPPED = 3
    OBSERVED = OBSERVED_RANK
    SETTLED = 5
    RECENT = 6
    SAID = 7
    FULLER = 8
    EARLIER = 9
    WHOLE = 10
    SPARE = 11


class Line(Struct):
    kind: str
    at: float
    pieces: tuple[Piece, ...]
    sizes: Sequence[tuple[Rank, int]]
    """How many bytes of it to quote, from each rank on."""
    before: str = ""
    after: str = ""
    paths: Sequence[str] = ()
    by: str = "agent"
    """`user` in a message, `person` through an edit."""
    author: str = ""
    """Set if it is another person's."""
    is_imported: bool = False
    needs_its_place: bool = False
    """It is a message that means something only after the reply before it."""
    ends_with_task: bool = False
    """It is a rule that does not say that it lasts."""
    is_extract: bool = False
    """It is one sentence of a message or a reply, and is left out where a fuller quotation has it."""

    @property
    def section(self) -> str:
        return KINDS[self.kind][0]

    def text(self, size: int = WHOLE) -> str:
        """On one line."""
        return self.laid_out(size).replace("\n", " ")

    def laid_out(self, size: int = WHOLE) -> str:
        return self.before + laid_out(self.pieces if size == WHOLE else within(self.pieces, size)) + self.after


def fixed(kind: str, at: float, text: str, rank: Rank, by: str = "agent") -> Line:
    """A line that stands whole or not at all."""
    return Line(kind, at, (Piece(text, Need.LEAD),), [(rank, WHOLE)], by=by)


def fitted(lines: Sequence[Line], tokens: int, characters: int) -> list[tuple[Line, Item]]:
    """Those that get room, each as it is shown, in the order of `lines`."""
    chosen: dict[int, Item] = {}
    sections: set[str] = set()
    closed: set[tuple[Rank, str]] = set()
    for rank, number, size in _claims(lines):
        line, old = lines[number], chosen.get(number)
        if tokens < _SHORTEST_LINE or (rank, line.section) in closed:
            continue
        new = item(line.kind, line.laid_out(size))
        if not new["text"] or (old and len(new["text"]) <= len(old["text"])):
            continue
        new["rank"] = old["rank"] if old else rank.value
        new["tokens"] = estimate(f"- {line_of(new)}\n") + 1
        heading = "" if line.section in sections else f"\n## {line.section}\n"
        more_tokens = new["tokens"] - (old["tokens"] if old else 0) + estimate(heading)
        more_characters = _characters(new) - (_characters(old) if old else 0) + len(heading)
        if more_tokens <= tokens and more_characters <= characters:
            new["at"] = line.at
            if line.paths:
                new["paths"] = list(line.paths)
            chosen[number] = new
            tokens -= more_tokens
            characters -= more_characters
            sections.add(line.section)
        elif not old and line.kind in ("said", "user", "task"):
            closed.add((rank, line.section))  # With a later message missing, an older one could mislead.
    return [(lines[number], chosen[number]) for number in sorted(chosen)]


def _characters(shown: Item) -> int:
    return len(f"- {line_of(shown)}\n")


def _claims(lines: Sequence[Line]) -> Iterable[tuple[Rank, int, int]]:
    """Each size of each line, as its rank, the line's index and the size, in the order in which they get room."""
    claims = [(rank, number, size) for number, line in enumerate(lines) for rank, size in line.sizes]
    others_rules = sorted((line.at, number) for number, line in enumerate(lines) if line.kind == "others_rule")
    waiting = {number for _, number in others_rules[:-_OTHERS_RULES_FIRST]}
    claims = [(max(rank, Rank.SAID) if number in waiting else rank, number, size) for rank, number, size in claims]

    def order(claim: tuple[Rank, int, int]) -> tuple[object, ...]:
        rank, number, _ = claim
        # However many rules another person sends, the user's own get room first.
        return rank, rank == Rank.RULES and bool(lines[number].author), -lines[number].at, number

    return sorted(claims, key=order)
