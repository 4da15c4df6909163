"""Opens a log as lines of UTF-8, even if it is compressed, in another encoding, or one JSON object."""

import codecs
import io
import json
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from msgspec import DecodeError, Raw
from msgspec.json import decode, encode

from warmstart.errors import WarmstartError

# Real logs shrink 5 to 30 times.
MAX_EXPANSION = 200
ALWAYS_EXPANDED_BYTES = 64 << 20
MAX_WINDOW_BYTES = 128 << 20
MAX_OBJECT_BYTES = 64 << 20

_CHUNK_BYTES = 1 << 16
_SAMPLE_BYTES = 4096
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_OTHER_ARCHIVES = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "zip", b"\xfd7zX": "xz", b"BZh": "bzip2"}

NAME_A_TRANSCRIPT = "Name a session's .jsonl file, as its CLI wrote it."


class TranscriptError(WarmstartError):
    """A file that cannot be read as a transcript."""


class LockedTranscriptError(TranscriptError):
    """Another process holds it for now."""


@contextmanager
def open_log(path: str) -> Iterator[BinaryIO]:
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):
            # A pipe cannot be read twice, and opening one can wait forever.
            kind = "a directory" if stat.S_ISDIR(mode) else "a pipe or a device"
            raise TranscriptError(f"{path} is {kind}, not a transcript", NAME_A_TRANSCRIPT)
        with open(path, "rb") as file, closing(_as_lines(_as_utf8(_unpacked(file, path)))) as log:
            yield log
    except FileNotFoundError:
        raise TranscriptError(f"{path} does not exist", NAME_A_TRANSCRIPT) from None
    except OSError as error:
        raise TranscriptError(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None


def skip(log: BinaryIO, count: int) -> None:
    """Moves `count` bytes ahead. A stream that is being unpacked or converted cannot seek."""
    if log.seekable():
        log.seek(count, os.SEEK_CUR)
        return
    while count > 0 and (chunk := log.read(min(count, _CHUNK_BYTES))):
        count -= len(chunk)


def fingerprint(path: str, offset: int) -> int:
    """A checksum of both ends of the first `offset` bytes. Appending, moving and compressing leave it unchanged."""
    with open_log(path) as log:
        head = log.read(min(offset, _SAMPLE_BYTES))
        tail_size = min(offset - len(head), _SAMPLE_BYTES)
        skip(log, offset - len(head) - tail_size)
        return zlib.crc32(head + log.read(tail_size))


def _unpacked(file: io.BufferedReader, path: str) -> io.BufferedReader:
    """Unpacks Zstandard, which Codex uses. Any other archive is refused by name."""
    start = file.peek(4)
    if start.startswith(_ZSTANDARD):
        return io.BufferedReader(_ChunkStream(_decompressed(file, path)))
    for magic, kind in _OTHER_ARCHIVES.items():
        if start.startswith(magic):
            raise TranscriptError(f"{path} is a {kind} archive", "Unpack it, and name the .jsonl file inside.")
    return file


def _as_utf8(log: io.BufferedReader) -> io.BufferedReader:
    encoding = json.detect_encoding(log.peek(4))
    if encoding == "utf-8":
        return log
    texts = codecs.iterdecode(iter(partial(log.read, _CHUNK_BYTES), b""), encoding, "replace")
    return io.BufferedReader(_ChunkStream(text.encode() for text in texts))


def _as_lines(log: io.BufferedReader) -> BinaryIO:
    """An indented object with `sessionId` and `messages` becomes a line of its other fields, and one per message."""
    if not log.peek(3).startswith((b"{\n", b"{\r\n")):
        return log
    data = log.read(MAX_OBJECT_BYTES)
    try:
        fields = decode(data, type=dict[str, Raw])
        messages = decode(fields.pop("messages"), type=list[Raw])
    except (DecodeError, KeyError, RecursionError, UnicodeError):
        fields = {}
    if "sessionId" not in fields:
        return io.BufferedReader(_ChunkStream(chain([data], iter(partial(log.read, _CHUNK_BYTES), b""))))
    records = chain([encode(fields)], map(bytes, messages))
    return io.BufferedReader(_ChunkStream(record.replace(b"\n", b" ") + b"\n" for record in records))


def _decompressed(file: BinaryIO, path: str) -> Iterator[bytes]:
    import zstandard

    allowed = max(ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * os.fstat(file.fileno()).st_size)
    stream = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW_BYTES).stream_reader(file, read_across_frames=True)
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            if stream.tell() > allowed:
                raise TranscriptError(
                    f"{path} expands to over {MAX_EXPANSION} times its size",
                    "If you trust it, unpack it with `zstd -d` and name the result.",
                )
            yield chunk
    except zstandard.ZstdError as error:
        raise TranscriptError(f"cannot unpack {path}: {error}", "Check it with `zstd -t`.") from None


class _ChunkStream(io.RawIOBase):
    """A readable file made of an iterator of bytes."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)  # An empty chunk would read as the end of the file.
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self._unread = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size] = self._unread[:size]
        self._unread = self._unread[size:]
        return size
