"""A scratch user with the product set up, and the real CLIs talking to scripted APIs on loopback."""

from __future__ import annotations

import contextlib
import io
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pexpect
import psutil

from real.clis import drivers

Json = dict[str, Any]
PATIENCE = 60.0
DRIVERS = drivers()
HOOK_REVIEW = b"new or changed"


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class World:
    def __init__(self, root: Path, cli_dir: Path, new_cli_dir: Path | None = None) -> None:
        self.home, self.data = root, root / "warmstart"
        self.cli_dir, self.new_cli_dir = cli_dir, new_cli_dir or cli_dir
        self.env = {
            "HOME": str(root),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "WARMSTART_HOME": str(self.data),
        }
        self.put_on_path("claude")
        self.logs = {cli: root / f"{cli}-requests.jsonl" for cli in DRIVERS}
        self.apis: dict[str, Any] = {}
        for cli, driver in DRIVERS.items():
            self.logs[cli].touch()
            self.apis[cli] = api = driver.api(self.logs[cli])
            threading.Thread(target=api.serve_forever, daemon=True).start()
            self.env |= driver.set_up(root, api.server_port)
        self.codex_config = root / ".codex/config.toml"
        (root / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
        self.trusted: list[str] = []
        self.approves_hooks = True
        self.project = self.repository("shop")
        self.run(sys.executable, "-m", "warmstart", "setup", "--no-modify-path")

    def put_on_path(self, cli: str) -> None:
        """Puts that CLI's npm folder before the other."""
        folders = [self.new_cli_dir, self.cli_dir] if DRIVERS[cli].is_new else [self.cli_dir, self.new_cli_dir]
        node_folder = Path(shutil.which("node")).parent
        self.env["PATH"] = ":".join(map(str, [self.data / "bin", *folders, node_folder, "/usr/bin", "/bin"]))

    def close(self) -> None:
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if process.environ().get("HOME") == str(self.home):
                    process.kill()
        for api in self.apis.values():
            api.shutdown()
            api.server_close()

    def repository(self, name: str) -> Path:
        path = self.home / name
        path.mkdir(parents=True)
        self.run("git", "init", "-q", "-b", "main", cwd=path)
        self.run("git", "commit", "-q", "--allow-empty", "-m", "Start", cwd=path)
        return self.trust(path)

    def trust(self, path: Path) -> Path:
        """Answer the CLIs' first-run dialogs for a directory."""
        self.trusted.append(str(path))
        for driver in DRIVERS.values():
            driver.trust(self.home, self.trusted)
        return path

    def run(self, *argv: str, cwd: Path | None = None) -> str:
        """Run a command without a terminal, and return its output."""
        done = subprocess.run(
            argv, cwd=cwd or self.project, env=self.env, timeout=PATIENCE,
            stdin=subprocess.DEVNULL, capture_output=True, text=True,
        )  # fmt: skip
        assert done.returncode == 0, f"{argv} exited {done.returncode}: {done.stderr[-300:]}"
        return done.stdout

    def requests(self, cli: str) -> list[Json]:
        entries = map(json.loads, self.logs[cli].read_text().split("\n")[:-1])
        return [entry["body"] for entry in entries if entry["kind"] in ("main", "turn")]

    def start(self, cli: str, *argv: str, cwd: Path | None = None, ready: str = "") -> Terminal:
        """Launch `argv`, by default the bare shim, which is expected to open the TUI of `cli`."""
        self.put_on_path(cli)
        return Terminal(self, cli, argv or (DRIVERS[cli].command,), cwd or self.project, ready or DRIVERS[cli].ready)

    def work(self, cli: str, prompt: str, *argv: str, cwd: Path | None = None) -> str:
        """Run a whole session in which the agent writes a file; return what the model was sent."""
        terminal = self.start(cli, *argv, cwd=cwd)
        name = f"step{sum(len(self.requests(one)) for one in DRIVERS)}.py"
        sent = terminal.say(prompt, terminal.write(name), {"text": f"Added {name}."})
        terminal.quit()
        return sent


class Terminal:
    def __init__(self, world: World, cli: str, argv: Sequence[str], cwd: Path, ready: str) -> None:
        self.world, self.cli, self.cwd = world, cli, cwd
        self.before = len(world.requests(cli))
        self.child = pexpect.spawn(
            "/usr/bin/env", list(argv), cwd=str(cwd), env=world.env, dimensions=(40, 200), timeout=PATIENCE
        )
        self.child.logfile_read = self.screen = io.BytesIO()
        self.child.expect([ready.encode(), HOOK_REVIEW])
        self.read(DRIVERS[cli].loading_seconds)
        self.was_asked_about_hooks = HOOK_REVIEW in self.screen.getvalue()
        if self.was_asked_about_hooks:
            self.answer_hook_review()

    def answer_hook_review(self) -> None:
        for key in (b"2" if self.world.approves_hooks else b"3", b"\r"):
            self.child.send(key)
            self.read(1.5)

    def read(self, seconds: float) -> None:
        self.child.expect([pexpect.TIMEOUT, pexpect.EOF], timeout=seconds)

    def write(self, name: str) -> Json:
        return DRIVERS[self.cli].write(self.cwd / name)

    def type(self, text: str) -> None:
        self.child.send(f"\x1b[200~{text}\x1b[201~".encode())
        self.read(DRIVERS[self.cli].paste_seconds)
        self.child.send(b"\r")

    def say(self, prompt: str, *turns: Json) -> str:
        """Submit a prompt, play the scripted turns, and return what the model was first sent."""
        self.before = len(self.world.requests(self.cli))
        self.world.apis[self.cli].turns += turns
        self.type(prompt)
        return self.sent(len(turns) or 1)

    def sent(self, count: int = 1) -> str:
        deadline = time.monotonic() + PATIENCE
        while len(requests := self.world.requests(self.cli)[self.before :]) < count:
            assert time.monotonic() < deadline, f"{self.cli} sent {len(requests)} of {count} requests"
            self.read(0.1)
        self.read(1)
        return "\n".join(strings(requests[0]))

    def quit(self) -> None:
        self.type(DRIVERS[self.cli].quit)
        self.child.expect(pexpect.EOF)
        self.child.close()
        assert self.child.exitstatus == 0, f"{self.cli} exited {self.child.exitstatus}"

    def kill(self) -> None:
        """End the wrapper and the CLI at once, as a power cut would."""
        wrapper = psutil.Process(self.child.pid)
        family = [wrapper, *wrapper.children(recursive=True)]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in family:
                if process.is_running():
                    process.send_signal(number)
        self.child.close(force=True)


def expect(text: str, *present: str, absent: Sequence[str] = ()) -> None:
    wrong = [f"lacks {item!r}" for item in present if item not in text]
    wrong += [f"holds {item!r}" for item in absent if item in text]
    assert not wrong, ", ".join(wrong)
