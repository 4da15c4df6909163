"""Reads any CLI's transcript as neutral events, and resumes where an earlier reading stopped."""

import os
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import Any, cast

import msgspec
from msgspec import Struct
from msgspec.json import Decoder

from warmstart import adapters
from warmstart.adapters.jsonl.lines import Lines
from warmstart.adapters.jsonl.logfile import NAME_A_TRANSCRIPT, TranscriptError, fingerprint, open_log, skip
from warmstart.adapters.locating import locator
from warmstart.adapters.readers import Head, Reader, ReaderModule, SourceModule
from warmstart.handoff.events import Event
from warmstart.text.nested import map_strings
from warmstart.text.redact import redact

__all__ = ["Cursor", "Reading", "Transcript", "TranscriptError", "identify"]

HEAD_RECORDS = 500
HEAD_DAMAGED_LINES = 100
MAX_DAMAGED_LINES = 50_000
MAX_SAVED_CHARACTERS = 32_000

_HEAD_BLOCK_BYTES = 4096
_TAIL_BYTES = 128 << 10
_ANY_OBJECT = Decoder(dict[str, Any])


class Transcript(Struct, frozen=True):
    path: str
    cli: str
    session: str
    cwd: str
    started: float
    subagent: bool
    scripted: bool = False
    in_app: bool = False


class Cursor(Struct, frozen=True, omit_defaults=True):
    """Where a reading stopped. It holds no secret and no tool output, so it can be stored."""

    offset: int = 0
    damaged: int = 0
    """Lines skipped so far, as damaged or too long."""
    fingerprint: int = 0
    """A checksum of the log up to `offset`, which shows whether the log was replaced."""
    reader: str = ""
    """The CLI, and the version of its reader."""
    state: dict[str, Any] = {}
    """The fields of a `Reader`, or the state of a `Batch`."""


def identify(path: str) -> Transcript:
    """Says whose transcript a file is, from its first records."""
    path = os.path.abspath(path)
    log_clis = []
    for cli in adapters.names():
        if not adapters.load(cli).has_database:
            log_clis.append(cli)
        elif locator(cli).owns(path):
            return _transcript(path, cli, _source(cli).head(path))
    # The first record nearly always tells the CLI, so each is tried with that before any searches further.
    for most_records in (1, HEAD_RECORDS):
        for cli in log_clis:
            recognise = _module(cli).recognise
            if recognise(islice(_first_records(path), most_records)) and (head := recognise(_first_records(path))):
                return _transcript(path, cli, locator(cli).completed(head, path))
    raise _unrecognised(path)


class Reading:
    """The events after a cursor. `cursor` moves on only once they have all been taken."""

    def __init__(self, transcript: Transcript, cursor: Cursor | None = None) -> None:
        self.transcript = transcript
        self._reading: _SourceReading | _LogReading
        if adapters.load(transcript.cli).has_database:
            self._reading = _SourceReading(transcript, cursor or Cursor())
        else:
            self._reading = _LogReading(transcript, cursor or Cursor())
        self.restarted = self._reading.restarted
        """The cursor was for other content or another reader, so the events start from the beginning."""

    def __iter__(self) -> Iterator[Event]:
        return iter(self._reading)

    @property
    def cursor(self) -> Cursor:
        return self._reading.cursor


class _SourceReading:
    def __init__(self, transcript: Transcript, cursor: Cursor) -> None:
        self.cursor = cursor
        self._batch = _source(transcript.cli).read(transcript.path, cursor.state)
        self.restarted = self._batch is not None and self._batch.restarted

    def __iter__(self) -> Iterator[Event]:
        if self._batch is not None:
            yield from self._batch.events
            self.cursor = Cursor(damaged=self._batch.damaged, state=self._batch.state)


