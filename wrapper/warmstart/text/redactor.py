"""Redacts the texts of one session. A secret that one of them gives away stays out of all the others."""

import re

from warmstart.text.redact import REDACTED, clean, redact, replaced
from warmstart.text.secrets.spoken import answered_values

_SHORTEST, _LONGEST = 6, 200
_MOST_VALUES = 200
# Passwords of development setups, which are also the names of things.
_ORDINARY_WORDS = frozenset(
    """
    administrator changeme database default development docker elastic example grafana keycloak localhost mariadb
    minioadmin mongodb password postgres postgresql production rabbitmq secret staging superuser testing ubuntu
    """.split()
)


class Redactor:
    def __init__(self) -> None:
        self.values: set[str] = set()
        """The secrets that nothing would give away where they are repeated. They are never stored."""
        self._pattern: re.Pattern[str] | None = None

    def clean(self, text: str, question: str = "") -> str:
        """`question` is what the agent had said, where the text is the user's answer to it."""
        found: list[str] = []
        text = clean(text, found)
        if question and (spans := answered_values(question, text)):
            found += [text[start:end] for start, end in spans]
            text = replaced(text, spans, REDACTED)
        for value in found:
            self._remember(value)
        return self.scrubbed(text)

    def scrubbed(self, text: str) -> str:
        if not any(value in text for value in self.values):
            return text
        if self._pattern is None:
            self._pattern = re.compile("|".join(map(_pattern_for, sorted(self.values, key=len, reverse=True))))
        return self._pattern.sub(REDACTED, text)

    def _remember(self, value: str) -> None:
        if len(self.values) >= _MOST_VALUES or value.lower() in _ORDINARY_WORDS or REDACTED in value:
            return
        # The "!" may have been the sentence's.
        for form in {value, value.rstrip("!")}:
            if _SHORTEST <= len(form) <= _LONGEST and form not in self.values and redact(form) == form:
                self.values.add(form)
                self._pattern = None


def _pattern_for(value: str) -> str:
    """A plain word or number counts only by itself, and not as a part of a name or a path."""
    if value.isalpha() or value.isdecimal():
        return rf"(?<![A-Za-z0-9_./-]){re.escape(value)}(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])"
    return re.escape(value)
