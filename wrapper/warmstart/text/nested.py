"""Changes the strings inside a JSON value."""

from collections.abc import Callable, Container
from typing import Any


def map_strings(change: Callable[[str], str], value: Any, kept: Container[str] = ()) -> Any:
    """Keys stay as they are, and so does all that stands under a key in `kept`."""
    if isinstance(value, dict):
        return {key: item if key in kept else map_strings(change, item, kept) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(change, item, kept) for item in value]
    return change(value) if isinstance(value, str) else value
