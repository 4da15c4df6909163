"""A session in a file from `opencode export`, or from version 2's `opencode session export`."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.jsonl.logfile import TranscriptError, open_log
from warmstart.adapters.opencode.stored import Row, Stored
from warmstart.adapters.readers import mapping, objects, string, text_key

MOST_BYTES = 256 << 20
_HEAD_BYTES = 4096
# What OpenCode or a plugin printed can come first. Older versions end "Exporting session: ID" with no line break.
_START = re.compile(rb'(?m)^(?:Exporting session: \w+)?(?P<json>\{\s*"info"\s*:\s*\{)')


class _File(Struct):
    info: dict[str, Any]
    messages: list[Raw]


class _Named(Struct):
    id: Any = None


class _Message(Struct):
    """Version 1 writes `info` and `parts`, and version 2 the other two."""

    info: Raw = Raw()
    parts: list[Raw] = []
    id: Any = None
    type: Any = None


_FILE = Decoder(_File)
_NAMED = Decoder(_Named)
_MESSAGE = Decoder(_Message)


def is_export(path: str) -> bool:
    try:
        with open_log(path) as log:
            head = log.read(_HEAD_BYTES)
    except TranscriptError:
        return False
    start = _START.search(head)
    # Another CLI's log of JSON lines could have such a line, but would begin with a record.
    return start is not None and not head[: start.start()].lstrip().startswith(b'{"') and b'"ses_' in head


class Export:
    def __init__(self, path: str) -> None:
        self._text = _json_in(path)
        file = decode_part(_FILE, self._text)
        if not file:
            raise TranscriptError(
                f"{path} starts like an OpenCode export, but is cut short, damaged or in an unknown format",
                "Export it again, straight into a file: a pipe can cut it short.",
            )
        self._messages = file.messages
        info = file.info
        self.stored = Stored(
            version=2 if "location" in info else 1,
            id=string(info.get("id")),
            directory=string(mapping(info.get("location", info)).get("directory")),
            created=mapping(info.get("time")).get("created"),
            title=string(info.get("title")),
            is_subagent=bool(info.get("parentID")),
            denies_questions=any(rule.get("permission") == "question" for rule in objects(info.get("permission"))),
            has_agent=bool(info.get("agent")),
            undone_from=mapping(info.get("revert")).get("messageID"),
        )

    def revision(self) -> str:
        return str(text_key(self._text))

    def rows(self) -> Iterator[Row]:
        for data in self._messages:
            message = decode_part(_MESSAGE, data) or _Message()
            if self.stored.version == 2:
                yield Row(string(message.id), data, kind=string(message.type))
            else:
                named = decode_part(_NAMED, message.info) or _Named()
                yield Row(string(named.id), message.info, message.parts)


def _json_in(path: str) -> str:
    """The file without the lines that were printed before and after the export."""
    with open_log(path) as log:
        data = log.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise TranscriptError(
            f"{path} is over the limit of {MOST_BYTES >> 20} MiB for an export",
            "Load it with OpenCode's own import command, and then run: agent import",
        )
    start = _START.search(data, 0, _HEAD_BYTES)
    # Only the outermost brace of an indented export begins a line.
    end = data.find(b"\n}", start.start() if start else 0)
    last = end + 1 if end >= 0 and data[end + 2 : end + 3] != b"," else data.rfind(b"}")
    return data[start.start("json") if start else 0 : last + 1].decode(errors="replace")
