"""A project's SQLite database. No connection outlives a query or a transaction, so a process may fork at any time.

It has a rollback journal, which works on a network folder and can be read from a sandbox that can write nothing.
"""

import contextlib
import errno
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from warmstart.launcher import files
from warmstart.store import layout
from warmstart.system import documents
from warmstart.system.lock import BusyError

Row = dict[str, Any]
T = TypeVar("T")

_BUSY_SECONDS = 2.0
_JSON_COLUMNS = (("edits", "batch"), ("workstreams", "traffic"), ("sessions", "origin"))
_SYSTEM_ERRORS = {
    sqlite3.SQLITE_READONLY: errno.EROFS,
    sqlite3.SQLITE_CANTOPEN: errno.EACCES,
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
}
# SQLite's text cannot hold a path that is not UTF-8. Such a one is kept as bytes, after this mark.
_NOT_UTF8 = b"\xff"
_transactions: dict[str, sqlite3.Connection] = {}


class DamagedError(layout.UnavailableError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is damaged", "To restore it from its backup and the transcripts:  agent doctor")


def path_in(project_folder: str) -> str:
    return f"{project_folder}/{layout.DATABASE}"


def rows(project_folder: str, query: str, *values: object) -> list[Row]:
    """Inside a transaction it sees that transaction's changes. A project with no database yet has no rows."""
    if connection := _transactions.get(project_folder):
        return _run(connection, query, values)
    _ensure_not_lacking(project_folder)
    if not os.path.exists(path_in(project_folder)):
        return []
    with _connected(path_in(project_folder)) as connection:
        return _run(connection, query, values)


def change(project_folder: str, statement: str, *values: object) -> None:
    """Needs a transaction."""
    _run(_transactions[project_folder], statement, values)


def is_in_transaction(project_folder: str) -> bool:
    return project_folder in _transactions


def has_changes(project_folder: str) -> bool:
    return bool(_transactions[project_folder].total_changes)


@contextlib.contextmanager
def transaction(project_folder: str, draft: str = "") -> Iterator[None]:
    """Needs the project's lock. With `draft`, the changes go to that new database instead of the project's."""
    path = draft or path_in(project_folder)
    if not draft:
        _ensure_not_lacking(project_folder)
    if not os.path.exists(path):
        create(path)
    with _connected(path) as connection:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
        _transactions[project_folder] = connection
        try:
            yield
            connection.commit()
        finally:
            del _transactions[project_folder]


def create(path: str) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(f"{schema}\nPRAGMA user_version = {files.FORMAT};")
        files.write_bytes(path, connection.serialize())


def is_damaged(project_folder: str) -> bool:
    """A quick look, or the mark that an earlier query left."""
    with contextlib.suppress(layout.UnavailableError):
        rows(project_folder, "SELECT 1 FROM workstreams LIMIT 1")
    return layout.DAMAGE in layout.stale(project_folder)


def is_sound(path: str) -> bool:
    """Reads all of it. A damaged record does not count, since it is read from its transcript again."""
    if not os.path.exists(path):
        return False
    try:
        with _connected(path) as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                return False
            for table, column in _JSON_COLUMNS:
                for (cell,) in connection.execute(f"SELECT {column} FROM {table} WHERE {column} NOTNULL"):
                    msgspec.json.decode(cell, type=msgspec.Raw)
    except (DamagedError, msgspec.DecodeError):
        return False
    return True


def ensure_sound(project_folder: str) -> None:
    path = path_in(project_folder)
    if os.path.exists(path) and not is_sound(path):
        raise _damaged(path)


def decoded(project_folder: str, cell: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(cell, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _damaged(path_in(project_folder)) from None


def _ensure_not_lacking(project_folder: str) -> None:
    if layout.lacks_database(project_folder):
        raise layout.UnavailableError(
            f"the store in {project_folder} has not been upgraded or restored yet",
            "Try again in a moment, where that folder can be written:  agent doctor",
        )


@contextlib.contextmanager
def _connected(path: str) -> Iterator[sqlite3.Connection]:
    address = f"{Path(path).as_uri()}?mode=rw"
    try:
        with contextlib.closing(
            sqlite3.connect(address, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
        ) as connection:
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > files.FORMAT:
                raise documents.NewerFormatError(path, found)
            if found < files.FORMAT:
                raise _damaged(path)
            yield connection
    except sqlite3.Error as error:
        raise _explained(error, path) from error


def _explained(error: sqlite3.Error, path: str) -> Exception:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return _damaged(path)
    if code == sqlite3.SQLITE_BUSY:
        return BusyError(f"another program has locked {path}", "Close it, and try again. Nothing is lost.")
    if code in _SYSTEM_ERRORS:
        return OSError(_SYSTEM_ERRORS[code], os.strerror(_SYSTEM_ERRORS[code]), path)
    return RuntimeError(f"SQLite: {error}")


def _damaged(path: str) -> DamagedError:
    folder, name = os.path.split(path)
    if name == layout.DATABASE:
        with contextlib.suppress(OSError):
            layout.mark_stale(folder, layout.DAMAGE)
    return DamagedError(path)


def _run(connection: sqlite3.Connection, statement: str, values: tuple[object, ...]) -> list[Row]:
    cursor = connection.execute(statement, [_for_sqlite(value) for value in values])
    names = [column[0] for column in cursor.description or ()]
    return [dict(zip(names, map(_from_sqlite, row), strict=True)) for row in cursor]


def _for_sqlite(value: object) -> object:
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return _NOT_UTF8 + value.encode(errors="surrogatepass")
    return value


def _from_sqlite(value: object) -> object:
    if isinstance(value, bytes) and value.startswith(_NOT_UTF8):
        return value[1:].decode(errors="surrogatepass")
    return value
