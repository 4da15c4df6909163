"""What the user asked to launch."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.launcher import files
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.home import Home


class Request:
    def __init__(self, cli: str = "", real: str = "", mode: str = "", args: list[str] | None = None) -> None:
        self.cli = cli
        self.real = real
        """The path of the CLI's own program."""
        self.mode = mode
        self.args = args or []
        self.resume: str | None = None
        self.new: str | None = None
        """Each of these two is None when it is not given, and empty when it is given without a name."""
        self.go = False
        self.dry_run = False
        self.json = False
        self.is_bare = bool(real) and not mode
        """The user typed just the CLI's name, and has asked nothing of us."""

    def program(self, home: Home) -> Program:
        return Program(self.cli, self.real, home.cache)

    def invocation(self, home: Home) -> Invocation:
        return adapters.load(self.cli).classify(self.args, self.program(home))

    def order(self, home: Home, invocation: Invocation) -> dict[str, Any]:
        """All that a plan may know of this launch, as `briefing/order.py` reads it. It has none of the user's words."""
        spec = adapters.load(self.cli)
        return {
            **vars(invocation),
            "directory": os.path.realpath(invocation.directory or files.working_directory()),
            "cli": self.cli,
            "mode": self.mode,
            "resume": self.resume,
            "new": self.new,
            "go": self.go,
            "is_bare": self.is_bare,
            "logs": spec.logs_folder(),
            "takes_hook": spec.takes_hook(self.args, invocation, home.integration(self.cli)),
            "hook_approval": spec.hook_approval(),
            "has_own_instructions": spec.has_own_instructions(self.args),
        }
