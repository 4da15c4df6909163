"""Printing: rich on a terminal, plain text in a pipe, JSON on request. No stored text can steer the terminal."""

import json
import shutil
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from warmstart.messages import inert

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
NARROW = 70


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def text(content: str) -> None:
    # As bytes, since a locale that is not UTF-8 must not make us fail on Chinese.
    click.echo(inert(content.rstrip("\n")).encode())


def note(message: str) -> None:
    """For the person, not for a pipe."""
    click.echo(inert(click.get_current_context().obj.as_installed(message)).encode(), err=True)


def for_approval(content: str, is_asked: bool) -> None:
    """Before a question, a text that is longer than the screen goes through the pager."""
    if is_asked and sys.stdout.isatty() and content.count("\n") >= shutil.get_terminal_size().lines:
        click.echo_via_pager(f"Read this, and quit the pager (q) to be asked about it.\n\n{inert(content)}")
    else:
        text(content)


def as_json(document: object) -> None:
    encoded = json.dumps(document, ensure_ascii=False, indent=2)
    text("".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in encoded))


def iso(at: float) -> str:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(at))
    return f"{stamp[:-2]}:{stamp[-2:]}"


def markdown(content: str) -> None:
    """Our Markdown has only headings, bullets and code. A full renderer would take users' * and <T> for markup."""
    if not sys.stdout.isatty():
        text(content)
        return
    from rich.text import Text

    screen, lines = console(), []
    for line in inert(content).splitlines():
        lead = line[:2] if line.startswith(("- ", "  ")) else ""
        styled = Text(line.removeprefix(lead), style="bold" if line.startswith("#") else "")
        styled.highlight_regex(r"`[^`]{1,200}`", "cyan")
        for number, piece in enumerate(styled.wrap(screen, screen.width - len(lead))):
            piece.rstrip()
            lines.append(Text(" " * len(lead) if number else lead) + piece)
    screen.print(Text("\n").join(lines), soft_wrap=True)


def diff(lines: Sequence[str]) -> None:
    """Lines that begin with + or -."""
    if not sys.stdout.isatty():
        text("\n".join(lines))
        return
    screen = console()
    for line in lines:
        screen.print(inert(line), style={"+": "green", "-": "red"}.get(line[:1], "bold"), soft_wrap=True)


def table(headers: Sequence[str], rows: Sequence[Sequence[str]], optional: Sequence[str] = ()) -> None:
    """The first column is never cut, and the last takes what is left. A narrow terminal drops the `optional` ones."""
    cells = [[" ".join(inert(cell).split()) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        text("\n".join("\t".join(row) for row in cells))
        return
    from rich.cells import cell_len, set_cell_size
    from rich.text import Text

    # Laid out here, since rich's Table takes most of a millisecond for each row.
    screen = console()
    shown = [index for index, header in enumerate(headers) if screen.width >= NARROW or header not in optional]
    grid = [[row[index] for index in shown] for row in ([header.upper() for header in headers], *cells)]
    widths = [max(cell_len(row[index]) for row in grid) for index in range(len(shown) - 1)]
    limit, lines = max(screen.width, widths[0] + 1), []
    for row in grid:
        line = "  ".join([*map(set_cell_size, row, widths), row[-1]]).rstrip()
        lines.append(line if cell_len(line) <= limit else set_cell_size(line, limit - 1) + "…")
    screen.print(Text(lines[0], style="bold"), soft_wrap=True)
    text("\n".join(lines[1:]))
