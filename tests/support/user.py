"""A scratch user, with the shims and stand-in CLIs on PATH, and real terminals to run them in."""

import contextlib
import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import psutil

from warmstart import adapters
from warmstart.cli.commands import COMMANDS

from . import seam
from .logs import LOGS
from .stand_in import briefing_in

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
PATIENCE = 30
TASK = "Move login to signed cookies. Do not touch billing/."
IN_PLACE = set(COMMANDS) - {"switch", "setup", "edit", "mcp"}
WARMSTART = [sys.executable, "-m", "warmstart"]


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class User:
    is_below_pty = False
    """Its sessions run in this process. Otherwise each runs through a shim, on a terminal."""
    has_commands_in_place = False
    """Its `agent` commands that start no other program run in this process."""

    def __init__(self, home):
        self.home, self.data, self.real = home, home / "warmstart", home / "real"
        (home / "starts").mkdir(parents=True)
        (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
        # Only what the tests need, so that no CLI installed on this machine can be found.
        (home / "tools").symlink_to(system_tools(home.parent))
        self.env = {
            "HOME": str(home),
            "PATH": f"{self.data}/bin:{self.real}:{home}/tools",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TMPDIR": str(home),
            "WARMSTART_HOME": str(self.data),
        }
        for cli in LOGS:
            code = f"import sys; sys.path.append({str(HERE)!r}); import stand_in; stand_in.main({cli!r}, *sys.argv[1:])"
            write_script(self.real / cli, f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", "-c", code])} "$@"\n')
        self.project = self.repository("shop")
        self.terminals = []
        self.sittings = []

    def set_up(self):
        self.run(*WARMSTART, "setup", "--no-modify-path")
        return self

    def share(self, installation):
        """Another user's shims, which follow WARMSTART_HOME. That is quicker than a setup."""
        self.data.mkdir()
        for part in ("bin", "integrations", "shell"):
            (self.data / part).symlink_to(installation / part)
        self.has_commands_in_place = True
        return self

    def repository(self, name):
        path = self.home / name
        path.mkdir(parents=True)
        self.run("git", "init", "-q", "-b", "main", "--template=", cwd=path)
        self.run("git", "commit", "-q", "--allow-empty", "-m", name, cwd=path)
        return path

    def git(self, *args):
        return self.run("git", *args).stdout.strip()

    def commit(self):
        self.git("commit", "-q", "--allow-empty", "-m", "More")

    def run(self, *argv, cwd=None, status=0, stdin="", **env):
        words = list(map(str, argv))
        is_command = words[0] == "agent" and words[1:2] and (words[1] in IN_PLACE or "--dry-run" in words)
        if is_command and self.has_commands_in_place and not any(name.startswith(("L", "PYTHON")) for name in env):
            done = seam.run_command(words, self.env | env, cwd or self.project, stdin)
        else:
            done = subprocess.run(
                words,
                cwd=cwd or self.project,
                env=self.env | env,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=10 * PATIENCE,
            )
        assert status is None or done.returncode == status, f"{argv} exited {done.returncode}: {done.stderr}"
        return done

    def agent(self, *args, **options):
        return self.run("agent", *args, **options).stdout

    def json(self, *args, **options):
        return json.loads(self.agent(*args, "--json", **options))

    def refused(self, *args, status=2, **options):
        message = self.run("agent", *args, status=status, **options).stderr
        assert "Traceback" not in message and "internal error" not in message
        return message

    def spawn(self, command, cwd=None, size=(40, 200), **env):
        """A command line in a terminal."""
        self.terminals.append(Terminal(self, command, cwd or self.project, size, self.env | env))
        return self.terminals[-1]

    def start(self, command, **options):
        """A stand-in CLI, ready for orders."""
        if not self.is_below_pty:
            return self.spawn(command, **options).ready()
        cwd = options.pop("cwd", None) or self.project
        self.sittings.append(seam.Sitting(command, cwd, self.env | options))
        return self.sittings[-1]

    def work(self, command, prompt=TASK, reply="Done.", edit="work.py", **options):
        """A whole session of one turn."""
        return self.start(command, **options).say(prompt, reply=reply, edit=edit).quit()

    def peek(self, command, **options):
        """A session with no message, to see what it is given."""
        return self.start(command, **options).quit()

    def exit_line(self, command, work, before=lambda: None):
        """The exit never waits long for its line, so on a busy machine it can take several sessions to see one."""
        for attempt in range(8):
            before()
            session = self.start(command, TESTS_UNTRACED="1")
            work(session)
            line = session.order("sleep", attempt / 2).quit().screen.rpartition("warmstart: ")[2].strip()
            if "still saving" not in line:
                break
        return line

    def past(self, cli, prompt=TASK, cwd=None, reply="Done.", **options):
        """The transcript of a session that ran without us."""
        log = LOGS[cli].new(self.home, cwd or self.project, **options)
        log.begin("")
        return log.turn(prompt, reply, edit="work.py").close()

    def seed(self, name, prompt=TASK, reply="Done."):
        """A named workstream, made more quickly than by a session."""
        self.agent("import", self.past("claude", prompt, reply=reply).path, "--as", name)

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def stored(self, pattern):
        return sorted((self.data / "store").glob(f"*/{pattern}"))

    def sql(self, statement, *values):
        """Runs it in each project's database, and returns all the rows."""
        rows = []
        for path in self.stored("store.db"):
            with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
                rows += connection.execute(statement, values).fetchall()
        return rows

    def all_stored(self):
        found = (
            path
            for path in self.data.rglob("*")
            if path.is_file() and not {"bin", "lock", "cache", "opened"} & {*path.parts[-2:]}
        )
        return "".join(f"{path.name}\n{path.read_text(errors='replace')}" for path in found)

    def turn_clock(self, seconds):
        """Make all that is stored that much older, as if the time had passed."""
        self.sql("UPDATE workstreams SET imported = imported - ?", seconds)
        self.sql("UPDATE stops SET at = at - ?", seconds)
        self.sql("UPDATE edits SET changed = changed - ?", seconds)
        self.sql("UPDATE sessions SET started = started - ?1, ended = ended - ?1", seconds)
        for path in self.stored("workstreams/*/opened"):
            os.utime(path, (0, path.stat().st_mtime - seconds))
        for path in (
            self.stored("recent.json") + self.stored("plans/*.json") + self.stored("workstreams/*/handoff.json")
        ):
            path.unlink()

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if process.environ().get("HOME") == str(self.home):
                    found.append(process)
        return found

    def close(self):
        for sitting in self.sittings:
            sitting.kill_everything()
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for terminal in self.terminals:
            terminal.child.close(force=True)


def system_tools(parent):
    folder = parent / "system-tools"
    if not folder.exists():
        folder.mkdir()
        programs = {
            path.name: path
            for top in ("/usr/local/bin", "/opt/homebrew/bin", "/bin", "/usr/bin")
            for path in Path(top).glob("*")
        }
        for name in programs.keys() - {*adapters.names(), "agent", "warmstart"}:
            (folder / name).symlink_to(programs[name])
    return folder


def heed_ctrl_c():
    """Tests that run as a script's background job ignore it, and a person's terminal does not."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Terminal:
    def __init__(self, user, command, cwd, size, env):
        self.user, self.screen = user, ""
        options = {"encoding": "utf-8", "codec_errors": "replace", "timeout": PATIENCE, "dimensions": size}
        self.child = pexpect.spawn(
            "/usr/bin/env", shlex.split(command), cwd=str(cwd), env=env, preexec_fn=heed_ctrl_c, **options
        )
        self.child.delaybeforesend = None
        self.child.ptyproc.delayafterclose = 0
        self.child.logfile_read = self

    def write(self, text):
        self.screen += text

    def flush(self):
        pass

    def expect(self, text, then=""):
        self.child.expect_exact(text)
        self.child.send(then)
        return self

    def ready(self):
        self.child.expect(r"<ready (\d+)>")
        self.pid = int(self.child.match[1])
        return self

    @property
    def seen(self):
        return json.loads((self.user.home / f"starts/{self.pid}.json").read_text())

    @property
    def briefing(self):
        return briefing_in(self.seen)

    def order(self, name, *values, **options):
        self.child.sendline(json.dumps([name, values, options]))
        return self if name == "exit" else self.expect("<ok>")

    def say(self, prompt, **turn):
        return self.order("say", prompt, **turn)

    def quit(self, status=0):
        assert self.order("exit", status).end() == status
        return self

    def end(self):
        """The exit status, or minus the signal."""
        self.child.expect(pexpect.EOF)
        self.child.wait()
        return self.child.exitstatus if self.child.signalstatus is None else -self.child.signalstatus

    def kill_everything(self):
        """As a power cut would."""
        wrapper = psutil.Process(self.child.pid)
        family = [wrapper, *wrapper.children(recursive=True)]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in family:
                with contextlib.suppress(psutil.Error):
                    process.send_signal(number)
        self.end()
        until(lambda: not any(map(is_running, family)))


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
