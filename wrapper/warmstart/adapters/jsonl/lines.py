"""Decodes JSON lines in bounded memory, mending what can be mended and counting what cannot."""

import re
from collections.abc import Iterator
from typing import BinaryIO, Generic, TypeVar

from msgspec import DecodeError, Raw
from msgspec.json import Decoder

from warmstart.adapters.jsonl.long_lines import MAX_LINE_BYTES, shortened

T = TypeVar("T")

# Small enough for a block and its records to stay in the processor's cache.
BLOCK_BYTES = 128 << 10

_UNDECODABLE = (DecodeError, UnicodeError, RecursionError)
# Group 1 is kept: an escaped backslash, or a whole surrogate pair. Any other match is half of a pair.
_SURROGATE_ESCAPE = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


class Lines(Generic[T]):
    """A log's records, a list at a time: one call that decodes many lines is much faster than a call for each."""

    def __init__(self, log: BinaryIO, decoder: Decoder[T], block_bytes: int = BLOCK_BYTES) -> None:
        self._log = log
        self._decoder = decoder
        self._block_bytes = block_bytes
        self.consumed = 0
        """Bytes read, not counting a half-written last line."""
        self.damaged = 0

    def __iter__(self) -> Iterator[list[T]]:
        while block := self._log.read(self._block_bytes):
            start = block.rfind(b"\n") + 1
            self.consumed += start
            yield self._whole_lines(memoryview(block)[:start])
            line, size, ended = self._rest_of_line(block[start:])
            records = None if line is None else self._one_line(line)
            if records is None and not ended:
                return
            self.consumed += size
            self.damaged += records is None
            yield records or []
            if not ended:
                return

    def _whole_lines(self, block: memoryview) -> list[T]:
        try:
            return self._decoder.decode_lines(block)
        except _UNDECODABLE:
            lines = [self._one_line(line) for line in bytes(block).split(b"\n")]
            self.damaged += lines.count(None)
            return [record for records in lines for record in records or ()]

    def _one_line(self, line: bytes) -> list[T] | None:
        try:
            return self._decoder.decode_lines(line)
        except _UNDECODABLE:
            pass
        try:
            return self._decoder.decode_lines(_mended(line))
        except _UNDECODABLE:
            return None

    def _rest_of_line(self, start: bytes) -> tuple[bytes | None, int, bool]:
        """The line (None if it is too long to use), its size in the log, and whether a newline ends it."""
        line = start + self._log.readline(MAX_LINE_BYTES - len(start))
        size, ended = len(line), line.endswith(b"\n")
        if ended or size < MAX_LINE_BYTES:
            return line, size, ended

        def chunks() -> Iterator[bytes]:
            nonlocal size, ended
            yield line
            while not ended and (chunk := self._log.readline(BLOCK_BYTES)):
                size, ended = size + len(chunk), chunk.endswith(b"\n")
                yield chunk

        short = shortened(chunks())
        return short, size, ended


def decode_part(decoder: Decoder[T], part: Raw | str) -> T | None:
    """Decodes a part of a record that was left for later, or JSON held in a string. None if it has another shape."""
    try:
        return decoder.decode(part)
    except _UNDECODABLE:
        pass
    try:
        return decoder.decode(_mended(part.encode() if isinstance(part, str) else bytes(part)))
    except _UNDECODABLE:
        return None


def _mended(line: bytes) -> bytes:
    """Replaces invalid UTF-8, and the half of an emoji that JavaScript leaves when it cuts text, with U+FFFD."""
    return _SURROGATE_ESCAPE.sub(lambda escape: escape[1] or "\ufffd", line.decode(errors="replace")).encode()
