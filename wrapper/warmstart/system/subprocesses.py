"""Runs another program for its answer. A deadline, a flood of output or our own death ends it and its children."""

import contextlib
import os
import subprocess
import tempfile
import threading

from warmstart.errors import WarmstartError

MOST_OUTPUT = 4 << 20
# Kills a process group when its own input ends, which is also when we are killed.
_GUARD = ["/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$0"']


def run(
    argv: list[str], timeout: float, env: dict[str, str], stdin: bytes = b"", cwd: str | None = None
) -> subprocess.CompletedProcess[str]:
    """`env` is added to ours. Raises OSError, subprocess.TimeoutExpired or WarmstartError."""
    env, pipe = os.environ | env | {"WARMSTART": "off"}, subprocess.PIPE
    with contextlib.ExitStack() as stack:
        given, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        os.pwrite(given.fileno(), stdin, 0)
        process = stack.enter_context(
            subprocess.Popen(argv, stdin=given, stdout=pipe, stderr=errors, env=env, cwd=cwd, start_new_session=True)
        )
        guard = stack.enter_context(
            subprocess.Popen([*_GUARD, str(process.pid)], stdin=pipe, stderr=subprocess.DEVNULL, start_new_session=True)
        )
        assert process.stdout and guard.stdin
        deadline = threading.Timer(timeout, guard.stdin.close)
        deadline.start()
        stack.callback(deadline.cancel)
        if len(out := process.stdout.read(MOST_OUTPUT + 1)) > MOST_OUTPUT:
            raise WarmstartError(f"{argv[0]} printed more than {MOST_OUTPUT >> 20} MiB")
        status = process.wait()
        if guard.stdin.closed:
            raise subprocess.TimeoutExpired(argv, timeout)
        said = os.pread(errors.fileno(), MOST_OUTPUT, 0)
    return subprocess.CompletedProcess(argv, status, out.decode(errors="replace"), said.decode(errors="replace"))


def output_of(argv: list[str], timeout: float) -> str | None:
    """None if it is missing, fails or is too slow."""
    try:
        done = run(argv, timeout, {})
    except (OSError, subprocess.TimeoutExpired, WarmstartError):
        return None
    return done.stdout if done.returncode == 0 else None