class _LogReading:
    def __init__(self, transcript: Transcript, cursor: Cursor) -> None:
        self.transcript = transcript
        self._module = _module(transcript.cli)
        self._version = f"{transcript.cli} {self._module.VERSION}"
        self.cursor = cursor
        self.restarted = self.cursor.offset != 0 and not self._cursor_fits()
        if self.restarted:
            self.cursor = Cursor()

    def __iter__(self) -> Iterator[Event]:
        path = self.transcript.path
        offset = self.cursor.offset
        damaged = self.cursor.damaged
        reader = self._reader()
        # Not strict, since a tool that rewrites JSON can turn 1 into 1.0 or "1".
        decoder = Decoder(self._module.Record, strict=False)
        if offset == 0:
            for base in reader.bases(path):
                with open_log(base.path) as log:
                    lines = Lines(log, decoder)
                    yield from reader.read(takewhile(base.includes, _records(lines, path)))
                damaged += lines.damaged
        with open_log(path) as log:
            skip(log, offset)
            lines = Lines(log, decoder)
            yield from reader.read(_records(lines, path))
        offset += lines.consumed
        damaged += lines.damaged
        if not reader.understood and (reader.unknown or damaged):
            problem = "in an unknown format" if reader.unknown else "damaged or in an unknown format"
            raise TranscriptError(
                f"{path} starts like a {self.transcript.cli} transcript, but its messages are {problem}",
                "If a newer release of the CLI wrote it, upgrade warmstart.",
            )
        fields = msgspec.to_builtins(reader, str_keys=True)
        state = map_strings(lambda text: redact(text)[:MAX_SAVED_CHARACTERS], fields)
        self.cursor = Cursor(offset, damaged, fingerprint(path, offset), self._version, state)

    def _reader(self) -> Reader:
        if not self.cursor.offset:
            return self._module.LogReader(subagent=self.transcript.subagent)
        reader = msgspec.convert(self.cursor.state, self._module.LogReader, str_keys=True)
        reader.subagent = self.transcript.subagent
        return reader

    def _cursor_fits(self) -> bool:
        """Whether this version of the reader made the cursor, from the bytes that the log still begins with."""
        cursor = self.cursor
        if cursor.reader != self._version or cursor.offset < 0:
            return False
        try:
            self._reader()
        except msgspec.ValidationError:
            return False
        return cursor.fingerprint == fingerprint(self.transcript.path, cursor.offset)


def last_events(transcript: Transcript) -> list[Event]:
    """A quick look at how a log ends. Without what came before, they may lack tool calls."""
    if adapters.load(transcript.cli).has_database:
        return []
    module = _module(transcript.cli)
    with open_log(transcript.path) as log:
        skip(log, max(0, os.path.getsize(transcript.path) - _TAIL_BYTES))
        lines = Lines(log, Decoder(module.Record, strict=False))
        return list(module.LogReader().read(_records(lines, transcript.path)))


def load_reader(cli: str) -> None:
    """Imports the code that reads a CLI's transcripts, so that a later reading need not wait for it."""
    if adapters.load(cli).has_database:
        _source(cli)
    else:
        _module(cli)


def _transcript(path: str, cli: str, head: Head) -> Transcript:
    session = head.session or os.path.basename(path).partition(".")[0]
    return Transcript(path, cli, session, head.cwd, head.started, head.subagent, head.scripted, head.in_app)


def _source(cli: str) -> SourceModule:
    return cast(SourceModule, adapters.part(cli, "source"))


def _module(cli: str) -> ReaderModule:
    return cast(ReaderModule, adapters.part(cli, "reader"))


def _records(lines: Lines[Any], path: str) -> Iterator[Any]:
    def blocks() -> Iterator[list[Any]]:
        for block in lines:
            if lines.damaged > MAX_DAMAGED_LINES:
                raise TranscriptError(f"{path} has over {MAX_DAMAGED_LINES:,} damaged lines", NAME_A_TRANSCRIPT)
            yield block

    return chain.from_iterable(blocks())


def _first_records(path: str) -> Iterator[dict[str, Any]]:
    with open_log(path) as log:
        lines = Lines(log, _ANY_OBJECT, _HEAD_BLOCK_BYTES)
        blocks = takewhile(lambda records: records or lines.damaged <= HEAD_DAMAGED_LINES, lines)
        yield from islice(chain.from_iterable(blocks), HEAD_RECORDS)


def _unrecognised(path: str) -> TranscriptError:
    """Says why no CLI's reader knows the file."""
    if next(_first_records(path), None) is not None:
        return TranscriptError(
            f"{path} holds JSON lines in an unknown format",
            f"The known formats are those of: {', '.join(adapters.names())}.",
            "If a newer release of one of them wrote it, upgrade warmstart.",
        )
    with open_log(path) as log:
        start = log.read(_HEAD_BLOCK_BYTES).decode(errors="replace").strip()
    if not start:
        return TranscriptError(f"{path} is empty", "A CLI starts its transcript with the first prompt.")
    if start.startswith(("{", "[")):
        return TranscriptError(
            f"{path} is not a transcript: it does not have one whole JSON object on each line",
            "If it is a reformatted one, restore it with `jq -c .`, or `jq -c '.[]'` for an array.",
        )
    return TranscriptError(f"{path} is not a transcript: it holds no JSON lines", NAME_A_TRANSCRIPT)
