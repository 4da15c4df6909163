"""Passes a hook's call to the launch's watcher, which has all our code loaded and so answers in half the time.

The CLI waits while this is imported, so the watcher's end is in `hook_server.py`.
"""

import contextlib
import os
import socket
import sys
import time
from collections.abc import Callable

from warmstart.home import Home
from warmstart.launcher import journal, quick_json

# The CLI is held up for two seconds at most. Starting Python and writing the answer take the rest.
PATIENCE = 1.7
# A watcher that is busy for longer than this is not waited for.
_GREETING_PATIENCE = 0.25
GREETING = b"."


def main(home: Home, words: list[str]) -> None:
    """For shims/hook.sh."""
    deadline = time.monotonic() + PATIENCE
    try:
        payload = quick_json.loads(sys.stdin.buffer.read())
        if line := _connected():
            call = {"words": words, "payload": payload, "deadline": deadline, "env": dict(os.environ)}
            line.sendall(quick_json.dumps(call) + b"\n")
            line.settimeout(2 * PATIENCE)
            _write(line.makefile("rb").readline().decode().rstrip("\n"))
        else:
            from warmstart.running.hook import answer

            answer(home, words, payload, deadline, _write)
    except BrokenPipeError:
        pass  # The CLI ended before it had our answer.
    except Exception as error:
        home.log_error("answering a hook", error)


def use_address(path: str, use: Callable[[str], object]) -> None:
    """A socket's address can have only about 100 bytes, so it is given relative to its folder."""
    folder, name = os.path.split(path)
    with contextlib.chdir(folder):
        use(name)


def _connected() -> socket.socket | None:
    """None unless a watcher has taken the call."""
    line = socket.socket(socket.AF_UNIX)
    line.settimeout(_GREETING_PATIENCE)
    try:
        with open(os.environ[journal.VARIABLE], "rb") as entries:
            path = next(quick_json.loads(entry)["socket"] for entry in entries if entry.startswith(b'{"socket":'))
        use_address(path, line.connect)
        if line.recv(1) == GREETING:
            return line
    except (OSError, ValueError, KeyError, StopIteration):
        pass
    line.close()
    return None


def _write(text: str) -> None:
    with open(1, "wb", closefd=False) as output:
        output.write(text.encode())
