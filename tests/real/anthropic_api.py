"""A scripted stand-in for the Anthropic Messages API, for driving the real Claude Code CLI.

The script is a JSON list of turns, or an object with any of:

    "turns":     each request of the agent loop consumes one; after the last, the reply is "OK"
    "subagents": {"part of a subagent's prompt": [its own turns]}
    "summary":   what a compaction returns
    "title":     what a title request returns
    "side":      the turn for any other request that offers no tools (claude -p --tools "")

A turn is a string (plain text) or an object with any of:

    "thinking": "..."
    "text":     "..."
    "tools":    [{"name": "Bash", "input": {"command": "ls"}}]
    "delay":    seconds to wait before answering
    "error":    {"status": 429, "type": "rate_limit_error", "message": "...", "headers": {}}

Side requests (titles, compaction, recaps, suggestions, token counts) consume no turn. Every POST is
logged as one line ``{"kind", "path", "session_id", "body"}``, without its headers.
"""

from __future__ import annotations

import contextlib
import json
import threading
import time
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Side requests that repeat the whole conversation, tools included, and differ only in their end.
FORK_MARKERS = {
    "compact": "create a detailed summary of",
    "suggestion": "[SUGGESTION MODE",
    "recap": "The user stepped away and is coming back",
}


def text_of(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


def classify(path: str, body: Json) -> str:
    """Return "main" for a request of the agent loop, else the kind of side request."""
    if path.endswith("/count_tokens"):
        return "count_tokens"
    if not path.endswith("/v1/messages"):
        return "unknown"
    user_messages = [m for m in body.get("messages", []) if m["role"] == "user"]
    last = text_of(user_messages[-1]["content"]) if user_messages else ""
    for kind, marker in FORK_MARKERS.items():
        if marker in last:
            return kind
    if body.get("tools"):
        return "main"
    schema = body.get("output_config", {}).get("format", {}).get("schema", {})
    return "title" if "title" in schema.get("properties", {}) else "side"


def build_message(turn: Json, model: str) -> Json:
    content: list[Json] = []
    if "thinking" in turn:
        content.append({"type": "thinking", "thinking": turn["thinking"], "signature": "bW9jaw=="})
    if "text" in turn:
        content.append({"type": "text", "text": turn["text"]})
    for tool in turn.get("tools", []):
        content.append({"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", **tool})
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if turn.get("tools") else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def stream_events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        elif block["type"] == "thinking":
            start = {**block, "thinking": "", "signature": ""}
            deltas = [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        else:
            start = {**block, "text": ""}
            deltas = [{"type": "text_delta", "text": block["text"]}]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    end = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": end, "usage": message["usage"]}
    yield {"type": "message_stop"}


class MockServer(ThreadingHTTPServer):
    def __init__(self, script: Json | list[Any], log: Path | None = None, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        if isinstance(script, list):
            script = {"turns": script}
        self.turns: list[Json | str] = list(script.get("turns", []))
        self.subagents: dict[str, list[Json | str]] = {
            key: list(turns) for key, turns in script.get("subagents", {}).items()
        }
        self.canned: dict[str, Json | str] = {
            "compact": f"<summary>\n{script.get('summary', 'Mock summary.')}\n</summary>",
            "title": json.dumps({"title": script.get("title", "Mock session")}),
            "suggestion": "",
            "recap": "Mock recap.",
            "side": script.get("side", "OK"),
        }
        self.log = log
        self.lock = threading.Lock()

    def record(self, entry: Json) -> None:
        if self.log:
            with self.lock, self.log.open("a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")

    def next_turn(self, kind: str, body: Json) -> Json:
        turn = self.canned.get(kind, "OK")
        if kind == "main":
            prompt = text_of(body["messages"][0]["content"])
            queue = next((q for key, q in self.subagents.items() if key in prompt), self.turns)
            with self.lock:
                turn = queue.pop(0) if queue else turn
        return {"text": turn} if isinstance(turn, str) else turn


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: MockServer

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the CLI hangs up when it is interrupted
            super().handle()

    def do_HEAD(self) -> None:
        self.reply(200, "")

    def do_GET(self) -> None:
        self.fail({"status": 404, "type": "not_found_error"})

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(raw or b"{}")
        path = self.path.partition("?")[0]
        kind = classify(path, body)
        session_id = self.headers.get("X-Claude-Code-Session-Id")
        self.server.record({"kind": kind, "path": path, "session_id": session_id, "body": body})
        if kind == "unknown":
            return self.fail({"status": 404, "type": "not_found_error"})
        if kind == "count_tokens":
            return self.reply(200, json.dumps({"input_tokens": len(raw) // 4}))
        turn = self.server.next_turn(kind, body)
        time.sleep(turn.get("delay", 0))
        if "error" in turn:
            return self.fail(turn["error"])
        message = build_message(turn, body.get("model", "mock"))
        if not body.get("stream"):
            return self.reply(200, json.dumps(message))
        sse = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream_events(message))
        return self.reply(200, sse, {"Content-Type": "text/event-stream"})

    def fail(self, error: Json) -> None:
        detail = {"type": error.get("type", "api_error"), "message": error.get("message", "mock")}
        payload = json.dumps({"type": "error", "error": detail})
        self.reply(error.get("status", 500), payload, error.get("headers"))

    def reply(self, status: int, text: str, headers: dict[str, str] | None = None) -> None:
        data = text.encode()
        self.send_response(status)
        defaults = {
            "Content-Type": "application/json",
            "request-id": f"req_{uuid.uuid4().hex[:24]}",
        }
        for name, value in {
            **defaults,
            **(headers or {}),
            "Content-Length": str(len(data)),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet."""
