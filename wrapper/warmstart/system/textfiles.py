"""Reads text files as people save them."""

from __future__ import annotations

import os
import stat

from warmstart.errors import WarmstartError

MAX_BYTES = 1 << 20


def read_bytes(path: str) -> bytes:
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise WarmstartError(f"{path} is not a regular file", "Replace it with a text file.")
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise WarmstartError(f"{path} is larger than the limit of 1 MiB", "Shorten it.")
    return data


def decode(data: bytes, path: str) -> str:
    import json
    import re

    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise WarmstartError(f"{path}, line {line}: not {error.encoding.upper()} text", "Save it as UTF-8.") from None
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if text.count("\0") > len(text) / 10:
        raise WarmstartError(f"{path} is full of NUL bytes, so it is not UTF-8 text", "Save it as UTF-8.")
    text = re.sub(r"\0|\x1b\[[0-9;]{0,40}m", "", text)  # Left by a paste from a terminal.
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str) -> str:
    return decode(read_bytes(path), path)


def entries(folder: str) -> dict[str, str]:
    """A folder's paths by lower-case name, so that `Review.MD` is found as `review.md`."""
    try:
        return {name.lower(): f"{folder}/{name}" for name in sorted(os.listdir(folder))}
    except OSError:
        return {}
