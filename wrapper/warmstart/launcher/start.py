"""Turns a plan into one launch's command line, files and journal."""

from __future__ import annotations

import time

from warmstart.launcher import files, journal, ways
from warmstart.launcher.spec import CommandLine, Injection
from warmstart.messages import age, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.home import Home
    from warmstart.launcher.request import Request

UNBRIEFED = "{} refused what we add, so it has no handoff. To try again:  agent setup --ask-again"


class Start:
    def __init__(self, home: Home, request: Request, plan: dict[str, Any]) -> None:
        self.plan = plan
        self._args = request.args
        self.id = files.new_id()
        self.at = time.time()
        self.journal = journal.path_of(plan["project_folder"], self.id)
        own_file = journal.briefing_path(plan["files_folder"], self.id)
        self.injection = Injection(
            self.filled(plan["system"]),
            self.filled(plan["message"]),
            own_file,
            home.integration(request.cli),
            with_hook=plan["with_hook"],
            git_dir=plan["git_dir"],
        )
        spec = request.spec(home)
        if ways.ANY in request.refused(home):
            self.command = CommandLine(request.args, warning=UNBRIEFED.format(spec.title), is_briefed=False)
        else:
            self.command = spec.inject(request.args, request.program(home), self.injection)
        self.files = {self.filled(path): self.filled(text) for path, text in plan["files"].items()}
        self.files |= self.command.files
        self.temporary_files = list(self.files)
        if self.command.file_text:
            self.files[own_file] = self.command.file_text
        self.line = self.filled(plan["line"]) if self.command.is_briefed else ""
        self.warnings = [*plan["warnings"], *filter(None, [self.command.warning])]

    def filled(self, text: str) -> str:
        """A plan can serve many launches, so it has placeholders for what differs between them."""
        placeholder = self.plan["placeholder"]
        text = text.replace(f"{placeholder}-age", age(self.at - self.plan["handoff_at"]))
        if f"{placeholder}-args" in text:
            text = text.replace(f"{placeholder}-args", " ".join(map(shell_word, self._args)))
        return text.replace(placeholder, self.id)

    def write_files(self) -> None:
        for path, text in self.files.items():
            files.write_bytes(path, text.encode(errors="surrogateescape"), durable=False)

    def record(self) -> int:
        """Returns the descriptor that keeps the launch live."""
        self.write_files()
        header = {
            **self.plan["header"],
            "at": self.at,
            "notice": "" if self.plan["is_quiet"] else self.line,
            "files": self.temporary_files,
            "leftover": self.command.leftover,
            "way": self.plan["header"]["way"] if self.command.is_briefed else "",
        }
        return journal.begin(self.journal, header)
