"""Reads a handoff's Markdown back into items, to import it or to see what a person changed in it."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.page import KINDS, POINTERS, SECTIONS, Item, inline, item, line_of
from warmstart.handoff.state.edits import Edit
from warmstart.text.redact import clean

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s|$)(.*)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)")
_HEADINGS_ARE = f"The headings are: {', '.join(SECTIONS)}"


def parse(text: str) -> list[Item]:
    return [found for entry in _entries(text) if (found := _item(*entry))["text"]]


def edits_between(items: Sequence[Item], edited_text: str, at: float) -> list[Edit]:
    """A reworded or moved line is a drop and an add. Order and wrapping are no change."""
    entries = _entries(edited_text)
    before = {_key(shown["section"], line_of(shown)): shown for shown in items}
    after = {_key(section, line): (section, line) for section, line in entries}
    dropped = [shown for key, shown in before.items() if key not in after]
    added = [_item(*entry) for key, entry in after.items() if key not in before]
    return [
        *(Edit(at, "drop", gone["kind"], gone["text"]) for gone in dropped),
        *(Edit(at, "add", new["kind"], new["text"]) for new in added),
    ]


def _key(section: str, line: str) -> tuple[str, str]:
    # An editor may wrap Chinese where there was no space.
    return section, "".join(clean(line).split())


def _entries(text: str) -> list[tuple[str, str]]:
    entries: list[tuple[str, list[str]]] = []
    section, continues = "", False
    for number, line in enumerate(clean(text).split("\n"), start=1):
        heading, bullet = _HEADING.match(line), _BULLET.match(line)
        if heading and (section or len(heading[1]) > 1 or _title(heading[2]) in SECTIONS):
            section, continues = _section(heading[2], number), False
        elif not section or not line.strip() or line.startswith(POINTERS):
            continues = False
        elif continues and not bullet:
            entries[-1][1].append(line)
        else:
            entries.append((section, [line[bullet.end() if bullet else 0 :]]))
            continues = True
    if not section:
        raise WarmstartError("line 1: this text has no handoff sections", f'Start one with "## Goal". {_HEADINGS_ARE}')
    return [(section, line) for section, lines in entries if (line := inline(" ".join(lines)))]


def _title(heading: str) -> str:
    return heading.strip(" \t#:*").capitalize()


def _section(heading: str, number: int) -> str:
    title = _title(heading)[:60]
    if title in SECTIONS:
        return title
    nearest = [f'Did you mean "## {match}"?' for match in get_close_matches(title, SECTIONS, 1)]
    raise WarmstartError(f'line {number}: unknown heading "{heading.strip()[:60]}"', *nearest, _HEADINGS_ARE)


def _item(section: str, line: str) -> Item:
    """Of the kinds without a label, the section's first."""
    kinds = (kind for kind, (home, label) in KINDS.items() if home == section and line.startswith(label))
    kind = max(kinds, key=lambda kind: len(KINDS[kind][1]))
    if label := KINDS[kind][1]:
        return item(kind, line.removeprefix(label))
    kind = "result" if section == "Environment" and line.startswith("`") else kind
    unescaped = item(kind, line.removeprefix("\\"))
    return unescaped if line_of(unescaped) == line else item(kind, line)
