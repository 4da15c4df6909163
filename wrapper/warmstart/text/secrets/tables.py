"""The cells under a heading that says secret, in Markdown, CSV or a spreadsheet's paste."""

import re
from collections.abc import Iterator

from warmstart.text.patterns import deferred
from warmstart.text.secrets.hints import OTHER_KEYS, OTHER_PASSWORDS, Hints
from warmstart.text.secrets.spoken import PASSWORD_WORD
from warmstart.text.secrets.values import describes, is_password_like, is_stand_in

_HEADING = deferred(rf"(?:\w+[ _-])?(?:{PASSWORD_WORD}|pass(?:word)?|secret|token|api[ _]?key|{OTHER_KEYS})")
_NAMES_A_USER = deferred("user|login|mail|account|benutzer|usuari|utilisateur|логин|用户|账号|帳號|ユーザー")
_HINTS = Hints(f"pass|pw|secret|token|key|{OTHER_KEYS}|{OTHER_PASSWORDS}")
# For each way of parting cells: its mark, and the pattern of one cell.
_LAYOUTS = [
    (mark, re.compile(cell))
    for mark, cell in [
        ("|", r"(?<=\|)[^|]*|^[^|]+"),
        ("│", r"(?<=│)[^│]*|^[^│]+"),
        ("\t", r"(?<![^\t])[^\t]*"),
        (",", r"(?<![^,])[^,]*"),
        (";", r"(?<![^;])[^;]*"),
        ("  ", r"\S+(?: \S+)*"),
    ]
]
_LONGEST_LINE = 500
_PADDING = " *`\"'"


def tabled_values(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    if "\n" not in text or not _HINTS.are_in(lowered):
        return
    table: _Table | None = None
    start = 0
    for line in text.split("\n"):
        if len(line) > _LONGEST_LINE:
            table = None
        elif table and table.goes_on_with(line):
            yield from ((start + first, start + last) for first, last in table.secrets_in(line))
        else:
            table = _table_under(line.lower())
        start += len(line) + 1


class _Table:
    def __init__(self, cell: re.Pattern[str], headings: list[str]) -> None:
        self.cell, self.width = cell, len(headings)
        self.columns = [number for number, heading in enumerate(headings) if _HEADING.fullmatch(heading)]
        self.lists_users = any(map(_NAMES_A_USER.search, headings))

    def goes_on_with(self, line: str) -> bool:
        is_ruler = bool(line.strip()) and not any(map(str.isalnum, line))
        return is_ruler or len(self.cell.findall(line)) == self.width

    def secrets_in(self, line: str) -> Iterator[tuple[int, int]]:
        for number, cell in enumerate(self.cell.finditer(line)):
            value = cell[0].strip(_PADDING)
            if number in self.columns and self._is_secret(value):
                first = cell.start() + cell[0].index(value)
                yield first, first + len(value)

    def _is_secret(self, value: str) -> bool:
        if " " in value or is_stand_in(value) or describes(value) or not any(map(str.isalnum, value)):
            return False
        is_word = value.isascii() and value.isalnum() and len(value) >= 6
        return is_password_like(value, is_expected=True) or (self.lists_users and is_word)


def _table_under(line: str) -> _Table | None:
    if not line or not _HINTS.are_in(line):
        return None
    for mark, cell in _LAYOUTS:
        if mark in line:
            headings = [heading.strip(_PADDING) for heading in cell.findall(line)]
            is_prose_or_code = any(len(heading.split()) > 3 or re.search("[=:{]", heading) for heading in headings)
            table = _Table(cell, headings)
            return table if table.columns and table.width > 1 and not is_prose_or_code else None
    return None
