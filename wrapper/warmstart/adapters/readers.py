"""What a CLI's `reader` module offers, and the bookkeeping that all readers share."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from warmstart.handoff.events import Event, Todo
from warmstart.text.paths import absolute as absolute

K = TypeVar("K")
V = TypeVar("V")

MAX_REMEMBERED = 64
MAX_REWIND = 256
MAX_TODOS = 100
MAX_OPTIONS = 20


class Head(Struct, frozen=True):
    """What the first records of a log say about it. An empty field is unknown."""

    session: str = ""
    cwd: str = ""
    started: float = 0.0
    subagent: bool = False
    scripted: bool = False
    """A program ran it, and no person."""


class Reader(Struct):
    """Turns records into events. Its fields are all that it remembers, and are saved in the cursor.

    Strings are redacted when saved, but a dictionary's keys are not: keep ids in keys, and text in values.
    """

    subagent: bool = False
    clock: float = 0.0
    understood: bool = False
    """Set on the first message of a known kind."""
    unknown: bool = False
    """Set on a record of an unknown kind. If no message is understood either, the log's format is unknown."""

    def read(self, records: Iterable[Any]) -> Iterator[Event]:
        raise NotImplementedError

    def at(self, timestamp: object) -> float:
        """The time of an event, which never goes back even where the log's does."""
        if (time := seconds(timestamp)) > self.clock:
            self.clock = time
        return self.clock


class ReaderModule(Protocol):
    """A module may also have `bases(path) -> list[Base]`, if its logs continue other files."""

    VERSION: int
    """Raised when the events or the saved fields change, so that logs are read again."""
    Record: type[Any]
    """The type that msgspec decodes each line into."""
    LogReader: type[Reader]

    def recognise(self, records: Iterable[dict[str, Any]]) -> Head | None:
        """Given a log's first records, takes as few as it needs. None if the log is not this CLI's."""


class Batch(Struct, frozen=True):
    """What one reading of a database gives."""

    events: list[Event]
    state: dict[str, Any]
    """Saved in the cursor, and given back at the next reading."""
    restarted: bool
    """The events begin at the session's start, and replace those of earlier readings."""
    damaged: int
    """How many of the session's rows cannot be used."""


class SourceModule(Protocol):
    """What a CLI's `source` module offers, in place of a `reader`. Both functions may raise TranscriptError."""

    def head(self, address: str) -> Head: ...

    def read(self, address: str, state: dict[str, Any]) -> Batch | None:
        """`state` is that of the last batch, and empty at first. None if nothing has changed since."""


class Base(Struct, frozen=True):
    """A file whose records come before a log's own, for as long as `includes` holds."""

    path: str
    includes: Callable[[Any], bool]


def seconds(timestamp: Any) -> float:
    try:
        time = datetime.fromisoformat(timestamp)
    except (TypeError, ValueError):
        return 0.0
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def moment(value: object) -> int | None:
    """Seconds since the epoch, if that is what the value can be."""
    return int(value) if isinstance(value, int | float) and 10**9 < value < 10**10 else None


def remember(memory: dict[K, V], key: K, value: V, limit: int = MAX_REMEMBERED) -> None:
    """Stores a value and forgets the oldest, so that calls which never end cannot fill the memory."""
    memory[key] = value
    if len(memory) > limit:
        del memory[next(iter(memory))]


def text_key(text: str) -> int:
    """Recognises a second copy of a message without keeping it. Copies can differ in their white space."""
    return zlib.crc32(text.encode().translate(None, b" \t\r\n"))


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def option_labels(question: dict[str, Any]) -> list[str]:
    """The choices that a question in a dialog offers."""
    return [string(option.get("label")) for option in objects(question.get("options"))[:MAX_OPTIONS]]


def todo(text: object, status: object) -> Todo:
    if status == "completed":
        return Todo(string(text), "completed")
    return Todo(string(text), "in_progress" if status == "in_progress" else "pending")
