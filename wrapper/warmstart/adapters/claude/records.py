"""The fields that we use of a transcript's lines. All others are skipped without being decoded.

A field is `Any` where other tools or record kinds use the same name for something else.
"""

from typing import Any

from msgspec import Raw, Struct

# Records that hold no conversation, as of Claude Code 2.1.358.
BOOKKEEPING = frozenset(
    """
    agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape atis-latch
    bridge-session call-started continued-in cost-state declined-call file-history-delta file-history-snapshot
    frame-link last-prompt mode permission-mode progress relocated result started summary tag tools-used worktree-state
    """.split()
)


class Input(Struct, gc=False):
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    plan: Any = None
    todos: Any = None
    subject: Any = None
    taskId: Any = None
    status: Any = None


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Input | str | None = None
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class Message(Struct, gc=False):
    model: str | None = None
    content: str | list[Block] | None = None
    stop_reason: str | None = None


class ToolResult(Struct, gc=False):
    interrupted: Any = None
    backgroundTaskId: Any = None
    returnCodeInterpretation: Any = None
    plan: Any = None
    task: Any = None
    questions: Any = None
    answers: Any = None
    annotations: Any = None
    success: Any = None


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False):
    type: str = ""
    prompt: Raw = Raw()
    commandMode: str | None = None
    origin: Origin | str | None = None
    isMeta: bool | None = None
    met: Any = None
    sentinel: Any = None


class ClaudeLine(Struct, gc=False):
    parentUuid: str | None = ""
    isSidechain: bool | None = None
    cwd: str | None = None
    gitBranch: str | None = None
    type: str = ""
    message: Message | str | None = None
    uuid: str | None = None
    timestamp: Any = None
    toolUseResult: ToolResult | str | list[Raw] | int | float | bool | None = None
    attachment: Attachment | None = None
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    origin: Origin | str | None = None
    userFeedback: str | None = None
    operation: Any = None
    reason: Any = None
    content: Raw = Raw()
    isApiErrorMessage: bool | None = None
    error: Any = None
    apiError: Any = None
    apiErrorParams: Any = None
    apiErrorStatus: Any = None
    apiErrorIsTransient: Any = None
    quotaLimits: Any = None
    subtype: Any = None
    commandRun: Any = None
    aiTitle: Any = None
    customTitle: Any = None
    prUrl: Any = None


def text_of(content: str | list[Block] | None) -> str:
    if isinstance(content, list):
        return "\n\n".join([block.text for block in content if block.type == "text"])
    return content or ""


def is_from_user(source: ClaudeLine | Attachment) -> bool:
    return not source.isMeta and (not isinstance(source.origin, Origin) or source.origin.kind == "human")
