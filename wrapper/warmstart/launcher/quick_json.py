"""JSON through the standard library's C parts alone. Importing `json` takes as long as starting Python."""

from __future__ import annotations

from _json import encode_basestring, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    """What the scanner reads from a decoder, as of Python 3.15."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def loads(data: bytes) -> Any:
    try:
        text = data.decode().strip()
        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:  # The scanner is private, so whatever it does not like, `json` decides.
        pass
    import json

    return json.loads(data)


def dumps(value: object) -> bytes:
    # Only a lone surrogate fails to encode, and its backslash form is also its JSON escape.
    return _encoded(value).encode(errors="backslashreplace")


def _encoded(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{encode_basestring(key)}:{_encoded(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_encoded, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return repr(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
