"""The fields of Qwen Code's records that we use. The rest, with nearly all tool output, is never decoded."""

from typing import Any

from msgspec import Raw, Struct, field


class CallArguments(Struct, gc=False):
    """The model writes these, so any can have any type."""

    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    plan: Any = None
    questions: Any = None
    name: Any = None
    arguments: Any = None


class FunctionCall(Struct, gc=False):
    id: str = ""
    name: str = ""
    args: CallArguments | list[Any] | str | None = None


class Part(Struct, gc=False):
    text: str | None = None
    thought: Any = None
    functionCall: FunctionCall | None = None


class Message(Struct, gc=False):
    parts: list[Part] = []


class Display(Struct, gc=False):
    """A tool's result as the screen shows it."""

    type: Any = None
    exitCode: Any = None
    signal: Any = None
    outcome: Any = None
    output: Raw = Raw()
    todos: Any = None
    answers: Any = None
    plan: Any = None
    rejected: Any = None


class ToolResult(Struct, gc=False):
    callId: str = ""
    status: str = ""
    resultDisplay: Display | list[Any] | str | None = None


class Telemetry(Struct, gc=False):
    name: Any = field(name="event.name", default=None)
    prompt_id: Any = None
    subagent_id: Any = None
    status_code: Any = None
    error_message: Any = None


class Payload(Struct, gc=False):
    displayText: Any = None
    phase: Any = None
    rawCommand: Any = None
    sentToModel: Any = None
    customTitle: Any = None
    cause: Any = None
    compressedHistory: list[Raw] = []
    uiEvent: Telemetry | None = None


class Record(Struct, gc=False):
    type: str = ""
    subtype: str | None = None
    provenance: str | None = None
    parentUuid: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    gitBranch: str | None = None
    isSidechain: bool | None = None
    message: Message | None = None
    toolCallResult: ToolResult | None = None
    systemPayload: Payload | None = None


def texts_of(message: Message | None) -> list[str]:
    """Without the model's reasoning."""
    if not message:
        return []
    return [part.text for part in message.parts if part.text and not part.thought]
