"""The fields that we read from a line of pi's log."""

from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import string


class Block(Struct, gc=False):
    type: Any = None
    text: Any = None
    id: Any = None
    name: Any = None
    arguments: Any = None


_CONTENT = Decoder[str | list[Block]](str | list[Block])


class Message(Struct, gc=False, rename="camel"):
    role: str = ""
    content: Raw = Raw()
    """Decoded only when it is needed, since most of a log is tool output."""
    timestamp: Any = None
    stop_reason: Any = None
    error_message: Any = None
    tool_call_id: Any = None
    is_error: Any = None
    nested_calls: Any = None
    command: Any = None
    output: Any = None
    exit_code: Any = None
    exclude_from_context: Any = None

    def blocks(self) -> list[Block] | None:
        """None if the content has an unknown shape."""
        content = decode_part(_CONTENT, self.content)
        return [Block("text", content)] if isinstance(content, str) else content


class Entry(Struct, gc=False, rename="camel"):
    type: str = ""
    id: Any = None
    parent_id: Any = None
    timestamp: Any = None
    message: Message = field(default_factory=Message)
    cwd: Any = None
    summary: Any = None
    name: Any = None
    custom_type: Any = None
    data: Any = None


def text_of(blocks: list[Block] | None) -> str:
    return "\n".join(string(block.text) for block in blocks or () if block.type == "text").strip()
