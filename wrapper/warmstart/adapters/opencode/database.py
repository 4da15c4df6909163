"""OpenCode's SQLite databases, opened read-only. Each release channel has its own."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from warmstart.adapters.jsonl.logfile import LockedTranscriptError, TranscriptError
from warmstart.adapters.opencode.spec import USUAL_DATABASE
from warmstart.launcher import files

LOCK_PATIENCE = 1.0
_TRY_LATER = "Once it opens, run: agent import"
# This byte of the file's header is 2 in write-ahead mode.
_MODE_OFFSET = 18


def of_all_channels(path: str) -> list[str]:
    """The databases that exist, the last one written first. One that the user named has no others beside it."""
    found = [path]
    if os.path.basename(path) == USUAL_DATABASE:
        found += sorted(map(str, Path(path).parent.glob("opencode-*.db")))
    return sorted(filter(os.path.isfile, found), key=last_written, reverse=True)


def revision(path: str) -> int:
    return files.stamp(path) + files.stamp(f"{path}-wal")


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Opens the file itself, since a copy would lack the write-ahead log. All queries share one transaction."""
    if not os.path.isfile(path):
        raise TranscriptError(f"there is no database at {path}", "Check the path.")
    before = files.stamp(path)
    is_resting = _is_resting(path)
    # To open a resting database in the usual way, SQLite must make two files beside it. Apple's then refuses.
    uri = f"{Path(path).absolute().as_uri()}?mode=ro{'&immutable=1' if is_resting else ''}"
    try:
        with closing(sqlite3.connect(uri, timeout=LOCK_PATIENCE, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise _explained(path, error) from None
    except UnicodeDecodeError:  # SQLite's own message quotes a damaged part of the schema.
        raise TranscriptError(f"cannot read {path}: its schema is damaged", _TRY_LATER) from None
    finally:
        if is_resting and files.stamp(path) != before:  # We held no lock, so what we read may be mixed.
            raise LockedTranscriptError(f"{path} changed while it was read", _TRY_LATER)


def table_names(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def last_written(path: str) -> float:
    """In seconds since the epoch, to within the file's size in nanoseconds."""
    return max(files.stamp(path), files.stamp(f"{path}-wal")) / 1e9


def _is_resting(path: str) -> bool:
    """Whether it is in write-ahead mode and has no log, so that the file itself holds everything."""
    if os.path.exists(f"{path}-wal"):
        return False
    try:
        with open(path, "rb") as file:
            return os.pread(file.fileno(), 1, _MODE_OFFSET) == b"\x02"
    except OSError as error:
        raise TranscriptError(f"cannot read {path}: {error.strerror}", _TRY_LATER) from None


def _explained(path: str, error: sqlite3.Error) -> TranscriptError:
    if str(error).startswith("no such"):  # A table or a column.
        return unknown_format(path, str(error))
    is_locked = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL"))
    kind = LockedTranscriptError if is_locked else TranscriptError
    return kind(f"cannot read {path}: {error}", _TRY_LATER)


def unknown_format(path: str, sign: str) -> TranscriptError:
    return TranscriptError(
        f"{path} is in an unknown format ({sign})", "If a newer OpenCode wrote it, upgrade warmstart."
    )
