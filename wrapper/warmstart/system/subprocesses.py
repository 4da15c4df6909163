"""Runs another program for its answer, with a deadline that also ends its children."""

from __future__ import annotations

import os
import signal
import subprocess


def run(
    argv: list[str], timeout: float, env: dict[str, str], stdin: bytes = b"", cwd: str | None = None
) -> subprocess.CompletedProcess[str]:
    """`env` is added to ours. Raises OSError or subprocess.TimeoutExpired."""
    pipe = subprocess.PIPE
    env = os.environ | env | {"WARMSTART": "off"}
    process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env, cwd=cwd, start_new_session=True)
    with process:
        try:
            out, err = process.communicate(stdin, timeout)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(
        argv, process.returncode, out.decode(errors="replace"), err.decode(errors="replace")
    )


def output_of(argv: list[str], timeout: float) -> str | None:
    """None if it is missing, fails or is too slow."""
    try:
        done = run(argv, timeout, {})
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
