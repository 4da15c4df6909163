"""The long waits for a provider that our plugins noted. Once the user stops one, OpenCode keeps no trace of it."""

import os

from msgspec import Struct
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.opencode.stored import Milliseconds
from warmstart.adapters.usage_limits import limit_in
from warmstart.errors import WarmstartError
from warmstart.handoff.events import Limit
from warmstart.home import Home
from warmstart.launcher import files

_TOO_MANY_REQUESTS = 429


class Wait(Struct, frozen=True):
    reply: str
    """The id of the message that waited."""
    at: Milliseconds
    until: Milliseconds

    def limit(self) -> Limit | None:
        return limit_in(self.at / 1000, "", _TOO_MANY_REQUESTS, (self.until - self.at) / 1000)


_WAIT = Decoder(Wait)


def path_of(session: str) -> str:
    return f"{Home.in_use.integration('opencode')}/waits/{os.path.basename(session)}" if Home.in_use else ""


def noted(session: str) -> dict[str, Wait]:
    """The last wait of each message that had one."""
    try:
        lines = files.read_small(path_of(session)).decode(errors="replace").splitlines()
    except (OSError, ValueError, WarmstartError):
        return {}
    waits = (decode_part(_WAIT, line) for line in lines)
    return {wait.reply: wait for wait in waits if wait}
