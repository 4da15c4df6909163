"""An estimate of tiktoken's o200k count that needs no vocabulary."""

from warmstart.text.patterns import deferred

_PIECE = deferred(r"[A-Z]?[a-z]{1,10}|[A-Z]{1,5}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,3}\n*|\s{2,}|\n| (?=[\u3000-\u9fff])")
_PER_PIECE = 0.97
# By the bytes that a character takes beyond its first: a Chinese one is about 0.8 tokens, a Cyrillic one half of that.
_PER_EXTRA_BYTE = 0.39


def estimate(text: str) -> int:
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return round(_PER_PIECE * len(_PIECE.findall(text)) + _PER_EXTRA_BYTE * extra_bytes)
