"""Asks the user's real interactive shell what a command name runs, with its aliases and prompt hooks in force."""

import os
import re
import tempfile
from pathlib import Path

import pexpect

PATIENCE = 15
# Fish 4 waits for the answer to this before its first prompt.
DEVICE_QUERY, DEVICE_ANSWER = rb"\x1b\[0?c", b"\x1b[?62c"


def what_runs(shell: str, names: list[str], login: bool) -> dict[str, str] | None:
    """Each name's path, or its description if it is an alias or a function. None if the shell does not answer."""
    if os.path.basename(shell) == "fish":
        first, question = "true", "if functions -q {0}; echo function; else; command -v {0}; end"
    else:
        first, question = "unset HISTFILE", "command -v {0}"
    asked = [f'{question.format(name)} >"$WARMSTART_ANSWERS/{name}"' for name in names]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"WARMSTART_ANSWERS": scratch, "TERM": os.environ.get("TERM", "dumb")}
        child = pexpect.spawn(shell, ["-l", "-i"] if login else ["-i"], env=env, timeout=PATIENCE)
        try:
            child.send(f" {'; '.join([first, *asked])}; exit\r".encode())  # The space keeps it out of fish's history.
            while child.expect([re.compile(DEVICE_QUERY), pexpect.EOF]) == 0:
                child.send(DEVICE_ANSWER)
            return {name: Path(scratch, name).read_text(errors="replace").strip() for name in names}
        except (pexpect.ExceptionPexpect, OSError):
            return None
        finally:
            child.close(force=True)
