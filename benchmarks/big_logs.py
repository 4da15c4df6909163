"""Writes large transcripts for either CLI, the same on every run.

The mix follows 25 public sessions. Per megabyte, both CLIs have about 9 prompts of 200 characters. Claude Code has
375 lines, 26 replies, 25 commands and 14 edits; Codex has 625 lines, 39 replies, 90 commands and 19 edits.
"""

import random
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from msgspec.json import encode

Line = dict[str, Any]

CWD = "/home/dev/shop"
AREAS = ["auth", "billing", "cart", "search", "orders", "reports", "stock", "mail", "export", "admin"]
THINGS = ["cache", "parser", "token", "index", "queue", "schema", "handler", "client", "timeout", "cursor", "lock"]
VERBS = ["rename", "split", "validate", "retry", "stream", "batch", "remove", "document", "simplify", "log"]
FAULTS = ["times out", "returns stale rows", "leaks a connection", "drops the last page", "fails on empty input"]
ASKS = [
    "Can you {verb} the {area} {thing}?",
    "The {area} {thing} {fault} when we have more than {number} users.",
    "Please {verb} `{name}` in {path}, and add a test for it.",
    "Don't change the {thing} in {area}, another team owns it.",
    "I think the {thing} should stay under {number} ms.",
    "Why does `{name}` need its own {thing}?",
    "It still {fault} on my machine.",
    "Let's use the {thing} from {area} instead.",
    "Maybe we could {verb} the {thing} later.",
    "请检查 {path} 里的 {thing}，不要改动 {area} 的接口。",
]
SHORT_ASKS = ["yes", "ok", "go ahead", "commit and push", "2", "continue", "好的"]
NARRATION = [
    "I'll read {path} before changing the {thing}.",
    "Next I'm checking who calls `{name}`.",
    "The {area} {thing} {fault}, so I'm looking at how it is built.",
    "Let me {verb} the {thing} and run the {area} tests again.",
]
CONCLUSIONS = [
    "`{name}` in `{path}` now handles the {thing} in one place.",
    "The cause was that the {area} {thing} {fault}.",
    "I tried to {verb} the {thing} first, but that failed because it {fault}.",
    "All {number} tests in {area} pass.",
    "I have not yet checked the {thing} under load.",
    "The next step is to {verb} the {area} {thing}.",
    "We decided to keep the {thing}, since {area} depends on it.",
    "This takes the request from {number} ms to about half of that.",
    "Do you want me to {verb} the {thing} as well?",
]
COMMANDS = [
    "python -m pytest tests/test_{area}.py -k {thing} -q 2>&1 | tail -n {number}",
    'rg -n "{name}|{thing}_{number}" src/{area} tests --glob "*.py" | head -n 200',
    "sed -n '1,{number}p' {path} && sed -n '1,120p' tests/test_{area}.py",
    "git diff --stat -- {path} && git status --short",
    "ruff check src/{area} && mypy {path}",
]
CODE = [
    "def {name}(self, {thing}: dict[str, int]) -> None:",
    '    log.info("{area} {thing} {fault}: %s", {number})',
    '    return self.{thing}.get("{area}", {number})',
    '{path}:{number}:\traise ValueError("cannot {verb} the {thing}")',
    "tests/test_{area}.py::test_{name} PASSED",
]


