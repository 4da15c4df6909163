"""The relay's side of a switch at a usage limit: it asks, ends the limited CLI, and starts the next."""

from __future__ import annotations

import os

from warmstart.messages import inert, say
from warmstart.system import quick_json
from warmstart.terminal import signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.store.project import Project
    from warmstart.terminal.relay import Relay

CANCEL_SECONDS = 4.0
NOTICE_SECONDS = 8.0
YES = (b"y", b"Y")


class Switch:
    def __init__(self, project: Project, relay: Relay, offers: int) -> None:
        self.project, self.relay, self.offers = project, relay, offers
        self.accepted: dict[str, str] | None = None
        relay.listeners[offers] = self._hear

    def carry_out(self) -> None:
        """The next CLI gets none of the first one's arguments, so it has only the permissions of its own settings."""
        if not (offer := self.accepted):
            return
        command = f"{self.project.home.bin}/warmstart"
        signals.undo_python_defaults()
        try:
            os.chdir(offer["directory"] or self.project.checkout.directory)
            os.execv(command, [command, f"--resume={offer['name']}", "--go", offer["cli"]])
        except OSError as error:
            say(f"cannot start {offer['cli']}: {error.strerror}")

    def _hear(self) -> None:
        if not (data := os.read(self.offers, 65536)):
            del self.relay.listeners[self.offers]
            return
        offer = quick_json.loads(data.splitlines()[-1])
        if self._is_wanted(f"warmstart: {inert(offer['line'])}", offer.get("cli")):
            self.accepted = offer
            del self.relay.listeners[self.offers]
            self.relay.end_program()

    def _is_wanted(self, line: str, cli: str | None) -> bool:
        if not cli:
            self.relay.ask(line, NOTICE_SECONDS, passes_keys=True)
            return False
        if self.project.settings.on_limit == "ask":
            return self.relay.ask(f"{line} Go on in {cli}? [y/N]", None) in YES
        return self.relay.ask(f"{line} Switching to {cli}; any key cancels.", CANCEL_SECONDS) is None
