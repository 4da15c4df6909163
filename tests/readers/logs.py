"""Recorded logs, builders of small ones, and ways to look at their events."""

import json
from pathlib import Path

from warmstart.adapters.transcripts import Reading, identify
from warmstart.handoff.events import Command, Prompt, Rewind

RECORDED = Path(__file__).parents[1] / "recorded"
EVERY_LOG = sorted(RECORDED.rglob("*.jsonl"))
TIME = "2026-03-01T10:00:00.000Z"


def recorded(pattern):
    (path,) = RECORDED.glob(f"{pattern}.jsonl")
    return path


def read(path):
    return list(Reading(identify(str(path))))


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def texts(kind, events):
    return [event.text for event in only(kind, events)]


def prompts(events):
    return [(event.text, event.via) for event in only(Prompt, events)]


def live_prompts(events):
    live = []
    for event in events:
        if isinstance(event, Prompt):
            live.append(event.text)
        elif isinstance(event, Rewind):
            del live[-event.prompts :]
    return live


def commands(events):
    return [(event.text, event.status) for event in only(Command, events)]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def claude_log(*records):
    """Chains the records: the one at index N gets the id `uN`."""
    common = {"sessionId": "s1", "cwd": "/shop", "timestamp": TIME}
    return as_lines(
        {**common, "uuid": f"u{index}", "parentUuid": f"u{index - 1}" if index else None, **record}
        for index, record in enumerate(records)
    )


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(text, **fields):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}, **fields}


def tool_use(name, call="t1", **given):
    return {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "id": call, "name": name, "input": given}]},
    }


def tool_result(content="", call="t1", error=False, **fields):
    return user([{"type": "tool_result", "tool_use_id": call, "content": content, "is_error": error}], **fields)


def codex_log(*records, **meta):
    head = {"type": "session_meta", "payload": {"id": "thread-1", "cwd": "/shop", **meta}}
    return as_lines({"timestamp": TIME, **record} for record in [head, *records])


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def response(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def message(role, text):
    return response("message", role=role, content=[{"type": "input_text", "text": text}])


def call(name, call_id="c1", **arguments):
    return response("function_call", name=name, call_id=call_id, arguments=json.dumps(arguments))


def output(text, call_id="c1"):
    return response("function_call_output", call_id=call_id, output=text)