class Author:
    """Makes up the words, ids and times of a session."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.time = datetime(2026, 1, 5, 9, tzinfo=UTC)
        self.listing = "\n".join(self.fill(CODE) for _ in range(20_000))

    def fill(self, templates: list[str]) -> str:
        pick = self.random.choice
        area, thing, verb = pick(AREAS), pick(THINGS), pick(VERBS)
        words = {"area": area, "thing": thing, "verb": verb, "fault": pick(FAULTS), "name": f"{verb}_{thing}"}
        return pick(templates).format(**words, path=f"src/{area}/{thing}.py", number=self.random.randrange(2, 900))

    def prose(self, templates: list[str], sentences: int) -> str:
        count = 1 + int(self.random.expovariate(1 / sentences))
        return "".join(self.fill(templates) + self.random.choice([" ", " ", "\n\n"]) for _ in range(count)).strip()

    def prompt(self) -> str:
        return self.random.choice(SHORT_ASKS) if self.chance(0.25) else self.prose(ASKS, 5)

    def code(self, median: int, spread: float = 1.3) -> str:
        """Tool output. Its sizes have a long tail."""
        size = min(int(median * self.random.lognormvariate(0, spread)), 200_000)
        start = self.random.randrange(len(self.listing) - size)
        return self.listing[start : start + size]

    def path(self) -> str:
        return f"{CWD}/{self.fill(['{path}'])}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def now(self) -> str:
        self.time += timedelta(milliseconds=self.random.randrange(1, 2000))
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def usage(author: Author) -> Line:
    kinds = ("input", "cached_input", "output", "reasoning_output", "total")
    return {f"{kind}_tokens": author.random.randrange(90_000) for kind in kinds}


class ClaudeLog:
    def __init__(self, author: Author) -> None:
        self.author = author
        self.session = author.id()
        self.parent: str | None = None

    def turn(self) -> Iterator[Line]:
        author = self.author
        yield self.record("user", message={"role": "user", "content": author.prompt()})
        for _ in range(author.random.randrange(16)):
            if author.chance(0.5):
                yield self.says({"type": "thinking", "thinking": author.code(500), "signature": author.id() * 30})
            if author.chance(0.26):
                yield self.says({"type": "text", "text": author.prose(NARRATION, 2)})
            yield from self.tool_call()
        yield self.says({"type": "text", "text": author.prose(CONCLUSIONS, 14)}, "end_turn")
        yield self.record("system", subtype="turn_duration", durationMs=author.random.randrange(90_000))
        yield {"type": "file-history-snapshot", "messageId": self.parent, "snapshot": {"files": author.code(500)}}

    def tool_call(self) -> Iterator[Line]:
        author, call = self.author, f"toolu_{self.author.id()}"
        name = author.random.choices(["Bash", "Edit", "Read"], [38, 21, 41])[0]
        failed = name == "Bash" and author.chance(0.06)
        given: Line = {"file_path": author.path()}
        outcome: Line | str
        if name == "Bash":
            given = {"command": " && ".join(author.fill(COMMANDS) for _ in range(3))}
            output = "Exit code 1\n" * failed + author.code(500)
            outcome = output if failed else {"stdout": output, "stderr": "", "interrupted": False}
        elif name == "Edit":
            given |= {"old_string": author.code(250), "new_string": author.code(350)}
            output, outcome = "The file has been updated.", {**given, "originalFile": author.code(7000)}
        else:
            output = author.code(1300)
            outcome = {"type": "text", "file": {**given, "content": output}}
        yield self.says({"type": "tool_use", "id": call, "name": name, "input": given})
        for _ in range(author.random.randrange(5)):
            yield self.record("progress", toolUseID=call, data={"type": "hook_progress", "output": author.code(400)})
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}
        yield self.record("user", message={"role": "user", "content": [result]}, toolUseResult=outcome)

    def says(self, block: Line, stop_reason: str = "tool_use") -> Line:
        message = {"model": "claude", "id": f"msg_{self.author.id()}", "type": "message", "role": "assistant"}
        message_end = {"content": [block], "stop_reason": stop_reason, "usage": usage(self.author)}
        return self.record("assistant", message=message | message_end, requestId=f"req_{self.author.id()}")

    def record(self, kind: str, **fields: Any) -> Line:
        parent, self.parent = self.parent, self.author.id()
        place = {"cwd": CWD, "sessionId": self.session, "version": "2.1.358", "gitBranch": "main"}
        identity = {"uuid": self.parent, "timestamp": self.author.now()}
        return {"parentUuid": parent, "isSidechain": False, **place, "type": kind, **fields, **identity}


class CodexLog:
    """In the legacy format, which most public sessions have and which is the slower one to read."""

    def __init__(self, author: Author) -> None:
        self.author = author
        self.started = False

    def turn(self) -> Iterator[Line]:
        author = self.author
        if not self.started:
            self.started = True
            git = {"branch": "main", "commit_hash": "0" * 40}
            yield self.record("session_meta", id=author.id(), cwd=CWD, cli_version="0.130.0", source="cli", git=git)
        yield self.record("event_msg", type="task_started", turn_id=author.id())
        yield self.record("turn_context", cwd=CWD, user_instructions=author.code(12_000, 0.5))
        prompt = author.prompt()
        yield self.record(
            "response_item", type="message", role="user", content=[{"type": "input_text", "text": prompt}]
        )
        yield self.record("event_msg", type="user_message", message=prompt, images=[])
        for _ in range(author.random.randrange(25)):
            if author.chance(0.55):
                yield self.record("response_item", type="reasoning", summary=[], encrypted_content=author.id() * 4)
            if author.chance(0.27):
                yield from self.says(author.prose(NARRATION, 3), "commentary")
            yield from self.patch() if author.chance(0.17) else self.command()
            yield self.record("event_msg", type="token_count", info={"total": usage(author), "last": usage(author)})
        reply = author.prose(CONCLUSIONS, 17)
        yield from self.says(reply, "final_answer")
        yield self.record("event_msg", type="task_complete", last_agent_message=reply)

    def command(self) -> Iterator[Line]:
        author, call = self.author, f"call_{self.author.id()}"
        command, output, status = author.fill(COMMANDS), author.code(1550), int(author.chance(0.06))
        arguments = encode({"cmd": command, "workdir": CWD, "yield_time_ms": 1000}).decode()
        yield self.record("response_item", type="function_call", name="exec_command", arguments=arguments, call_id=call)
        if author.chance(0.55):
            ended = {"command": ["/bin/bash", "-lc", command], "aggregated_output": output, "exit_code": status}
            yield self.record("event_msg", type="exec_command_end", call_id=call, cwd=CWD, **ended)
        header = f"Chunk ID: {call[-6:]}\nWall time: 0.0500 seconds\nProcess exited with code {status}\nOutput:\n"
        yield self.record("response_item", type="function_call_output", call_id=call, output=header + output)

    def patch(self) -> Iterator[Line]:
        call, path, diff = f"call_{self.author.id()}", self.author.path(), self.author.code(800)
        yield self.record("response_item", type="custom_tool_call", call_id=call, name="apply_patch", input=diff)
        changes = {path: {"type": "update", "unified_diff": diff, "move_path": None}}
        yield self.record("event_msg", type="patch_apply_end", call_id=call, success=True, changes=changes)
        output = f"Success. Updated the following files:\nM {path}\n"
        yield self.record("response_item", type="custom_tool_call_output", call_id=call, output=output)

    def says(self, text: str, phase: str) -> Iterator[Line]:
        yield self.record("event_msg", type="agent_message", message=text, phase=phase)
        content = [{"type": "output_text", "text": text}]
        yield self.record("response_item", type="message", role="assistant", content=content, phase=phase)

    def record(self, kind: str, **payload: Any) -> Line:
        return {"timestamp": self.author.now(), "type": kind, "payload": payload}


def write_log(cli: str, path: Path, megabytes: int) -> None:
    """Writes whole turns until the file has reached the size."""
    log = ClaudeLog(Author()) if cli == "claude" else CodexLog(Author())
    with path.open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            file.writelines(encode(line) + b"\n" for line in log.turn())


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("claude", "codex") or not sys.argv[3].isdecimal():
        sys.exit("usage: big_logs.py claude|codex PATH MEGABYTES")
    write_log(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
