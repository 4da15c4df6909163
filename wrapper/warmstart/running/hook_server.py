"""The watcher's end of the socket on which `hook_line.py` passes a hook's call."""

import contextlib
import json
import os
import socket
import tempfile

from warmstart.home import Home
from warmstart.launcher import journal
from warmstart.running.hook import answer
from warmstart.running.hook_line import GREETING, use_address


def listen(journal_path: str) -> socket.socket:
    """In a private temporary folder, since the store may be on a network disk."""
    path = f"{tempfile.mkdtemp(prefix='warmstart-')}/hook"
    journal.note(journal_path, {"socket": path})
    listener = socket.socket(socket.AF_UNIX)
    use_address(path, listener.bind)
    listener.listen()
    return listener


def serve(home: Home, line: socket.socket) -> None:
    """Answers one call, in a process of its own, whose environment becomes the hook's."""
    with contextlib.suppress(ConnectionError):  # The hook did not wait, or was killed.
        line.sendall(GREETING)
        if not (request := line.makefile("rb").readline()):
            return
        call = json.loads(request)
        os.environ.clear()
        os.environ.update(call["env"])
        answer(home, call["words"], call["payload"], call["deadline"], lambda text: line.sendall(f"{text}\n".encode()))
