"""What a text is about, for spaced and unspaced scripts alike."""

from functools import lru_cache
from itertools import pairwise

from warmstart.text import lexicon
from warmstart.text.patterns import deferred

_SIMPLIFIED = str.maketrans(*lexicon.TRADITIONAL, "’")
_STOP = frozenset([*lexicon.STOP_WORDS.split(), *lexicon.STOP_CHARACTERS])
# Scripts from Thai onwards are taken a character at a time.
_UNSPACED = "\u0e00"
_WORD = deferred(r"[^\W\u0e00-\U0010ffff]+|\w")
_URL_FOLDERS = deferred(r"https?://[!-~]{0,300}/")
_SUFFIXES = ("ations", "ation", "ating", "ated", "ates", "ate", "ing", "ed", "es", "s", "e")


def folded(text: str) -> str:
    text = text.lower().replace("'", "")
    return text if text.isascii() else text.translate(_SIMPLIFIED)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Only the words, with a space around each, so that `in` finds whole words."""
    return f" {' '.join(_WORD.findall(folded(text)))} "


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """Stems of the words that carry content. Unspaced text gives pairs of characters."""
    words = _WORD.findall(folded(_URL_FOLDERS.sub("", text)))
    found = {_stem(word) for word in words if (len(word) > 1 or word.isdigit()) and word not in _STOP}
    if not text.isascii():
        found.update(a + b for a, b in pairwise(words) if _is_character(a) and _is_character(b))
    return frozenset(found)


@lru_cache(maxsize=4096)
def subject(text: str) -> frozenset[str]:
    """The terms that tell one piece of work from another."""
    return terms(text) - terms(lexicon.ROUTINE)


def overlap(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def mutual_overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of the smaller set that the larger one has too."""
    return max(overlap(first, second), overlap(second, first))


def _is_character(word: str) -> bool:
    return len(word) == 1 and word >= _UNSPACED and word not in _STOP


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    suffix = next((end for end in _SUFFIXES if word.endswith(end) and len(word) - len(end) >= 3), "")
    word = word.removesuffix(suffix)
    is_doubled = len(word) > 3 and word[-1] == word[-2] and word.isalpha()
    return word[:-1] if is_doubled else word[:-1] + "i" if word.endswith("y") else word
