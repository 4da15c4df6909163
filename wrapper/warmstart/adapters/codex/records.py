"""The fields that we use of a rollout's lines. All others are skipped without being decoded.

A field is `Any` or `Raw` where kinds of record use the same name for different things.
"""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part

# Records, payloads and items that hold no message, as of Codex 0.177.3.
BOOKKEEPING = frozenset(
    """
    additional_tools agent_reasoning agent_reasoning_raw_content context_compacted ghost_snapshot
    inter_agent_communication_metadata item_started mcp_tool_call_end reasoning
    thread_settings_applied token_usage_record web_search_call web_search_end world_state
    ContextCompaction McpToolCall Reasoning SubAgentActivity
    """.split()
)


class Part(Struct, gc=False):
    text: str = ""


class Change(Struct, gc=False):
    type: str = ""
    move_path: str | None = None
    delete: Raw = Raw()
    """Codex 0.39 names the kind of change in a key."""


class Labels(Struct, gc=False):
    content_item_kinds: list[str] | None = None


class Payload(Struct, gc=False):
    """A record's payload, or the item inside one: the paginated format gives its items much the same fields."""

    type: str = ""
    call_id: str | None = None
    output: Raw = Raw()
    name: str | None = None
    arguments: Any = None
    input: Raw = Raw()
    role: str | None = None
    content: Raw = Raw()
    message: Any = None
    phase: str | None = None
    item: "Payload | None" = None
    id: Any = None
    command: Any = None
    exit_code: int | None = None
    process_id: str | int | None = None
    source: Any = None
    status: Any = None
    cwd: str | None = None
    success: bool | None = None
    changes: Raw = Raw()
    text: Any = None
    delivery: Any = None
    kind: Any = None
    git: Any = None
    error: Any = None
    codex_error_info: Any = None
    reason: Any = None
    num_turns: int = 0
    goal: Any = None
    rate_limits: Raw = Raw()
    thread_name: Any = None
    user_facing_hint: Any = None
    review_output: Any = None
    subagent_history_start_ordinal: int | None = None
    internal_chat_message_metadata_passthrough: Labels | None = None


class CodexLine(Struct, gc=False):
    timestamp: Any = None
    type: str = ""
    payload: Payload | None = None
    ordinal: int | None = None


_CONTENT: Decoder[list[Part] | str] = Decoder(list[Part] | str)


def texts(content: Raw) -> list[str]:
    parts = decode_part(_CONTENT, content) or []
    return [parts] if isinstance(parts, str) else [part.text for part in parts]
