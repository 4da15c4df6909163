"""JSON files that carry the store's format. A damaged one is set aside, and a newer one is left alone."""

import contextlib
import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warmstart.errors import WarmstartError
from warmstart.launcher import files

DAMAGED = ".damaged-"


class NewerFormatError(WarmstartError):
    def __init__(self, path: str, found: int, newest: int = files.FORMAT) -> None:
        super().__init__(
            f"{path} has format {found}, from a newer warmstart (this one reads {newest}), so it is left alone",
            "Upgrade warmstart to use it.",
        )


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
        document = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not fits(document, {"format": int}):
        return None
    if document["format"] > files.FORMAT:
        raise NewerFormatError(path, document["format"])
    return document if fits(document, shape) else None


def read(path: str, shape: Mapping[str, object]) -> Any:
    """None if the file is missing, or damaged and now set aside."""
    try:
        document = parse(Path(path).read_bytes(), path, shape)
    except FileNotFoundError:
        return None
    if document is None:
        with contextlib.suppress(OSError):  # The store may be read-only.
            set_aside(path)
    return document


def set_aside(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):  # Another process may have been first.
        Path(path).rename(f"{path}{DAMAGED}{time.strftime('%Y%m%d')}-{files.new_id()[:4]}")


def write(path: str, document: Mapping[str, object], durable: bool = True) -> None:
    text = json.dumps({"format": files.FORMAT, **document}, ensure_ascii=False, separators=(",", ":"))
    # Only a lone surrogate fails to encode, and its backslash form is also its JSON escape.
    files.write_bytes(path, text.encode(errors="backslashreplace") + b"\n", durable)
