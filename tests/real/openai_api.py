"""A scripted OpenAI Responses API server for driving the real Codex CLI offline.

The script is a JSON list; each main-loop
request consumes one step, and an exhausted script answers "OK". Step keys:

    reasoning   reasoning summary
    text        assistant message (commentary if the step has calls, else final)
    calls       list of {"shell": CMD} | {"patch": TEXT} | {"plan": [[STEP, STATUS], ...]}
                | {"js": CODE} | {"name": TOOL, "args": {...}, "namespace": NS}
    items       raw output items, sent as they are
    delay       seconds to stall before answering (to steer or interrupt a turn)
    tokens      input tokens to report (a large value triggers auto-compaction)
    status      HTTP error status to send instead, with `error` as the error object
    side        makes the step the standing answer to a side request of that kind
                ("compaction", "title", "recap", "subagent") instead of a main-loop turn

shell, patch and plan are sent as direct tool calls, or wrapped in JavaScript for
the `exec` tool when the model is offered code mode only.
"""

from __future__ import annotations

import itertools
import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SIDE_DEFAULTS: dict[str, Json] = {
    "compaction": {"text": "Summary of the conversation so far."},
    "title": {"text": '{"title": "Mock session"}'},
    "recap": {"text": '{"summary": "Mock recap.", "next_action": null}'},
}
_ids = itertools.count(1)


def new_id(prefix: str) -> str:
    return f"{prefix}_{next(_ids):04d}"


def tool_names(body: Json) -> set[str]:
    """Names of the tools on offer, whether top-level, inline in the input or namespaced."""
    pending = list(body.get("tools") or [])
    for item in body.get("input", []):
        pending += item.get("tools") or []
    names = set()
    while pending:
        tool = pending.pop()
        pending += tool.get("tools") or []
        names.add(tool.get("name", tool.get("type")))
    return names


def request_kind(body: Json, headers: dict[str, str]) -> str:
    """Return "turn" for the main loop, else the name of the side request."""
    meta = json.loads(headers.get("x-codex-turn-metadata", "{}"))
    schema = (body.get("text") or {}).get("format", {}).get("schema", {})
    last = json.dumps(body.get("input", [])[-1:])
    if meta.get("request_kind") == "compaction" or "CONTEXT CHECKPOINT COMPACTION" in last:
        return "compaction"
    fields = set(schema.get("properties", {}))
    if fields == {"title"}:
        return "title"
    if fields == {"summary", "next_action"} and meta.get("thread_source") == "system":
        return "recap"
    if headers.get("x-openai-subagent", "review") != "review":
        return "subagent"
    return str(meta.get("request_kind", "turn"))


def function_call(name: str, args: Json, namespace: str | None = None) -> Json:
    item = {"type": "function_call", "id": new_id("fc"), "call_id": new_id("call")}
    item |= {"name": name, "arguments": json.dumps(args)}
    return item | {"namespace": namespace} if namespace else item


def custom_call(name: str, text: str) -> Json:
    item = {"type": "custom_tool_call", "id": new_id("ctc"), "call_id": new_id("call")}
    return item | {"status": "completed", "name": name, "input": text}


def call_item(call: Json, tools: set[str]) -> Json:
    """Turn a scripted call into whichever form this CLI version and model accept."""
    if "js" in call:
        return custom_call("exec", call["js"])
    if "name" in call:
        return function_call(call["name"], call.get("args", {}), call.get("namespace"))
    args: Any
    if "patch" in call:
        name, args = "apply_patch", call["patch"]
    elif "plan" in call:
        name, args = "update_plan", {"plan": [{"step": s, "status": t} for s, t in call["plan"]]}
    elif "shell_command" in tools:
        name, args = "shell_command", {"command": call["shell"]}
    elif "shell" in tools:
        name, args = "shell", {"command": ["bash", "-lc", call["shell"]]}
    else:
        name, args = "exec_command", {"cmd": call["shell"]}
    if name not in tools and "exec" in tools:
        return custom_call("exec", f"text(await tools.{name}({json.dumps(args)}));")
    return custom_call(name, args) if isinstance(args, str) else function_call(name, args)


def output_items(step: Json, tools: set[str]) -> Iterator[Json]:
    if "reasoning" in step:
        summary = [{"type": "summary_text", "text": step["reasoning"]}]
        yield {"type": "reasoning", "id": new_id("rs"), "summary": summary}
    if "text" in step:
        yield {
            "type": "message",
            "id": new_id("msg"),
            "role": "assistant",
            "phase": "commentary" if step.get("calls") else "final_answer",
            "content": [{"type": "output_text", "text": step["text"]}],
        }
    for call in step.get("calls", []):
        yield call_item(call, tools)
    yield from step.get("items", [])


def events(step: Json, tools: set[str]) -> Iterator[Json]:
    response_id = new_id("resp")
    yield {"type": "response.created", "response": {"id": response_id}}
    for item in output_items(step, tools):
        if item["type"] == "message":
            yield {"type": "response.output_item.added", "item": item | {"content": []}}
            yield {"type": "response.output_text.delta", "delta": item["content"][0]["text"]}
        yield {"type": "response.output_item.done", "item": item}
    tokens = step.get("tokens", 1000)
    usage = {"input_tokens": tokens, "output_tokens": 50, "total_tokens": tokens + 50}
    yield {"type": "response.completed", "response": {"id": response_id, "usage": usage}}


class MockServer(ThreadingHTTPServer):
    def __init__(self, port: int, script: list[Json], log: Path | None = None) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.turns = [step for step in script if "side" not in step]
        self.side = SIDE_DEFAULTS | {step["side"]: step for step in script if "side" in step}
        self.log = log
        self.lock = threading.Lock()

    def record(self, entry: Json) -> None:
        if self.log:
            with self.lock, self.log.open("a", encoding="utf-8") as stream:
                stream.write(json.dumps(entry) + "\n")

    def next_step(self, kind: str) -> Json:
        with self.lock:
            if kind == "turn" and self.turns:
                return self.turns.pop(0)
            return self.side.get(kind, {"text": "OK"})


class Handler(BaseHTTPRequestHandler):
    server: MockServer

    def do_GET(self) -> None:
        self.server.record({"kind": "get", "path": self.path})
        if self.path.split("?")[0].endswith("/models"):
            self.send_json(200, {"object": "list", "data": [], "models": []})
        else:  # 426 makes a client that tried WebSockets fall back to SSE at once.
            self.send_json(426 if self.headers.get("Upgrade") else 404, {})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {k.lower(): v for k, v in self.headers.items() if k.lower() != "authorization"}
        kind = request_kind(body, headers) if self.path.endswith("/responses") else "unknown"
        self.server.record({"kind": kind, "path": self.path, "headers": headers, "body": body})
        step = {"status": 404} if kind == "unknown" else self.server.next_step(kind)
        time.sleep(step.get("delay", 0))
        try:
            if "status" in step:
                self.send_json(step["status"], {"error": step.get("error", {})})
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(step, tool_names(body)):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        except ConnectionError:
            pass  # The user interrupted the turn.

    def send_json(self, status: int, payload: Json) -> None:
        data = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet."""
