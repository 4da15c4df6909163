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
            last_line_start = block.rfind(b"\n") + 1
            self.consumed += last_line_start
            yield self._whole_lines(memoryview(block)[:last_line_start])
            line, size, has_newline = self._rest_of_line(block[last_line_start:])
            records = None if line is None else self._one_line(line)
            if records is None and not has_newline:  # The CLI may still be writing it.
                return
            self.consumed += size
            if records is None:
                self.damaged += 1
            yield records or []
            if not has_newline:
                return

    def _whole_lines(self, block: memoryview) -> list[T]:
        try:
            return self._decoder.decode_lines(block)
        except _UNDECODABLE:
            pass
        records: list[T] = []
        for line in bytes(block).split(b"\n"):
            decoded = self._one_line(line)
            if decoded is None:
                self.damaged += 1
            else:
                records += decoded
        return records

    def _one_line(self, line: bytes) -> list[T] | None:
        """A list of the line's record, which is empty for a blank line. None if the line is damaged."""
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
        size = len(line)
        has_newline = line.endswith(b"\n")
        if has_newline or size < MAX_LINE_BYTES:
            return line, size, has_newline

        def chunks() -> Iterator[bytes]:
            nonlocal size, has_newline
            yield line
            while not has_newline and (chunk := self._log.readline(BLOCK_BYTES)):
                size += len(chunk)
                has_newline = chunk.endswith(b"\n")
                yield chunk

        short_line = shortened(chunks())
        return short_line, size, has_newline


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
