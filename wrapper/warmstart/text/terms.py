"""What a sentence is about (its terms) and how it is put (its cues), for spaced and unspaced scripts alike."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from warmstart.text import lexicon

BREAK = "|"
"""The token between clauses."""

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_SIMPLIFIED = str.maketrans(*lexicon.TRADITIONAL, "’")
_OPENERS = frozenset(lexicon.OPENERS.split())
_STOP = frozenset([*lexicon.STOP_WORDS.split(), *lexicon.STOP_CHARACTERS, BREAK])
_COMMANDS = frozenset({"ban", "banned", "rule", "request", "choice"})
_DOUBTS = frozenset({"hedge", "question"})
_SUFFIXES = ("ations", "ation", "ating", "ated", "ates", "ate", "ing", "ed", "es", "s", "e")

_Phrase = tuple[tuple[str, ...], tuple[str, ...], bool, list[str]]
"""Its words, what must follow them, whether it must start a clause, and its cues."""


def folded(text: str) -> str:
    text = text.lower().replace("'", "")
    return text if text.isascii() else text.translate(_SIMPLIFIED)


def tokens(text: str) -> list[str]:
    """Lower-case words, single Chinese characters, and a BREAK between clauses."""
    return [word or BREAK for word in _token().findall(folded(text))]


def plain(text: str) -> str:
    """Only the words, with a space around each, so that `in` finds whole words."""
    return f" {' '.join(word for word in tokens(text) if word != BREAK)} "


def terms(words: Sequence[str]) -> frozenset[str]:
    """Stems of the words that carry content. Unspaced text gives pairs of characters."""
    content = [word for word in words if word not in _STOP]
    found = {stem(word) for word in content if len(word) > 1 or word.isdigit()}
    if not all(map(str.isascii, content)):
        found.update(a + b for a, b in pairwise(words) if _is_character(a) and _is_character(b))
    return frozenset(found)


def cues(words: Sequence[str]) -> frozenset[str]:
    """A command stays firm when only a later clause doubts: "never log it, it might leak"."""
    found: set[str] = set()
    commanded_at = len(words)
    for start, end, names in phrases(words):
        for name in names:
            if name in _DOUBTS and end < len(words) - 1 and BREAK in words[commanded_at:start]:
                continue
            if name != "backref" or BREAK not in words[:start]:
                found.add(name)
            if name in _COMMANDS and start < commanded_at:
                commanded_at = start
    return frozenset(found)


def phrases(words: Sequence[str]) -> Iterator[tuple[int, int, list[str]]]:
    """The start, end and cue names of each listed phrase."""
    index, padded = _index(), (*words, BREAK)
    at_start, covered = True, 0
    for start, word in enumerate(words):
        if word in index and start >= covered:
            for phrase, ahead, anchored, names in index[word].get(padded[start + 1], index[word][""]):
                end = start + len(phrase)
                if (at_start or not anchored) and padded[start:end] == phrase and _follows(ahead, padded, end):
                    covered = end
                    yield start, end, names
                    break
        at_start = word in (BREAK, "but") or (at_start and word in _OPENERS)


def overlap(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def _follows(ahead: tuple[str, ...], words: tuple[str, ...], start: int) -> bool:
    for wanted, word in zip(ahead, words[start : start + len(ahead)], strict=False):
        is_wild = wanted[0] == "*"
        if not (word not in _STOP and word.endswith(wanted[1:]) if is_wild else word == wanted.replace("$", BREAK)):
            return False
    return True


def _is_character(word: str) -> bool:
    return len(word) == 1 and "\u0e00" <= word <= "\u9fff" and word not in _STOP


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            word = word.removesuffix(suffix)
            break
    is_doubled = len(word) > 3 and word[-1] == word[-2] and word.isalpha()
    return word[:-1] if is_doubled else word[:-1] + "i" if word.endswith("y") else word


@cache
def _token() -> re.Pattern[str]:
    return re.compile(rf"([^\W{_UNSPACED}]+|\w)|[,;:.!?](?!\w)|\.\.|[，；：。！？—(（]| - ")


@cache
def _index() -> dict[str, dict[str, list[_Phrase]]]:
    """Phrases by first and second word, longest first. At the start of a clause, one also has its usual cues."""
    names: dict[tuple[tuple[str, ...], tuple[str, ...], bool], list[str]] = {}
    for name, listed in lexicon.CUES.items():
        for phrase in map(str.strip, listed.split(",")):
            literal, star, rest = phrase.removesuffix("$").partition("*")
            ahead = (*(star + rest).split(), *"$" * phrase.endswith("$"))
            names.setdefault((tuple(tokens(literal)), ahead, phrase.startswith("^")), []).append(name)
    index: dict[str, dict[str, list[_Phrase]]] = {}
    for key in sorted(names, key=lambda key: (len(key[0]), len(key[1]), key[2])):
        words, ahead, anchored = key
        by_second = index.setdefault(words[0], {"": []})
        anywhere = names.get((words, ahead, False), []) if anchored else []
        by_second.setdefault("".join(words[1:2]), list(by_second[""])).insert(0, (*key, names[key] + anywhere))
    return index
