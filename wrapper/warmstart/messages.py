"""Small pieces of the lines that we print."""

from __future__ import annotations

import os

LONGEST_QUOTE = 70
BIDI_CONTROLS = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
CONTROLS = dict.fromkeys(code for code in (*range(32), *range(127, 160), *BIDI_CONTROLS) if chr(code) not in "\n\t")


def inert(text: str) -> str:
    """Without the characters that a terminal would obey, and encodable."""
    if text.replace("\n", "").isprintable():
        return text
    return text.translate(CONTROLS).encode(errors="replace").decode()


def say(line: str) -> None:
    """A status line, for a terminal only: a redirected stderr belongs to the CLI."""
    if os.isatty(2):
        try:
            os.write(2, f"warmstart: {inert(line)}\n".encode())
        except OSError:
            pass  # The terminal has been closed.


def age(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shell_word(word: str) -> str:
    """Quoted for pasting into a shell. `shlex.quote` would quote every name that is not ASCII."""
    if word and all(character.isalnum() or character in "-_./@:=" for character in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def quoted(text: str) -> str:
    """On one line, and short enough for a status line."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1].rstrip() + '…'}”"
