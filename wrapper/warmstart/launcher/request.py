"""What the user asked to launch."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.launcher import files, ways
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.home import Home
    from warmstart.launcher.spec import Spec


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
        self.just_refused: list[str] = []
        """The ways that the CLI refused when this request was first tried."""
        self.is_refusal_lasting = True
        """False if it refused them only beside a flag of the user's."""
        self._specs: dict[str, Spec | None] = {}

    def program(self, home: Home) -> Program:
        return Program(self.cli, self.real, home.cache)

    def spec(self, home: Home) -> Spec:
        return self._own_spec(home) or adapters.load(self.cli)

    def invocation(self, home: Home) -> Invocation:
        spec = self._own_spec(home)
        return spec.classify(self.args, self.program(home)) if spec else Invocation("other")

    def _own_spec(self, home: Home) -> Spec | None:
        """None for an unrelated program of the CLI's name."""
        if not self.real:
            return adapters.load(self.cli)
        if self.real not in self._specs:
            self._specs[self.real] = adapters.load(self.cli).for_program(self.program(home))
        return self._specs[self.real]

    def refused(self, home: Home) -> list[str]:
        return [*ways.refused(home, self.spec(home)), *self.just_refused]

    def order(self, home: Home, invocation: Invocation) -> dict[str, Any]:
        """All that a plan may know of this launch, as `briefing/order.py` reads it. It has none of the user's words."""
        spec = self.spec(home)
        refused = self.refused(home)
        takes_hook = ways.HOOK not in refused and spec.takes_hook(self.args, invocation, home.integration(self.cli))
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
            "takes_hook": takes_hook,
            "takes_system": invocation.takes_system and ways.SYSTEM not in refused,
            "takes_message": invocation.takes_message and ways.MESSAGE not in refused,
            "hook_approval": spec.hook_approval(),
            "has_own_instructions": spec.has_own_instructions(self.args),
        }


def is_bypassed() -> bool:
    return os.environ.get("WARMSTART", "").lower() in ("off", "0", "false", "no")
