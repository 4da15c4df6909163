"""A scripted stand-in for the Gemini API, for driving the real Gemini CLI.

The script is a JSON list of turns, or an object with any of:

    "turns":     each request of the agent loop consumes one; after the last, the reply is "OK"
    "subagents": {"part of a subagent's prompt": [its own turns]}
    "summary":   what a compression returns
    "title":     what a request for a session's one-line summary returns
    "side":      the turn for any other request that offers no tools

A turn is a string (plain text) or an object with any of:

    "thinking": "**Subject** and the rest"
    "text":     "..."
    "tools":    [{"name": "run_shell_command", "input": {"command": "ls"}}]
    "delay":    seconds to wait before answering
    "tokens":   input tokens to report (a large value triggers compression)
    "error":    {"status": 429, "message": "...", "quota": "PerDay", "retry": "2s"}

Side requests (model routing, titles, compression, token counts) consume no turn. Every POST is
logged as one line ``{"kind", "path", "body"}``, without its headers.
"""

from __future__ import annotations

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STATUS_NAMES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
# The router asks in one of two forms, and reads only the field that it asked for.
ROUTE = {"complexity_reasoning": "mock", "complexity_score": 1, "reasoning": "mock", "model_choice": "flash"}


def text_of(*contents: Json) -> str:
    return "\n".join(part.get("text", "") for content in contents for part in content.get("parts", []))


def tool_names(body: Json) -> list[str]:
    return [tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])]


def classify(path: str, body: Json) -> str:
    """Return "main" for a request of the agent loop, else the kind of side request."""
    method = path.rpartition(":")[2]
    if method == "countTokens":
        return "count_tokens"
    if method not in ("generateContent", "streamGenerateContent"):
        return "unknown"
    if tool_names(body):
        return "main"
    if method == "streamGenerateContent":
        return "side"
    fields = body.get("generationConfig", {}).get("responseJsonSchema", {}).get("properties", {})
    if fields.keys() & {"complexity_score", "model_choice"}:
        return "route"
    if "<state_snapshot>" in text_of(body.get("systemInstruction", {})):
        return "compact"
    return "title" if "primary intent" in text_of(*body.get("contents", [])) else "side"


def build_response(turn: Json, model: str) -> Json:
    parts: list[Json] = []
    if "thinking" in turn:
        parts.append({"text": turn["thinking"], "thought": True})
    if "text" in turn:
        parts.append({"text": turn["text"]})
    for tool in turn.get("tools", []):
        call = {"name": tool["name"], "args": tool["input"]}
        parts.append({"functionCall": call, "thoughtSignature": "bW9jaw=="})
    tokens = turn.get("tokens", 100)
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 20, "totalTokenCount": tokens + 20},
        "modelVersion": model,
    }


def chunks(response: Json) -> list[Json]:
    """One part a chunk, since the CLI reads thoughts apart from text. Only the last carries the usage."""
    candidate = response["candidates"][0]
    contents = [{"role": "model", "parts": [part]} for part in candidate["content"]["parts"]]
    if not contents:
        return [response]
    early = [{"candidates": [{"content": content, "index": 0}]} for content in contents[:-1]]
    return [*early, response | {"candidates": [candidate | {"content": contents[-1]}]}]


def build_error(error: Json) -> Json:
    status, details = error.get("status", 500), []
    if "quota" in error:
        violations = [{"quotaId": f"GenerateRequests{error['quota']}PerProjectPerModel"}]
        details.append({"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations})
    if "retry" in error:
        details.append({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": error["retry"]})
    name = STATUS_NAMES.get(status, "INTERNAL")
    return {"code": status, "message": error.get("message", "mock"), "status": name, "details": details}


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
            "compact": f"<state_snapshot>\n{script.get('summary', 'Mock summary.')}\n</state_snapshot>",
            "title": script.get("title", "Mock session"),
            "route": json.dumps(ROUTE),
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
            prompt = text_of(*body["contents"][:1])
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

    def do_GET(self) -> None:
        self.fail({"status": 404})

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(raw or b"{}")
        path = self.path.partition("?")[0]
        kind = classify(path, body)
        self.server.record({"kind": kind, "path": path, "body": body})
        if kind == "unknown":
            return self.fail({"status": 404})
        if kind == "count_tokens":
            return self.reply(200, json.dumps({"totalTokens": len(raw) // 4}))
        turn = self.server.next_turn(kind, body)
        time.sleep(turn.get("delay", 0))
        if "error" in turn:
            return self.fail(turn["error"])
        model, _, method = path.rpartition("/")[2].partition(":")
        response = build_response(turn, model)
        if method == "generateContent":
            return self.reply(200, json.dumps(response))
        sse = "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in chunks(response))
        return self.reply(200, sse, "text/event-stream")

    def fail(self, error: Json) -> None:
        detail = build_error(error)
        self.reply(detail["code"], json.dumps({"error": detail}))

    def reply(self, status: int, text: str, content_type: str = "application/json") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet."""
