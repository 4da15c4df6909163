"""Finds rewinds. Abandoned records stay in the file, and the next message shares a parent with the first of them.

Tool results branch too, when calls run in parallel, so only messages in the user's name are compared.
"""

import zlib

from msgspec import Struct

from warmstart.adapters.claude.records import ClaudeLine
from warmstart.adapters.readers import MAX_REWIND, remember

_ROOT = "root"


class Branches(Struct):
    prompts: int = 0
    """How many Prompt events have been given and not taken back."""
    forks: dict[str, tuple[int, int]] = {}
    """By the parent of each recent message: the value of `prompts` before that message, and the message's checksum."""
    linked: bool = False
    """Some record has a parent. In a log that another tool converted none has, which must not count as a rewind."""

    def repeats(self, record: ClaudeLine, text: str) -> bool:
        """Whether this message was already seen. Claude Code 1.0 writes a record again when a session is resumed."""
        fork = self.forks.get(_parent(record))
        return fork is not None and fork[1] == _checksum(record, text)

    def follow(self, record: ClaudeLine, text: str) -> int:
        """Adds a message, and returns the number of prompts that it takes back."""
        if not record.uuid or not (parent := _parent(record)):
            return 0
        before = self.prompts
        # A notice without a parent starts a new chain; only a prompt can return to the start.
        if parent in self.forks and (parent != _ROOT or (self.linked and not record.isMeta)):
            self.prompts = self.forks[parent][0]
            while parent in self.forks:  # Forget the abandoned messages, the latest first.
                self.forks.popitem()
        remember(self.forks, parent, (self.prompts, _checksum(record, text)), MAX_REWIND)
        return before - self.prompts

    def compact(self) -> None:
        """The chain starts again here, so a later record without a parent does not return to the first prompt."""
        self.forks.pop(_ROOT, None)


def _parent(record: ClaudeLine) -> str:
    # The end of a UUID is distinct enough, and keeps the cursor small.
    return _ROOT if record.parentUuid is None else record.parentUuid[-12:]


def _checksum(record: ClaudeLine, text: str) -> int:
    return zlib.crc32(f"{record.uuid}{text[:100]}".encode())
