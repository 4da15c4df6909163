"""Stands in for Claude Code. It plays two short conversations, logs them as Claude Code would, and runs our hook."""

import json
import os
import re
import subprocess
import sys
import textwrap
import uuid
from datetime import UTC, datetime
from pathlib import Path


def _show(speaker, text):
    print(textwrap.fill(text, 80, initial_indent=f"  {speaker:8}", subsequent_indent=" " * 10), flush=True)


class Conversation:
    def __init__(self, source):
        self.id = str(uuid.uuid4())
        folder = re.sub("[^A-Za-z0-9]", "-", os.getcwd())
        self.path = Path.home() / ".claude/projects" / folder / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.last_record = None
        call = {"source": source, "session_id": self.id, "transcript_path": str(self.path), "cwd": os.getcwd()}
        hook = ["sh", f"{os.environ['CLAUDE_CODE_PLUGIN_DIRS']}/hook.sh"]
        subprocess.run(hook, input=json.dumps(call), text=True, stdout=subprocess.DEVNULL, check=True)

    def user(self, text):
        _show("you:", text)
        self._log("user", text)

    def agent(self, text):
        _show("claude:", text)
        self._log("assistant", [{"type": "text", "text": text}], stop_reason="end_turn")

    def edit(self, name):
        _show("", f"(edits {name})")
        Path(name).write_text("Changed.\n")
        self._tool("Write", {"file_path": os.path.abspath(name)}, {"filePath": os.path.abspath(name)})

    def run(self, command):
        _show("", f"(runs {command})")
        subprocess.run(command, shell=True, check=True)
        self._tool("Bash", {"command": command}, {"stdout": ""})

    def _tool(self, name, given, result):
        call = str(uuid.uuid4())
        self._log("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}], stop_reason="tool_use")
        self._log("user", [{"type": "tool_result", "tool_use_id": call, "content": "ok"}], result)

    def _log(self, role, content, result=None, **more):
        record = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.last_record,
            "sessionId": self.id,
            "cwd": os.getcwd(),
            "gitBranch": "main",
            "timestamp": datetime.now(UTC).isoformat(),
            "message": {"role": role, "content": content, **more},
            "toolUseResult": result,
        }
        self.last_record = record["uuid"]
        with self.path.open("a") as log:
            log.write(json.dumps(record) + "\n")


def main():
    first = Conversation("startup")
    first.user("Add hit and miss statistics to the cache.")
    first.edit("cache.py")
    first.agent(
        "Hits and misses are counted. I dropped the lock on the counters, because it halved the throughput. "
        "Next step: count expirations."
    )
    first.user("From now on, always run ruff before committing.")
    first.agent("Will do.")

    _show("you:", "/clear")
    second = Conversation("clear")
    second.user("Move login to signed cookies. Do not touch billing/.")
    second.edit("login.py")
    second.run("git add login.py && git commit -qm 'Sign the cookie'")
    second.agent(
        "Login uses signed cookies. I tried itsdangerous 1.x, but it cannot rotate keys. Next step: add key rotation."
    )


if sys.argv[1:2] not in (["--help"], ["--version"]):
    main()
