"""Writes transcripts in each CLI's format, where that CLI would."""

import json
import os
import re
import time
import uuid
from datetime import UTC, datetime


class Log:
    def __init__(self, path, session, cwd, branch="main", at=None, started_by=None):
        self.path, self.session, self.cwd, self.branch, self.at = str(path), session, str(cwd), branch, at
        self.started_by = started_by
        self.file = None

    def write(self, record):
        if not self.file:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self.file = open(self.path, "a", encoding="utf-8", buffering=1)  # noqa: SIM115
        self.at = self.at and self.at + 1
        stamp = datetime.fromtimestamp(self.at or time.time(), UTC).isoformat()
        self.file.write(json.dumps({"timestamp": stamp, **record}) + "\n")

    def turn(self, prompt, reply="Done.", edit=None, limit=False):
        self.prompt(prompt)
        if edit:
            self.edit(os.path.join(self.cwd, edit))
        if limit:
            self.limit()
        elif reply:
            self.reply(reply)
        return self

    def close(self):
        if self.file:
            self.file.close()
        self.file = None
        return self


class ClaudeLog(Log):
    parent = None

    @classmethod
    def new(cls, home, cwd, session=None, **options):
        session = session or str(uuid.uuid4())
        folder = re.sub("[^A-Za-z0-9]", "-", str(cwd))
        return cls(f"{home}/.claude/projects/{folder}/{session}.jsonl", session, cwd, **options)

    def chain(self, kind, **fields):
        own = str(uuid.uuid4())
        common = {"sessionId": self.session, "cwd": self.cwd, "gitBranch": self.branch, "version": "2.1.358"}
        if self.started_by:
            common["entrypoint"] = self.started_by
        self.write({"type": kind, "uuid": own, "parentUuid": self.parent, "isSidechain": False, **common, **fields})
        self.parent = own

    def resume(self):
        with open(self.path, encoding="utf-8") as file:
            self.parent = json.loads(file.readlines()[-1])["uuid"]

    def begin(self, system):
        self.chain("attachment", attachment={"type": "prompt_snapshot", "systemPrompt": [system]})

    def prompt(self, text):
        self.chain("user", message={"role": "user", "content": text}, origin={"kind": "human"})

    def reply(self, text, **fields):
        content = [{"type": "text", "text": text}]
        self.chain("assistant", message={"role": "assistant", "content": content, "stop_reason": "end_turn"}, **fields)

    def edit(self, path):
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": "Write", "input": {"file_path": path}}
        self.chain("assistant", message={"role": "assistant", "content": [call], "stop_reason": "tool_use"})
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "File created"}
        self.chain("user", message={"role": "user", "content": [result]}, toolUseResult={"filePath": path})

    def command(self, text, failed=False):
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": "Bash", "input": {"command": text}}
        self.chain("assistant", message={"role": "assistant", "content": [call], "stop_reason": "tool_use"})
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "ok"}
        if failed:
            result |= {"content": "Exit code 1", "is_error": True}
        self.chain("user", message={"role": "user", "content": [result]}, toolUseResult={"stdout": ""})

    def limit(self):
        self.reply("You have hit your limit", isApiErrorMessage=True, error="rate_limit", apiErrorStatus=429)


class CodexLog(Log):
    @classmethod
    def new(cls, home, cwd, session=None, at=None, **options):
        session = session or str(uuid.uuid4())
        name = time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S", time.localtime(at))
        return cls(f"{home}/.codex/sessions/{name}-{session}.jsonl", session, cwd, at=at, **options)

    def resume(self):
        self.write({"type": "event_msg", "payload": {"type": "token_count"}})

    def begin(self, system):
        about = {"id": self.session, "cwd": self.cwd, "cli_version": "0.177.3", "git": {"branch": self.branch}}
        if self.started_by:
            about["originator"] = self.started_by
        self.write({"type": "session_meta", "payload": {**about, "source": "cli", "history_mode": "paginated"}})
        content = [{"type": "input_text", "text": system}]
        self.write({"type": "response_item", "payload": {"type": "message", "role": "developer", "content": content}})

    def item(self, kind, **fields):
        item = {"type": kind, "id": uuid.uuid4().hex, **fields}
        self.write({"type": "event_msg", "payload": {"type": "item_completed", "turn_id": self.turn_id, "item": item}})

    def prompt(self, text):
        self.turn_id = uuid.uuid4().hex
        self.write({"type": "event_msg", "payload": {"type": "task_started", "turn_id": self.turn_id}})
        self.item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}], phase="final_answer")

    def edit(self, path):
        self.item("FileChange", changes={path: {"type": "add", "content": ""}}, status="completed")

    def limit(self):
        error = {"message": "You have hit your usage limit", "codex_error_info": "usage_limit_exceeded"}
        self.write({"type": "event_msg", "payload": {"type": "task_complete", "error": error}})


LOGS = {"claude": ClaudeLog, "codex": CodexLog}


def opencode_session(database, recording, cwd="/home/dev/shop"):
    """Makes a database from a recorded one, and returns its main session's address."""
    import sqlite3

    os.makedirs(os.path.dirname(database), exist_ok=True)
    with open(f"{os.path.dirname(__file__)}/../recorded/opencode/{recording}.sql", encoding="utf-8") as file:
        script = file.read().replace("/home/dev/shop", str(cwd))
    connection = sqlite3.connect(database)
    connection.executescript(script)
    (session,) = connection.execute("SELECT id FROM session WHERE parent_id IS NULL").fetchone()
    connection.close()
    return f"{database}#{session}"
