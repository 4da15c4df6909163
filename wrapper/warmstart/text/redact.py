"""Removes secrets and terminal control from text."""

import re

from warmstart.text.secrets.named import named_values
from warmstart.text.secrets.shaped import shaped_values
from warmstart.text.secrets.spoken import spoken_values
from warmstart.text.secrets.tables import tabled_values

REDACTED = "[redacted]"

_CONTROL = (
    r"\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\x1b[ -/]{0,8}[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
# Removing one secret can uncover the name or the shape of the next.
_MOST_ROUNDS = 4
_FINDERS = (shaped_values, named_values, spoken_values, tabled_values)


def redact(text: str, found: list[str] | None = None) -> str:
    """The secrets are added to `found`."""
    for _ in range(_MOST_ROUNDS):
        lowered = text.replace("İ", "i").lower()  # The one letter that gets longer.
        if not (spans := sorted(span for find in _FINDERS for span in find(text, lowered))):
            break
        if found is not None:
            found += [text[start:end] for start, end in spans]
        text = replaced(text, spans, REDACTED)
    return text


def clean(text: str, found: list[str] | None = None) -> str:
    """Control characters go first, so that one inside a key cannot hide it."""
    return redact(without_controls(text), found)


def without_controls(text: str) -> str:
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROL, "", re.sub(r"\r\n?|[\u2028\u2029]", "\n", text))


def replaced(text: str, spans: list[tuple[int, int]], mark: str) -> str:
    """`spans` are sorted, and may overlap."""
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start >= done:
            parts += text[done:start], mark
        done = max(done, end)
    return "".join(parts) + text[done:]
