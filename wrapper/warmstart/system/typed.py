"""Store files that are checked field by field. Imports msgspec, so not for the launch path."""

from typing import TypeVar

import msgspec

from warmstart.system import files

T = TypeVar("T", bound=msgspec.Struct)


class _Envelope(msgspec.Struct):
    format: int


def read(path: str, kind: type[T]) -> T | None:
    """None if the file is missing, or damaged and now set aside."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        if (found := msgspec.json.decode(data, type=_Envelope).format) > files.FORMAT:
            raise files.NewerFormatError(path, found)
        return msgspec.json.decode(data, type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        files.set_aside(path)
        return None


def write(path: str, document: msgspec.Struct) -> None:
    files.write_bytes(path, msgspec.json.encode(document) + b"\n")
