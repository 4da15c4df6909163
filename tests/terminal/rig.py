"""A terminal and a shell, with a stub program that reports what it observes. Linux only."""

import ast
import contextlib
import fcntl
import hashlib
import os
import re
import select
import shlex
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

TOOLS = ("claude", "codex")
PATIENCE = 10.0  # Seconds allowed for any one awaited event; only a failing case uses them up.
ALL_BYTES = bytes(range(256)) + b"\xc3\x28\xed\xa0\x80\r\n\x1b[200~\xe4\xb8\xad"
SIZE, NEW_SIZE = (37, 113, 904, 592), (50, 161, 1288, 800)
PRELUDE = """\
import fcntl, os, signal, struct, sys, termios, time, tty
ignored, blocked, *args = map(os.fsencode, sys.argv[1:])
if args in ([b"--version"], [b"--help"]) and "report(args)" not in os.environ["STUB_CODE"]:
    sys.exit(print("0.0.0"))  # The shim is probing, not launching.
for number in (signal.SIGINT, signal.SIGPIPE):  # Undo what Python did at start-up.
    signal.signal(number, signal.SIG_IGN if int(ignored, 16) >> number - 1 & 1 else signal.SIG_DFL)
modes = os.isatty(0) and termios.tcgetattr(0)
def say(data, fd=1):
    while data: data = data[os.write(fd, data):]
def hear(count, fd=0):
    data = bytearray()
    while len(data) < count and (more := os.read(fd, count - len(data))): data += more
    return bytes(data)
def report(value):
    with open(os.environ["STUB_REPORT"], "a") as file: file.write(repr(value) + "\\n")
def raw(): tty.setraw(0, termios.TCSANOW)
def cook(): termios.tcsetattr(0, termios.TCSANOW, modes)
def size(): return struct.unpack("4H", fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8)))
def ready(): say(b"<ready>")
def done(): say(b"<done>")
def catch(*numbers):
    signal.pthread_sigmask(signal.SIG_BLOCK, numbers); raw(); ready()
    return int(signal.sigwait(numbers))
exec(os.environ["STUB_CODE"])
"""
LAUNCHER = """#!/bin/sh
while read -r key value; do case $key in SigIgn:) i=$value;; SigBlk:) b=$value;; esac; done </proc/$$/status
exec {} "$i" "$b" "$@"
"""


