"""Reads text files as people save them."""

import io
import json
import os

from warmstart.errors import WarmstartError
from warmstart.launcher import files


def decode(data: bytes, path: str) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with each line ending as a line feed. `path` is for messages."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WarmstartError(f"{path}, line {line}: not {error.encoding.upper()} text", "Save it as UTF-8.") from None
    if "\0" in text:  # The text may become a CLI's argument, which cannot hold one.
        line = text.count("\n", 0, text.index("\0")) + 1
        raise WarmstartError(f"{path}, line {line}: a NUL byte is not text", "Remove it, or save the file as UTF-8.")
    return text


def read_text(path: str) -> str:
    return decode(files.read_small(path), path)


def entries(folder: str) -> dict[str, str]:
    """A folder's paths by lower-case name, so that `Review.MD` is found as `review.md`."""
    try:
        return {name.lower(): f"{folder}/{name}" for name in sorted(os.listdir(folder))}
    except OSError:
        return {}
