"""Private, versioned JSON files that are replaced whole or not at all."""

from __future__ import annotations

import os
import time

from warmstart.errors import WarmstartError
from warmstart.system.quick_json import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

FORMAT = 3
DAMAGED = ".damaged-"
UNFINISHED = ".unfinished"


class NewerFormatError(WarmstartError):
    def __init__(self, path: str, found: int, newest: int = FORMAT) -> None:
        super().__init__(
            f"{path} has format {found}, from a newer warmstart (this one reads {newest}), so it is left alone",
            "Upgrade warmstart to use it.",
        )


def new_id() -> str:
    return os.urandom(8).hex()


def is_id(text: str) -> bool:
    return len(text) == 16 and not text.strip("0123456789abcdef")


def fits(value: object, shape: object) -> bool:
    """A shape is a type, a list of one shape, or a dict of the required fields' shapes."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(fits(value.get(key), inner) for key, inner in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(item, shape[0]) for item in value)
    return type(value) is shape or (shape is float and type(value) is int)


def parse(data: bytes, path: str, shape: Mapping[str, object]) -> Any:
    """None if it is damaged."""
    try:
        document = loads(data)
    except (ValueError, RecursionError):
        return None
    if not fits(document, {"format": int}):
        return None
    if document["format"] > FORMAT:
        raise NewerFormatError(path, document["format"])
    return document if fits(document, shape) else None


def read(path: str, shape: Mapping[str, object]) -> Any:
    """None if the file is missing, or damaged and now set aside."""
    try:
        with open(path, "rb") as file:
            document = parse(file.read(), path, shape)
    except FileNotFoundError:
        return None
    if document is None:
        try:
            set_aside(path)
        except OSError:
            pass  # The store is read-only.
    return document


def set_aside(path: str) -> None:
    try:
        os.rename(path, f"{path}{DAMAGED}{time.strftime('%Y%m%d')}-{new_id()[:4]}")
    except FileNotFoundError:
        pass  # Another process was first.


def write(path: str, document: Mapping[str, object], durable: bool = True) -> None:
    write_bytes(path, dumps({"format": FORMAT, **document}) + b"\n", durable)


def write_bytes(path: str, data: bytes, durable: bool = True, mode: int = 0o600) -> None:
    """`durable` is for what cannot be rebuilt after a power cut."""
    folder = os.path.dirname(path)
    make_folder(folder)
    temporary = f"{path}.{new_id()}{UNFINISHED}"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        remove(temporary)
        error.filename = path
        raise
    if durable:
        sync(folder)


def sync(path: str) -> None:
    fd = os.open(path, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def make_folder(path: str) -> None:
    """`os.makedirs` would give the private mode to the last folder only."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        try:
            os.mkdir(path, 0o700)
        except FileExistsError:
            if not os.path.isdir(path):
                raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def stamp(path: str) -> int:
    """A number that changes when the file does. 0 if it is missing."""
    try:
        state = os.stat(path)
    except FileNotFoundError:
        return 0
    return state.st_mtime_ns + state.st_size


def stems(folder: str, suffix: str = "") -> list[str]:
    """The sorted names in `folder` that end in `suffix`, without it."""
    try:
        return sorted(name.removesuffix(suffix) for name in os.listdir(folder) if name.endswith(suffix))
    except FileNotFoundError:
        return []
