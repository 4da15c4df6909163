"""The form in which texts and questions are compared by a search: without accents, and with unspaced scripts split."""

import unicodedata
from itertools import pairwise

from warmstart.text import lexicon
from warmstart.text.patterns import deferred

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_CHARACTER = deferred(f"([{_UNSPACED}])")
# The accents of Latin, Greek and Cyrillic, and the vowel points of Hebrew and Arabic.
_ACCENT = deferred("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_WITHOUT_STROKE = str.maketrans("ıłŁøØđĐ", "illoodd") | {ord("ß"): "ss"} | str.maketrans(*lexicon.TRADITIONAL)
_RUN = deferred(rf"[{_UNSPACED}]+|(?:[^\W{_UNSPACED}]|[\u0900-\u0dff])+(?:[.'’-](?a:\w+))*")
_COMMON = frozenset(lexicon.STOP_WORDS.split())
_COMMON_CHARACTERS = frozenset(lexicon.STOP_CHARACTERS)


def searchable(text: str) -> str:
    return text if text.isascii() else _CHARACTER.sub(r" \1 ", _without_accents(text))


def phrases(question: str) -> list[str]:
    """Its words but the common ones. Unspaced text gives pairs of characters, as `searchable` writes them."""
    found = []
    for run in _RUN.findall(_without_accents(question).lower()):
        if not _CHARACTER.match(run):
            if run.replace("'", "").replace("’", "") not in _COMMON:
                found.append(run)
        elif len(run) == 1:
            found.append(run)
        else:
            found += [f"{a} {b}" for a, b in pairwise(run) if not {a, b} <= _COMMON_CHARACTERS]
    return list(dict.fromkeys(found))


def _without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.encode(errors="replace").decode())
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed)).translate(_WITHOUT_STROKE)
