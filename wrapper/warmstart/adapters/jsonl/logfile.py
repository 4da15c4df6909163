"""Opens a log as a stream of UTF-8, whether it is plain, compressed or saved as UTF-16."""

import codecs
import io
import json
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

from warmstart.errors import WarmstartError

# Real logs shrink 5 to 30 times.
MAX_EXPANSION = 200
ALWAYS_EXPANDED_BYTES = 64 << 20
MAX_WINDOW_BYTES = 128 << 20

_CHUNK_BYTES = 1 << 16
_SAMPLE_BYTES = 4096
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_OTHER_ARCHIVES = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "zip", b"\xfd7zX": "xz", b"BZh": "bzip2"}

NAME_A_TRANSCRIPT = "Name a session's .jsonl file, as its CLI wrote it."


class TranscriptError(WarmstartError):
    """A file that cannot be read as a transcript."""


@contextmanager
def open_log(path: str) -> Iterator[BinaryIO]:
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):
            # A pipe cannot be read twice, and opening one can wait forever.
            kind = "a directory" if stat.S_ISDIR(mode) else "a pipe or a device"
            raise TranscriptError(f"{path} is {kind}, not a transcript", NAME_A_TRANSCRIPT)
        with open(path, "rb") as file, closing(_as_utf8(file, path)) as log:
            yield log
    except FileNotFoundError:
        raise TranscriptError(f"{path} does not exist", NAME_A_TRANSCRIPT) from None
    except OSError as error:
        raise TranscriptError(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None


def skip(log: BinaryIO, count: int) -> None:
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


def _as_utf8(file: BinaryIO, path: str) -> BinaryIO:
    start = file.read(4)
    file.seek(0)
    for magic, kind in _OTHER_ARCHIVES.items():
        if start.startswith(magic):
            raise TranscriptError(f"{path} is a {kind} archive", "Unpack it, and name the .jsonl file inside.")
    if start == _ZSTANDARD:
        return io.BufferedReader(_Chunks(_decompressed(file, path)))
    # Windows PowerShell 5 redirects output as UTF-16.
    if not (encoding := json.detect_encoding(start)).startswith("utf-8"):
        return io.BufferedReader(_Chunks(_transcoded(file, encoding)))
    return file


def _transcoded(file: BinaryIO, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    while chunk := file.read(_CHUNK_BYTES):
        yield decoder.decode(chunk).encode()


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


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(left))
        buffer[:size], self._left = left[:size], left[size:]
        return size
