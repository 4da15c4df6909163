"""Takes the lines that the user dropped from a handoff out of the sessions that they came from."""

from collections.abc import Sequence

from warmstart.text.clipping import CUT
from warmstart.text.sentences import sentences
from warmstart.text.terms import overlap, plain, terms

# A quotation has lost its links and marks, so it need not match word for word.
_MOSTLY = 0.75


class Dropped:
    def __init__(self, lines: Sequence[str], still_shown: Sequence[str]) -> None:
        self._lines = list(lines)
        parts = (part for line in lines for piece in line.split(CUT) for part in sentences(piece))
        self._sentences = [plain(part) for part in parts if len(terms(part)) > 1]
        self._still_shown = {plain(sentence) for line in still_shown for sentence in sentences(line)}

    def taken_out_of(self, text: str) -> str:
        if not self._lines:
            return text
        for line in text.split("\n"):
            for sentence in filter(self._is_dropped, sentences(line)):
                text = text.replace(sentence, CUT, 1)
        return text

    def _is_dropped(self, sentence: str) -> bool:
        words, own_terms = plain(sentence), terms(sentence)
        if not words.strip() or words in self._still_shown:
            return False
        if any(dropped in words for dropped in self._sentences):
            return True
        for line in self._lines:
            is_mostly_there = len(own_terms) > 1 and overlap(own_terms, terms(line)) >= _MOSTLY
            if is_mostly_there or words == plain(line) or (own_terms and words in plain(line)):
                return True
        return False
