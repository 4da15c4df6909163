"""Starts programs as cheaply as possible, and times them in turns."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import termios
import time
from typing import NamedTuple

BARE_PYTHON = [sys.executable, "-I", "-S", "-c", "pass"]
# Measured from a small process, since a child's peak memory starts from its parent's.
WITH_PEAK_MEMORY = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
sys.exit(status != 0)
"""


def in_turns(rounds, **measures):
    """Each measure's median. The first round only warms the caches."""
    samples = [{name: measure() for name, measure in measures.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(sample[name] for sample in samples) for name in measures}


def ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds > 0.1 else 1}f} ms"


def piped(user, argv, **env):
    """Seconds from start to end, without a terminal."""
    start = time.perf_counter()
    subprocess.run(
        argv, cwd=user.project, env=user.env | env, stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    return time.perf_counter() - start


class Usage(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """At the peak."""


def with_usage(user, argv, cwd=None):
    return Usage(*map(float, user.run(*BARE_PYTHON[:-1], WITH_PEAK_MEMORY, *argv, cwd=cwd).stdout.split()))


class OnTerminal:
    def __init__(self, user, argv, **env):
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (40, 120))
        # A session leader gets the first terminal that it opens as its own.
        opening = [(os.POSIX_SPAWN_OPEN, 0, os.ttyname(slave), os.O_RDWR, 0)]
        actions = opening + [(os.POSIX_SPAWN_DUP2, 0, fd) for fd in (1, 2)]
        program = shutil.which(str(argv[0]), path=user.env["PATH"])
        self.screen = b""
        with contextlib.chdir(user.project):
            self.start = time.perf_counter()
            self.pid = os.posix_spawn(program, argv, user.env | env, file_actions=actions, setsid=True)
        os.close(slave)

    def until(self, text):
        """Seconds from the start until `text` shows."""
        while text not in self.screen:
            self.screen += os.read(self.master, 65536)
        return time.perf_counter() - self.start

    def end(self):
        """Seconds from the start to the end."""
        with contextlib.suppress(OSError):
            while more := os.read(self.master, 65536):
                self.screen += more
        status = os.waitpid(self.pid, 0)[1]
        elapsed = time.perf_counter() - self.start
        os.close(self.master)
        assert status == 0, self.screen
        return elapsed
