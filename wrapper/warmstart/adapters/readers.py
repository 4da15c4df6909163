"""What a CLI's `reader` module offers, and the bookkeeping that all readers share."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from warmstart.handoff.events import Event, Todo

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
    """The session ran one task without a TUI, as from a script."""
    in_app: bool = False
    """An editor or a desktop app ran it."""


class Base(Struct, frozen=True):
    """A file whose records come before a log's own, for as long as `includes` holds."""

    path: str
    includes: Callable[[Any], bool]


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

    @staticmethod
    def bases(path: str) -> list[Base]:
        """The files that a log continues, oldest first. They are read before it."""
        return []

    def at(self, timestamp: object) -> float:
        """The time of an event, which never goes back even where the log's does."""
        if (time := seconds(timestamp)) > self.clock:
            self.clock = time
        return self.clock


class ReaderModule(Protocol):
    """What a CLI's `reader` module offers."""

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
    """What a CLI's `source` module offers, if its adapter `has_database`. Both functions may raise TranscriptError."""

    def head(self, address: str) -> Head: ...

    def read(self, address: str, state: dict[str, Any]) -> Batch | None:
        """`state` is that of the last batch, and empty at first. None if nothing has changed since."""


def seconds(timestamp: Any) -> float:
    """An ISO 8601 time as seconds since the epoch, or 0 if it is not one. A time without a zone is in UTC."""
    try:
        time = datetime.fromisoformat(timestamp)
    except (TypeError, ValueError):
        return 0.0
    if time.tzinfo is None:
        time = time.replace(tzinfo=UTC)
    return time.timestamp()


def moment(value: object) -> int | None:
    """The value as seconds since the epoch. None unless it is a number that falls between 2001 and 2286."""
    if isinstance(value, int | float) and 10**9 < value < 10**10:
        return int(value)
    return None


def remember(memory: dict[K, V], key: K, value: V, limit: int = MAX_REMEMBERED) -> None:
    """Stores a value and forgets the oldest, so that calls which never end cannot fill the memory."""
    memory[key] = value
    if len(memory) > limit:
        del memory[next(iter(memory))]


def text_key(text: str) -> int:
    """A checksum by which to recognise a copy of a message. It ignores white space, in which copies can differ."""
    return zlib.crc32(text.encode().translate(None, b" \t\r\n"))


# A log's field can hold anything. The next three functions give an empty value in place of one of the wrong type.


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
    if status == "in_progress":
        return Todo(string(text), "in_progress")
    return Todo(string(text), "pending")
