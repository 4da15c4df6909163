"""The fields of Copilot CLI's events that are read. All kinds share one type, so any field can hold anything."""

from typing import Any

from msgspec import Raw, Struct, field


class Data(Struct, gc=False):
    # The session and its place.
    version: Any = None
    context: Any = None
    cwd: Any = None
    branch: Any = None
    headCommit: Any = None
    pendingGitContext: Any = None
    # Messages.
    content: Any = None
    source: Any = None
    delivery: Any = None
    isAutopilotContinuation: Any = None
    toolRequests: Any = None
    chunkIndex: Any = None
    chunkCount: Any = None
    phase: Any = None
    parentToolCallId: Any = None
    # Tools.
    toolCallId: Any = None
    toolName: Any = None
    arguments: Any = None
    success: Any = None
    result: Raw = Raw()
    shellExecution: Any = None
    fileEdits: Any = None
    kind: Any = None
    # Dialogs.
    actor: Any = None
    response: Any = None
    # Endings.
    summary: Any = None
    summaryContent: Any = None
    reason: Any = None
    errorType: Any = None
    errorCode: Any = None
    message: Any = None
    statusCode: Any = None


class Record(Struct, gc=False):
    type: str = ""
    timestamp: Any = None
    agentId: Any = None
    """Only a subagent's events have it."""
    data: Data = field(default_factory=Data)
