"""Launching Gemini CLI. Every launch imports this file, so the rest is imported where it is used."""

from __future__ import annotations

import os

from warmstart.adapters.contract import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import CommandLine, Injection, Invocation, Trail
    from warmstart.adapters.program import Program


class Gemini(Adapter):
    name = "gemini"
    title = "Gemini CLI"
    install_hint = "npm install -g @google/gemini-cli"
    session_variables = ("GEMINI_CLI",)
    instruction_files = ("GEMINI.md",)
    is_optional = True
    briefs_resumed = True
    reads_own_files_only = True
    can_ask = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        from warmstart.adapters.gemini.command_line import classify

        return classify(args, gemini_home())

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        from warmstart.adapters.gemini.command_line import inject

        return inject(args, injection, gemini_home())

    def logs_folder(self) -> str:
        return f"{gemini_home()}/tmp"

    def transcripts(self, trail: Trail) -> list[str]:
        from warmstart.adapters.gemini.locate import transcripts

        return transcripts(trail)

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        from warmstart.adapters.gemini.locate import named

        return named(self.logs_folder(), session)


def gemini_home() -> str:
    return f"{os.path.abspath(os.environ.get('GEMINI_CLI_HOME') or os.path.expanduser('~'))}/.gemini"


ADAPTER = Gemini()
