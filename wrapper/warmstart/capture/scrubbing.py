"""Finds one text in stored JSON and plain text, in any spelling that `erase` covers, and replaces it."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from warmstart.handoff.markers import AGENTS_NOTE_KINDS
from warmstart.store.erased import MARK, Erased, folded
from warmstart.text.redact import replaced

# Our own words and ids, and the paths by which the checkout and the transcripts are found.
_STRUCTURE = frozenset(
    """
    kind via section cli mode action by status command source id session inputs reader problem head base workstream
    root cwd transcript directory logs made_for route socket sender salt hint digest last_push pulled_from
    """.split()
)
_SHORTEST_CUT = 4
# The first stands outside the group, since a pattern with a literal start is searched many times as fast.
_ESCAPES = re.compile(r"\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*")
_WIDE = {"\xa0": "", "\u3000": "", "i\u0307": "i", "ς": "σ"}


class Scrubber:
    """`found` collects the lines that held the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.found: list[str] = []
        self.erased = Erased([])
        self.erased.add(text)
        # Up to the first character that JSON would escape.
        forms = {folded(unicodedata.normalize(name, text)) for name in ("NFC", "NFD")}
        starts = [re.split(r'["\\]', form)[0] for form in forms]
        self._wholes = [start.encode(errors="replace") for start in starts]
        cuts = (re.escape(start[:_SHORTEST_CUT].encode(errors="replace")) for start in starts)
        self._cut = re.compile(b"(?:%b).{0,%d}%b" % (b"|".join(cuts), 4 * len(text), "…".encode()))

    def may_be_in(self, data: bytes) -> bool:
        """A quick look that misses nothing, so that only what holds the text is parsed."""
        if not data.isascii() or b"\\u" in data:
            text = _ESCAPES.sub(lambda match: json.loads(f'"{match[0]}"'), data.decode(errors="replace")).lower()
            for wide, plain in _WIDE.items():
                text = text.replace(wide, plain)
            data = text.encode(errors="replace")
        as_text = data.lower()
        as_json = as_text.replace(b"\\n", b"").replace(b"\\t", b"").replace(b"\\r", b"")
        for reading in {as_text, as_json}:
            squeezed = reading.translate(None, b" \t\r\n-_*`")
            if any(whole in squeezed for whole in self._wholes) or self._cut.search(squeezed):
                return True
        return False

    def in_json(self, data: bytes) -> bytes:
        try:
            document = json.loads(data)
        except (ValueError, RecursionError):  # Damaged, and set aside.
            return self.in_bytes(data)
        text = json.dumps(self._value(document), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")

    def in_bytes(self, data: bytes) -> bytes:
        return self.in_text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def in_text(self, text: str) -> str:
        spans = sorted([*self.erased.spans(text), *self._cut_starts(text)])
        spans = [span for span in spans if not _is_our_heading(text, span[0])]
        self.found += [_line_around(text, *span) for span in spans]
        return replaced(text, spans, MARK)

    def _value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict) and key == "branches":
            return {self.in_text(branch): at for branch, at in value.items()}
        if isinstance(value, dict):
            return {name: self._value(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, key) for item in value]
        is_ours = key in _STRUCTURE or (key == "topic" and value in AGENTS_NOTE_KINDS)
        if is_ours or not isinstance(value, str) or not self.may_be_in(value.encode(errors="replace")):
            return value
        return self.in_text(value)

    def _cut_starts(self, text: str) -> Iterator[tuple[int, int]]:
        """Where a quotation was cut in the middle of the text."""
        wanted = folded(self.text)
        for cut in re.finditer("…", text):
            starts = range(max(0, cut.start() - len(self.text)), cut.start())
            for start in (start for start in starts if folded(text[start]) == wanted[0]):
                part = folded(text[start : cut.start()])
                if len(part) >= _SHORTEST_CUT and wanted.startswith(part):
                    yield start, cut.start()
                    break


def _is_our_heading(text: str, place: int) -> bool:
    start = text.rfind("\n", max(0, place - 30), place) + 1
    return text.startswith("# Handoff: ") and text.startswith("## ", start)


def _line_around(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - 40) : start], text[end : end + 40]
    return " ".join((before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]).split())
