"""Launching OpenCode. Every launch imports this file, so the rest is imported where it is used."""

from __future__ import annotations

import os

from warmstart.adapters.contract import Adapter, CommandLine, Invocation
from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import Injection, Trail
    from warmstart.adapters.program import Program


class OpenCode(Adapter):
    name = "opencode"
    title = "OpenCode"
    install_hint = "npm install -g opencode-ai"
    session_variables = ("OPENCODE_PID",)
    instruction_files = ("AGENTS.md", "CLAUDE.md")
    has_database = True
    is_optional = True
    briefs_resumed = True
    reads_own_files_only = True
    can_ask = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        from warmstart.adapters.opencode.command_line import classify

        if self.caveat(program):
            return Invocation("other")
        return classify(args)

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        from warmstart.adapters.opencode.command_line import inject

        return inject(args, injection)

    def caveat(self, program: Program) -> str:
        # Asking for the help takes a second, so the folder of version 1's npm package is taken as proof.
        if "/opencode-ai/" in os.path.realpath(program.path):
            return ""
        if "--standalone" in program.help():  # Only version 2 has this flag.
            return "version 2 has another database and plugin interface, so it is passed through untouched"
        return ""

    def logs_folder(self) -> str:
        """The database, which holds every project's sessions."""
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return os.path.join(os.path.abspath(data), "opencode", os.environ.get("OPENCODE_DB") or "opencode.db")

    def transcripts(self, trail: Trail) -> list[str]:
        from warmstart.adapters.opencode.run_log import sessions_of

        sessions = dict.fromkeys([*trail.reported, *sessions_of(trail.logs, trail.marker)])
        return [f"{trail.logs}#{session}" for session in sessions] if os.path.isfile(trail.logs) else []

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        from warmstart.adapters.opencode.database import addresses

        return addresses(self.logs_folder(), session)

    def owns(self, address: str) -> bool:
        return "#ses_" in address or address.endswith(".db")

    def revision(self, address: str) -> int:
        database = address.rpartition("#")[0]
        return files.stamp(database) + files.stamp(f"{database}-wal")

    def install(self, folder: str, hook_script: str) -> dict[str, str]:
        with open(f"{os.path.dirname(__file__)}/plugin.js", encoding="utf-8") as plugin:
            return {f"{folder}/plugin.js": plugin.read()}


ADAPTER = OpenCode()