def descendants() -> list[int]:
    """Return the live processes below this one, which adopts orphans as a subreaper."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError):
            state, parent = Path(f"/proc/{name}/stat").read_bytes().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(name))
    found = [os.getpid()]
    for pid in found:
        found += children.get(pid, [])
    return found[1:]


class Rig:
    """A terminal, a scratch HOME and project, and one job run on them as a shell would run it."""

    def __init__(self, root: Path, tool: str, shims: Path | None) -> None:
        self.tool, self.shims, self.dir = tool, shims, Path(tempfile.mkdtemp(dir=root))
        self.project = Path(shutil.copytree(root / "project", self.dir / "my project"))
        (self.dir / "home").mkdir()
        self.path = [*([shims] if shims else []), root / "real", root / "tools"]
        self.env = {"HOME": f"{self.dir}/home", "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.master, self.slave = os.openpty()
        os.set_blocking(self.master, False)
        self.resize(SIZE)
        self.screen, self.keys, self.seen = bytearray(), bytearray(), 0

    def start(self, code: str, *args: str | bytes, shell: str = "", job: str = "foreground") -> None:
        """Launch the tool, or a bash command line, with the stub set to run `code`."""
        self.env |= {"STUB_CODE": code, "STUB_REPORT": f"{self.dir}/report", "PATH": ":".join(map(str, self.path))}
        argv = ["bash", "-c", shell.replace("TOOL", self.tool)] if shell else [self.tool, *args]
        if os.fork() == 0:
            try:
                self._lead_session(argv, job)
            finally:
                os._exit(127)

    def _lead_session(self, argv: Sequence[str | bytes], job: str) -> None:
        """Play the shell. `job` is foreground, background, detached (no terminal) or leader (no shell)."""
        os.login_tty(self.slave)
        os.closerange(3, 1024)
        os.chdir(self.project)
        if job == "leader":
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            fcntl.ioctl(0, termios.TIOCNOTTY)
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGTTOU])
        modes = termios.tcgetattr(0)
        if (pid := os.fork()) == 0:
            (os.setsid if job in ("leader", "detached") else os.setpgrp)()
            if job == "leader":
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            elif job == "foreground":
                os.tcsetpgrp(0, os.getpid())
            signal.pthread_sigmask(signal.SIG_SETMASK, [])
            (self.dir / "pid").write_text(str(os.getpid()))
            os.execvpe(argv[0], list(argv), self.env)
        status = os.waitpid(pid, os.WUNTRACED)[1]
        if job != "leader":
            os.tcsetpgrp(0, os.getpid())
        if os.WIFSIGNALED(status):  # Shells repair the terminal after a signal, not after an exit.
            termios.tcsetattr(0, termios.TCSANOW, modes)
        outcome = "stopped" if os.WIFSTOPPED(status) else os.waitstatus_to_exitcode(status)
        (self.dir / "status").write_text(f"{outcome!r}\n")

    def pump(self, timeout: float) -> bool:
        """Type pending keys and read the screen; return whether anything moved."""
        readable, writable, _ = select.select([self.master], [self.master] if self.keys else [], [], timeout)
        with contextlib.suppress(BlockingIOError):
            if readable:
                self.screen += os.read(self.master, 65536)
            if writable:
                del self.keys[: os.write(self.master, self.keys[:65536])]
        return bool(readable or writable)

    def until(self, what: str, condition: Callable[[], object], pause: float = 0) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited in vain for {what}; screen ends {bytes(self.screen[-70:])!r}")
            self.pump(0.02)
            time.sleep(pause)

    def expect(self, text: bytes, then: bytes = b"") -> None:
        """Wait for `text` to appear after the previous match, then type."""
        self.until(repr(text), lambda: self.screen.find(text, self.seen) >= 0)
        self.seen = self.screen.index(text, self.seen) + len(text)
        self.keys += then

    def lines(self, name: str = "report") -> list[Any]:
        file = self.dir / name
        return [ast.literal_eval(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []

    def finish(self) -> dict[str, Any]:
        """Wait for the job to end; return its status, the stub's reports and the marked output."""
        self.until("exit", lambda: self.lines("status"))
        while self.pump(0) and len(self.screen) < 1 << 24:
            pass
        if b"Traceback" in self.screen:
            raise ChildProcessError(f"traceback on screen, ending {bytes(self.screen[-100:])!r}")
        marked = re.search(b"<ready>(.*)<done>", self.screen, re.DOTALL)
        return {"status": self.lines("status")[0], "screen": marked and brief(marked[1]), "reports": self.lines()}

    def resize(self, size: tuple[int, ...]) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", *size))

    def close(self) -> None:
        while pids := descendants():
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        os.close(self.master)
        os.close(self.slave)


def brief(data: bytes) -> bytes | str:
    return data if len(data) < 100 else f"{len(data)} bytes, sha256 {hashlib.sha256(data).hexdigest()[:12]}"


def prepare(root: Path) -> None:
    """Lay out the stubs, an empty git project, and the system's programs less any real CLI."""
    (root / "real").mkdir()
    (root / "tools").mkdir()
    programs = {file.name: file for folder in ("/bin", "/usr/bin") for file in Path(folder).iterdir()}
    for name in programs.keys() - TOOLS:
        (root / "tools" / name).symlink_to(programs[name])
    (root / "stub.py").write_text(PRELUDE)
    for tool in TOOLS:
        (root / "real" / tool).write_text(LAUNCHER.format(shlex.join([sys.executable, "-IS", f"{root}/stub.py"])))
        (root / "real" / tool).chmod(0o755)
    subprocess.run(["git", "init", "-q", "--template=", root / "project"], env={"PATH": os.defpath}, check=True)
