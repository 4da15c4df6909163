"""Our own failures go here, not onto a CLI's screen. `agent doctor` reads them."""

import os
import time
import traceback
from pathlib import Path

from warmstart.errors import describe
from warmstart.launcher import files
from warmstart.text.redact import clean

MAX_BYTES = 128 * 1024
MAX_ENTRY_CHARACTERS = 4000


def append(path: str, doing: str, error: BaseException) -> None:
    summary = clean(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {doing}: {describe(error)}").replace("\n", " ")
    trace = clean("".join(traceback.format_exception(error)))[-MAX_ENTRY_CHARACTERS:]
    log = Path(path)
    files.make_folder(str(log.parent))
    if log.exists() and log.stat().st_size > MAX_BYTES:
        log.replace(f"{path}.1")
    with open(log, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write("\n    ".join([summary[:500], *trace.splitlines()]) + "\n")


def summaries(path: str) -> list[str]:
    """The first line of each entry, oldest first."""
    if not os.path.exists(path):
        return []
    lines = Path(path).read_text(encoding="utf-8", errors="replace").splitlines()
    return [line for line in lines if line[:1].strip()]
