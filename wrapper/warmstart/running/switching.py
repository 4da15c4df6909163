"""The relay's side of a switch at a usage limit: it asks, ends the limited CLI, and starts the next."""

import os

from warmstart.home import Home
from warmstart.launcher import quick_json
from warmstart.launcher.terminal import signals
from warmstart.launcher.terminal.relay import Relay
from warmstart.messages import inert, say

CANCEL_SECONDS = 4.0
NOTICE_SECONDS = 8.0
YES = (b"y", b"Y")


class Switch:
    def __init__(self, home: Home, directory: str, on_limit: str, relay: Relay, offers: int) -> None:
        self.home = home
        self.directory = directory
        self.on_limit = on_limit
        self.relay = relay
        self.offers = offers
        self.accepted: dict[str, str] | None = None
        relay.listeners[offers] = self._hear

    def carry_out(self) -> None:
        """The next CLI gets none of the first one's arguments, so it has only the permissions of its own settings."""
        if not (offer := self.accepted):
            return
        say(offer["line"])
        command = f"{self.home.bin}/warmstart"
        signals.undo_python_defaults()
        try:
            os.chdir(offer["directory"] or self.directory)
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
        if self.on_limit == "ask":
            return self.relay.ask(f"{line} Go on in {cli}? [y/N]", None) in YES
        return self.relay.ask(f"{line} Switching to {cli}; any key cancels.", CANCEL_SECONDS) is None
