"""Text that the user has erased from a project. It is recognised by a salted digest, and is not itself kept."""

import hashlib
import unicodedata
from collections.abc import Iterator
from typing import Any

from warmstart.launcher import files
from warmstart.text.redact import replaced

MARK = "[erased]"
SHAPE = {"marks": [{"salt": str, "length": int, "hint": str, "digest": str}]}
LIST_IS_LOST = "the list of erased texts was damaged, so they can come back. Erase them again:  agent erase TEXT"
# A shorter text counts only as a whole word, or erasing "Ann" would break "planning".
WHOLE_WORD_BELOW = 6
# "Acme Corp" is also found as acme-corp, AcmeCorp and **Acme** Corp.
_SEPARATORS = dict.fromkeys(map(ord, " \t\r\n\xa0\u3000-_*`"))
_HINT_CHARACTERS = 6


class Erased:
    def __init__(self, marks: list[dict[str, Any]]) -> None:
        self.marks = list(marks)

    def add(self, text: str) -> None:
        for form in {folded(unicodedata.normalize(name, text)) for name in ("NFC", "NFD")}:
            salt = files.new_id()
            hint = _coarse(form[:_HINT_CHARACTERS], salt).hex()
            self.marks.append({"salt": salt, "length": len(form), "hint": hint, "digest": _digest(form, salt)})

    def spans(self, text: str) -> list[tuple[int, int]]:
        letters = folded(text) if self.marks else ""
        if not (found := sorted(span for mark in self.marks for span in _find(letters, mark))):
            return []
        places = [place for place, character in enumerate(text) if ord(character) not in _SEPARATORS]
        spans = ((places[start], places[end - 1] + 1, end - start) for start, end in found)
        return [(start, end) for start, end, size in spans if size >= WHOLE_WORD_BELOW or _is_word(text, start, end)]

    def scrubbed(self, text: str) -> str:
        if not (spans := self.spans(text)):
            return text
        return replaced(text, spans, MARK)


def folded(text: str) -> str:
    """Lower-case the text and remove separators."""
    return text.replace("İ", "i").lower().replace("ς", "σ").translate(_SEPARATORS)


def _find(letters: str, mark: dict[str, Any]) -> Iterator[tuple[int, int]]:
    coarse, hint, start = _coarse(letters, mark["salt"]), bytes.fromhex(mark["hint"]), -1
    while (start := coarse.find(hint, start + 1)) >= 0:
        if _digest(letters[start : start + mark["length"]], mark["salt"]) == mark["digest"]:
            yield start, start + mark["length"]


def _coarse(letters: str, salt: str) -> bytes:
    """Two bits of each character: enough to rule out most places quickly, and too little to give the text away."""
    factor = int(salt[:4], 16) | 1
    table = bytes(code * factor >> 6 & 3 for code in range(256))
    return letters.encode("utf-32-le", "surrogatepass")[::4].translate(table)


def _digest(letters: str, salt: str) -> str:
    return hashlib.sha256((salt + letters).encode(errors="replace")).hexdigest()


def _is_word(text: str, start: int, end: int) -> bool:
    edges = (text[max(start - 1, 0) : start + 1] if start else "", text[end - 1 : end + 1])
    return not any(len(pair) == 2 and pair.isascii() and pair.isalpha() for pair in edges)
