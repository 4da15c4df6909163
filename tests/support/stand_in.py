"""Plays a CLI: takes instructions as the real one does, runs its hooks, and writes its transcript.

It reads one JSON order a line, and answers each with "<ok>". What it was given goes to $HOME/starts/PID.json.
"""

import glob
import json
import os
import subprocess
import sys
import time

if __package__:
    from .logs import LOGS
else:
    from logs import LOGS

WITH_VALUE = (
    "--append-system-prompt-file",
    "--append-system-prompt",
    "-c",
    "--resume",
    "resume",
    "--model",
    "-C",
    "-w",
)


class StandIn:
    def __init__(self, cli, args):
        self.cli, self.home, self.log, self.begun = cli, os.environ["HOME"], None, False
        self.options, self.settings, self.prompt, words = {}, {}, None, list(args)
        while words:
            word = words.pop(0)
            if word in WITH_VALUE and words:
                self.options[word] = words.pop(0)
                if word == "-c" and cli == "codex":
                    self.settings |= toml(self.options[word])
            elif not word.startswith("-") and word != "exec":
                self.prompt = self.prompt or word
        self.seen = {"args": args, "env": dict(os.environ), "system": self.system(), "prompt": self.prompt, "hooks": []}
        if worktree := self.options.get("-w"):
            self.options["-C"] = f".claude/worktrees/{worktree}"
            subprocess.run(["git", "worktree", "add", "-q", self.options["-C"]], capture_output=True)
        os.chdir(self.options.get("-C", "."))
        self.save()

    def system(self):
        if "developer_instructions" in self.settings:
            return self.settings["developer_instructions"]
        if path := self.options.get("--append-system-prompt-file"):
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read()
        return ""

    def save(self):
        with open(f"{self.home}/starts/{os.getpid()}.json", "w") as file:
            json.dump(self.seen, file)

    def begin(self):
        session = self.options.get("--resume") or self.options.get("resume")
        self.open("resume" if session else "startup", session)
        if self.prompt:
            self.say(self.prompt, reply="As I read it, the work is in hand.")

    def open(self, source, session=None):
        if self.log:
            self.log.close()
        self.log, self.begun = LOGS[self.cli].new(self.home, os.getcwd(), session), bool(session)
        if session:
            self.log.path = glob.glob(f"{glob.escape(self.home)}/.{self.cli}/**/*{session}.jsonl", recursive=True)[0]
            self.log.resume()
        self.seen["session"], self.seen["transcript"] = self.log.session, self.log.path
        if self.cli == "claude" and not os.environ.get("STAND_IN_NO_SESSION_FILE"):
            os.makedirs(f"{self.home}/.claude/sessions", exist_ok=True)
            with open(f"{self.home}/.claude/sessions/{os.getpid()}.json", "w") as file:
                json.dump({"sessionId": self.log.session}, file)
        self.hook(source)

    def hooks(self):
        """Each hook's declaration, and the folder of its plugin."""
        if os.environ.get("STAND_IN_NO_HOOKS"):
            return
        if self.cli == "codex":
            if "hooks" in self.settings:
                yield self.settings["hooks"], ""
            return
        for folder in filter(None, os.environ.get("CLAUDE_CODE_PLUGIN_DIRS", "").split(":")):
            with open(f"{folder}/hooks/hooks.json") as file:
                yield json.load(file)["hooks"], folder

    def hook(self, source):
        payload = {
            "session_id": self.log.session,
            "transcript_path": self.log.path,
            "source": source,
            "cwd": os.getcwd(),
        }
        added = []
        for declared, folder in self.hooks():
            for hook in declared["SessionStart"][0]["hooks"]:
                env = {"CLAUDE_PLUGIN_ROOT": folder, "CLAUDE_PID": str(os.getpid())}
                answer = json.loads(self.call(hook["command"], payload, env) or "{}")
                self.seen["notice"] = answer.get("systemMessage")
                if "hookSpecificOutput" in answer:
                    added.append(answer["hookSpecificOutput"]["additionalContext"])
        self.seen["hooks"] += added
        self.seen["added"] = added
        self.save()

    def call(self, command, payload, env):
        return subprocess.check_output(command, shell=True, input=json.dumps(payload).encode(), env=os.environ | env)

    def say(self, prompt, **turn):
        if not self.begun:
            self.begun = True
            self.log.begin(self.seen["system"])
        if turn.get("edit"):
            with open(turn["edit"], "a") as file:
                file.write("pass\n")
        self.log.turn(prompt, **turn)

    def clear(self):
        self.open("clear")

    def cd(self, folder):
        os.chdir(folder)
        self.log.cwd = os.getcwd()

    def compact(self):
        self.hook("compact")

    def run(self, command):
        subprocess.run(command, shell=True, check=True, env=os.environ | {"CLAUDE_CODE_CHILD_SESSION": "1"})

    def shell(self, command):
        """A command that the agent runs, and the log shows."""
        self.run(command)
        self.log.command(command)

    def reply(self, text):
        self.log.reply(text)

    def edit(self, path):
        with open(path, "a") as file:
            file.write("pass\n")
        self.log.edit(os.path.join(self.log.cwd, path))

    def append(self, path):
        """The records of another log, as if this session had made them just now."""
        with open(path, encoding="utf-8") as file:
            for record in map(json.loads, file):
                record.pop("timestamp", None)
                self.log.write(record | {"sessionId": self.log.session, "cwd": self.log.cwd})

    def show(self, text):
        print(text, end="")

    def sleep(self, seconds):
        time.sleep(seconds)

    def exit(self, status):
        sys.exit(status)


def briefing_in(seen):
    """All of ours that the latest conversation has. Codex's system text then only stands in for the hook."""
    is_stand_in = seen["added"] and any(word.startswith("hooks.") for word in seen["args"])
    return "\n".join(filter(None, ["" if is_stand_in else seen["system"], *seen["added"]]))


def toml(text):
    import tomllib

    return tomllib.loads(text)


def main(cli, *args):
    if args[:1] in (("--version",), ("--help",)):
        print("1.0.0\n\nCommands:\n  newer  A subcommand that we do not know [aliases: nw]\n\nOptions:\n  --no-daemon")
        return
    if "--json-schema" in args:
        os.execv("/bin/sh", ["sh", f"{os.environ['HOME']}/model", *args])
    stand_in = StandIn(cli, list(args))
    if args[:1] in (("mcp",), ("login",), ("logs",), ("remote-control",), ("newer",)):
        return
    stand_in.begin()
    print(f"<ready {os.getpid()}>", flush=True)
    for line in [] if "-p" in args or "exec" in args else sys.stdin:
        name, values, options = json.loads(line)
        getattr(stand_in, name)(*values, **options)
        print("<ok>", flush=True)
