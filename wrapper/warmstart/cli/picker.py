"""Choosing a workstream: type to search, with the handoff as a preview."""

import os
import sys
import textwrap
import time

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Point
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.output import create_output
from prompt_toolkit.utils import get_cwidth

from warmstart.cli import scope
from warmstart.errors import UsageError
from warmstart.messages import age, inert
from warmstart.store import handoffs, workstreams
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream

ROWS = 8
HINT = " type to search, ↑↓ to move, Enter to resume, Esc to cancel "


def pick_workstream(project: Project) -> Workstream:
    known = workstreams.load_all(project.folder)
    if not known:
        raise scope.nothing_yet(project)
    if not (sys.stdin.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        choices = ", ".join(workstream.name for workstream in known[:12])
        raise UsageError("--resume needs a name where there is no terminal to choose on", f"Choose from: {choices}")
    if not (chosen := Picker(known).run()):
        sys.exit(130)
    return chosen


class Picker:
    def __init__(self, known: list[Workstream]) -> None:
        self.known = self.matching = known
        self.previews = {w.id: inert((handoffs.read_current(w) or {}).get("text", w.goal)) for w in known}
        self.selected = 0
        self.query = Buffer(multiline=False, on_text_changed=lambda _: self._filter())

    def run(self) -> Workstream | None:
        rows = FormattedTextControl(self._rows, get_cursor_position=lambda: Point(0, self.selected))
        screen = [
            Window(BufferControl(self.query, [BeforeInput("Resume: ", "bold")]), height=1),
            Window(rows, height=min(ROWS, len(self.known))),
            Window(FormattedTextControl(f"──{HINT}"), height=1, char="─"),
            Window(FormattedTextControl(self._preview), wrap_lines=True),
        ]
        application: Application[Workstream | None] = Application(
            Layout(HSplit(screen)), key_bindings=self._keys(), full_screen=True, output=create_output(sys.stderr)
        )
        application.ttimeoutlen = 0.05
        return application.run()

    def _chosen(self) -> Workstream | None:
        return self.matching[self.selected] if self.matching else None

    def _preview(self) -> str:
        lines = self.previews[chosen.id].splitlines() if (chosen := self._chosen()) else []
        width = os.get_terminal_size(sys.stdin.fileno()).columns or 80
        return "\n".join(textwrap.fill(line, max(10, width - 1), subsequent_indent="  ") for line in lines)

    def _filter(self) -> None:
        """Matches in the name come before matches in the handoff."""
        words = self.query.text.casefold().split()
        by_name = [w for w in self.known if all(word in w.name.casefold() for word in words)]
        texts = {
            w.id: f"{w.name} {self.previews[w.id].partition('## ')[2].partition('## Environment')[0]}"
            for w in self.known
        }
        by_text = [w for w in self.known if all(word in f"{w.branch} {texts[w.id]}".casefold() for word in words)]
        self.matching, self.selected = list(dict.fromkeys(by_name + by_text)), 0

    def _rows(self) -> StyleAndTextTuples:
        width = max(get_cwidth(w.name) for w in self.known)
        rows: StyleAndTextTuples = []
        for index, w in enumerate(self.matching):
            name = w.name + " " * (width - get_cwidth(w.name))
            line = inert(f"{name}  {age(time.time() - w.active):<14}  {' '.join(w.goal.split())}\n")
            rows.append(("reverse", f"> {line}") if index == self.selected else ("", f"  {line}"))
        return rows or [("", "  Nothing matches.")]

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        def move(step: int) -> None:
            self.selected = (self.selected + step) % max(1, len(self.matching))

        def accept(event: KeyPressEvent) -> None:
            if chosen := self._chosen():
                event.app.exit(result=chosen)

        for key, step in (("up", -1), ("c-p", -1), ("down", 1), ("c-n", 1), ("tab", 1)):
            keys.add(key)(lambda _, step=step: move(step))
        for key in ("escape", "c-c", "c-d"):
            keys.add(key, eager=True)(lambda event: event.app.exit(result=None))
        keys.add("enter")(accept)
        return keys
