"""Our own failures go here, not onto a CLI's screen. `agent doctor` reads them."""

from __future__ import annotations

import os
import time

from warmstart.errors import describe
from warmstart.home import Home

MAX_BYTES = 128 * 1024
MAX_ENTRY_CHARACTERS = 4000


def log_error(home: Home, doing: str, error: BaseException) -> None:
    """Never raises: it is called where something has already failed."""
    try:
        import traceback

        from warmstart.text.redact import clean

        summary = clean(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {doing}: {describe(error)}").replace("\n", " ")
        trace = clean("".join(traceback.format_exception(error)))[-MAX_ENTRY_CHARACTERS:]
        entry = "\n    ".join([summary[:500], *trace.splitlines()]) + "\n"
        os.makedirs(home.data, 0o700, exist_ok=True)
        if os.path.exists(home.error_log) and os.path.getsize(home.error_log) > MAX_BYTES:
            os.replace(home.error_log, home.error_log + ".1")
        with open(home.error_log, "a", encoding="utf-8", opener=lambda p, flags: os.open(p, flags, 0o600)) as log:
            log.write(entry)
    except Exception:
        pass


def summaries(home: Home) -> list[str]:
    """The first line of each entry, oldest first."""
    try:
        with open(home.error_log, encoding="utf-8", errors="replace") as log:
            return [line.rstrip() for line in log if not line[0].isspace()]
    except FileNotFoundError:
        return []
