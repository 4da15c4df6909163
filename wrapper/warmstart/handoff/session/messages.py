"""Tells the user's own words from what they pasted, and prepares both sides' text for quoting."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from warmstart.handoff.session.pastes import split_message
from warmstart.text.blocks import blocks
from warmstart.text.excerpts import Need, Piece, pieces_of, within
from warmstart.text.patterns import deferred
from warmstart.text.sentences import has, pattern
from warmstart.text.terms import folded, plain

LONGEST_QUOTE = 4000
_SHORTEST_ECHO = 30
# Of a longer message only these many characters are parsed, from its start and from its end. The history has it all.
_HEAD, _TAIL = 30_000, 10_000
_FENCE = deferred(r"(?m)^ {0,3}(?:```|~~~).{0,200}")
# An app's tags have names that are no HTML: two words, or one of a few.
_WRAPPER = deferred(
    r"(?ms)^<([a-z]+[_-][\w-]{1,40}|system|instructions?|context)(?: [^<>\n]{0,200})?>(?:(.*?)</\1>|.*)"
)
_REQUEST_TAG = deferred(r"user|request|query|prompt|task")
_LINK = deferred(r"\[([^\[\]]{1,200})\]\((?:[^()\s]|\([^()\s]{0,80}\)){1,400}\)")
_EMPHASIS = deferred(r"(`[^`]{0,200}`)|\*\*")


class Message(Struct, frozen=True, omit_defaults=True):
    pieces: tuple[Piece, ...] = ()
    own: tuple[str, ...] = ()
    """The sentences that are the user's own. A list's entry carries a lead-in that makes it a rule."""
    is_paste: bool = False
    """Its own words came as a paste, so they bind less than typed ones."""
    is_document: bool = False
    """All of it seems to have been written by someone else, so none of it binds."""

    @property
    def binding(self) -> tuple[str, ...]:
        """The sentences that can set a rule, give a permission, or make a choice."""
        return () if self.is_document else self.own


def message_of(text: str, earlier_replies: Sequence[str] = ()) -> Message:
    text, is_wrapped = _unwrapped(text)
    found = blocks(text := _ends_of(text))
    is_paste = len(found) == 1 and found[0].kind == "code"
    found, pasted = split_message(found[0].text if is_paste else text)
    # With no other words, the document is the request. It is still no source of rules.
    is_document = is_wrapped or (bool(pasted) and len(pasted) == len(found))
    if is_document:
        pasted = range(0)
    pieces: list[Piece] = []
    own: list[str] = []
    lead_in = ""
    for number, block in enumerate(found):
        is_own = number not in pasted and block.kind in ("prose", "heading")
        for piece in pieces_of(block, Need.PROSE if is_own else Need.PASTED):
            # Users paste the agent's sentence back in order to question it.
            if (
                is_own
                and len(piece.text) > _SHORTEST_ECHO
                and any(plain(piece.text) in plain(reply) for reply in earlier_replies)
            ):
                piece = replace(piece, need=Need.PASTED)
            elif is_own:
                own.append(f"{lead_in}: {piece.text}" if block.marker and lead_in else piece.text)
            pieces.append(piece)
        if not block.depth:
            lead_in = block.text.rstrip(":：") if len(block.text) < 20 and has(block.text, "list_of_rules") else ""
    return Message(within(_with_ends_first(pieces), LONGEST_QUOTE), tuple(own), is_paste or is_document, is_document)


@lru_cache(maxsize=256)
def reply_pieces(text: str) -> tuple[Piece, ...]:
    """Without link targets and bold marks. The verdict, the caveats and a closing question get room first."""
    pieces: list[Piece] = []
    for block in blocks(text):
        if block.kind != "code":
            block = block._replace(text=_EMPHASIS.sub(r"\1", _LINK.sub(r"\1", block.text)))
        if block.kind == "code" and len(block.text) < 100:
            block = block._replace(kind="heading", text=f"`{' '.join(block.text.split())}`")
        pieces += [piece for piece in pieces_of(block, Need.PROSE) if piece.text.strip("|-: ")]
    lead = 0
    for number, piece in enumerate(pieces):
        if piece.need == Need.PROSE and (lead < 50 or (number >= len(pieces) - 2 and is_open_question(piece.text))):
            pieces[number] = replace(piece, need=Need.LEAD)
            lead += len(piece.text.encode())
        elif piece.need == Need.PROSE and piece.lead_in in ("", "\n") and pattern("caveat").search(folded(piece.text)):
            pieces[number] = replace(piece, need=Need.KEY)
    return tuple(pieces)


def is_open_question(sentence: str) -> bool:
    return sentence.rstrip("*)").endswith(("?", "？")) or has(sentence, "offer")


def _unwrapped(text: str) -> tuple[str, bool]:
    """An app can put its own instructions around the user's message, in tags. The flag says that it is all theirs."""

    def inner(match: re.Match[str]) -> str:
        return match[0] if match[2] is None else match[2] if _REQUEST_TAG.search(match[1]) else ""

    if not (text.startswith("<") or text.endswith(">")):
        return text, False
    own = _WRAPPER.sub(inner, text).strip()
    return own or text, not own


def _ends_of(text: str) -> str:
    """The fences of the middle stay, so that what is quoted at the end is still quoted."""
    if len(text) <= _HEAD + _TAIL:
        return text
    start = text.find("\n", len(text) - _TAIL) + 1 or len(text) - _TAIL
    end = text.rfind("\n", 0, _HEAD) + 1 or _HEAD
    fences = _FENCE.findall(text, end, start)
    is_known = len(fences) < 1000
    return "\n".join([text[:end].rstrip(), "…", *([*fences, text[start:]] if is_known else [])])


def _with_ends_first(pieces: list[Piece]) -> list[Piece]:
    """People say what they want at the start of a message, or at its end."""
    prose = [number for number, piece in enumerate(pieces) if piece.need == Need.PROSE]
    opening = prose[: 1 + any(len(pieces[number].text) < _SHORTEST_ECHO for number in prose[:1])]
    for number in {*opening, *prose[-1:]}:
        pieces[number] = replace(pieces[number], need=Need.LEAD if number in opening else Need.KEY)
    return pieces
