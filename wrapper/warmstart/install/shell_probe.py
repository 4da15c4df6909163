"""Asks the user's real interactive shell what a command name runs, with its aliases and prompt hooks in force."""

import os
import re
import tempfile
from pathlib import Path

import pexpect

PATIENCE = 15
# Fish 4 waits for the answer to this before its first prompt.
DEVICE_QUERY, DEVICE_ANSWER = rb"\x1b\[0?c", b"\x1b[?62c"


def what_runs(shell: str, names: list[str]) -> dict[str, str] | None:
    """Each name's path, or its description if it is an alias or a function. None if the shell does not answer."""
    with tempfile.TemporaryDirectory() as scratch:
        if os.path.basename(shell) == "fish":
            questions = [f"if functions -q {name}; echo function; else; command -v {name}; end" for name in names]
        else:
            questions = [f"command -v {name}" for name in names]
        lines = [f'{question} >"$WARMSTART_ANSWERS/{name}"' for name, question in zip(names, questions, strict=True)]
        # Login, as terminals on macOS and tmux start it. The leading space keeps the line out of most histories.
        child = pexpect.spawn(shell, ["-l", "-i"], env=_fresh_environment(scratch), timeout=PATIENCE)
        try:
            child.send(f" {'; '.join(lines)}; exit\r".encode())
            while child.expect([re.compile(DEVICE_QUERY), pexpect.EOF]) == 0:
                child.send(DEVICE_ANSWER)
            return {name: Path(scratch, name).read_text(errors="replace").strip() for name in names}
        except (pexpect.ExceptionPexpect, OSError):
            return None
        finally:
            child.close(force=True)


def _fresh_environment(answers: str) -> dict[str, str]:
    return os.environ | {"WARMSTART_ANSWERS": answers, "TERM": os.environ.get("TERM", "dumb")}
