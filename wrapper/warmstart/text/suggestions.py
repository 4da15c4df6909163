"""What to offer for a word that was mistyped."""

import difflib

from warmstart.errors import UsageError


def nearest(word: str, choices: list[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return by_folded[matches[0]] if matches else None


def unknown(what: str, word: str, choices: list[str]) -> UsageError:
    match = nearest(word, choices)
    guess = f'; did you mean "{match}"?' if match else ""
    return UsageError(f'no {what} named "{word}"{guess}', f"Choose from: {', '.join(choices)}")
