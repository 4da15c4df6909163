"""Answers that are slow to get and safe to lose."""

from __future__ import annotations

from warmstart.system import files, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")


def remembered(name: str, key: str, compute: Callable[[], T]) -> T:
    """The value last computed for `key`, else a new one. None is never kept."""
    import zlib

    path = f"{name}.json"
    # The key can be the text of a file that holds secrets.
    digest = f"{len(key)}-{zlib.crc32(key.encode(errors='replace'))}"
    try:
        with open(path, "rb") as file:
            kept = quick_json.loads(file.read())
        if kept["key"] == digest:
            value: T = kept["value"]
            return value
    except (OSError, ValueError, LookupError, TypeError):
        pass
    value = compute()
    if value is not None:
        try:
            files.write(path, {"key": digest, "value": value}, durable=False)
        except (OSError, TypeError):
            pass
    return value
