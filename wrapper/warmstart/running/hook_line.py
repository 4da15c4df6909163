"""Passes a hook's call to the launch's watcher, which has all our code loaded and so answers in half the time."""

import contextlib
import json
import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from warmstart.home import Home
from warmstart.launcher import journal

# The CLI is held up for two seconds at most. Starting Python and writing the answer take the rest.
PATIENCE = 1.7
# A watcher that is busy for longer than this is not waited for.
_GREETING_PATIENCE = 0.25
_GREETING = b"."
_NAME = "hook"

Answerer = Callable[[Home, list[str], dict[str, Any], float, Callable[[str], object]], None]


def main(home: Home, words: list[str]) -> None:
    """For shims/hook.sh."""
    deadline = time.monotonic() + PATIENCE
    try:
        payload = json.loads(sys.stdin.buffer.read())
        if line := _connected():
            call = {"words": words, "payload": payload, "deadline": deadline, "env": dict(os.environ)}
            line.sendall(json.dumps(call).encode() + b"\n")
            line.settimeout(2 * PATIENCE)
            _write(line.makefile("rb").readline().decode().rstrip("\n"))
        else:
            from warmstart.running.hook import answer

            answer(home, words, payload, deadline, _write)
    except BrokenPipeError:
        pass  # The CLI ended before it had our answer.
    except Exception as error:
        home.log_error("answering a hook", error)


def listen(journal_path: str) -> socket.socket:
    """The watcher's end. It is in a private temporary folder, since the store may be on a network disk."""
    folder = tempfile.mkdtemp(prefix="warmstart-")
    journal.note(journal_path, {"socket": f"{folder}/{_NAME}"})
    listener = socket.socket(socket.AF_UNIX)
    _in_folder(folder, listener.bind)
    listener.listen()
    return listener


def serve(home: Home, line: socket.socket, answer: Answerer) -> None:
    """Answers one call, in a process of its own, whose environment becomes the hook's."""
    with contextlib.suppress(ConnectionError):  # The hook did not wait, or was killed.
        line.sendall(_GREETING)
        if not (request := line.makefile("rb").readline()):
            return
        call = json.loads(request)
        os.environ.clear()
        os.environ.update(call["env"])
        answer(home, call["words"], call["payload"], call["deadline"], lambda text: line.sendall(f"{text}\n".encode()))


def _connected() -> socket.socket | None:
    """None unless a watcher has taken the call."""
    line = socket.socket(socket.AF_UNIX)
    line.settimeout(_GREETING_PATIENCE)
    try:
        entries = Path(os.environ[journal.VARIABLE]).read_bytes().split(b"\n")
        path = next(json.loads(entry)["socket"] for entry in entries if entry.startswith(b'{"socket":'))
        _in_folder(os.path.dirname(path), line.connect)
        if line.recv(1) == _GREETING:
            return line
    except (OSError, ValueError, KeyError, StopIteration):
        pass
    line.close()
    return None


def _in_folder(folder: str, use_address: Callable[[str], object]) -> None:
    """A socket's address can have only about 100 bytes, so it is given relative to its folder."""
    with contextlib.chdir(folder):
        use_address(_NAME)


def _write(text: str) -> None:
    with open(1, "wb", closefd=False) as output:
        output.write(text.encode())
