"""Shortens a huge JSON line as it streams past, so that a prompt survives the pasted image beside it."""

from collections.abc import Iterable

MAX_LINE_BYTES = 2 << 20
STRING_END_BYTES = 64 << 10
"""How much is kept of each end of a long string."""


def shortened(chunks: Iterable[bytes]) -> bytes | None:
    """The line without the middles of its long strings, or None if it is still too long. Consumes every chunk."""
    line = _Line()
    for chunk in chunks:
        if len(line.kept) <= MAX_LINE_BYTES:
            line.add(chunk)
    if len(line.kept) > MAX_LINE_BYTES or line.string is not None:
        return None
    return bytes(line.kept)


class _Line:
    def __init__(self) -> None:
        self.kept = bytearray()
        self.string: _String | None = None
        """The JSON string that has been opened and not yet closed."""
        self.open_escape = b""
        """A backslash at the end of the last chunk, which belongs with the next chunk's first byte."""

    def add(self, chunk: bytes) -> None:
        chunk = self.open_escape + chunk
        # With escapes masked, every quote that is left opens or closes a string.
        masked = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in chunk else chunk
        self.open_escape = b"\\" if masked.endswith(b"\\") else b""
        start = 0
        while (quote := masked.find(b'"', start)) >= 0:
            if self.string is None:
                self.kept += chunk[start : quote + 1]
                self.string = _String()
            else:
                self.string.add(chunk[start:quote])
                self.kept += self.string.ends() + b'"'
                self.string = None
            start = quote + 1
        rest = chunk[start : len(chunk) - len(self.open_escape)]
        if self.string is None:
            self.kept += rest
        else:
            self.string.add(rest)


class _String:
    """A JSON string of which only the two ends are kept."""

    def __init__(self) -> None:
        self.head = b""
        self.tail = b""
        self.size = 0

    def add(self, piece: bytes) -> None:
        room = STRING_END_BYTES - len(self.head)
        self.head += piece[:room]
        self.tail = (self.tail + piece[room:][-STRING_END_BYTES:])[-STRING_END_BYTES:]
        self.size += len(piece)

    def ends(self) -> bytes:
        if self.size <= 2 * STRING_END_BYTES:
            return self.head + self.tail
        # Cut at spaces, so that no escape, character or secret is split. A text without spaces is mostly base64, so
        # little of it is kept.
        head = self.head.rpartition(b" ")[0] or self.head[:1024].partition(b"\\")[0]
        return head + " […] ".encode() + self.tail.partition(b" ")[2]
