"""Which CLIs are known to be at a usage limit. A limit is the account's, so all projects share this."""

from warmstart.home import Home
from warmstart.launcher import files
from warmstart.system import documents

# How long a limit counts when its CLI gave no time.
ASSUMED_SECONDS = 3600
SHAPE = {"at": float, "resets_at": float}


def note_limit(home: Home, cli: str, at: float, resets_at: float) -> None:
    documents.write(_path(home, cli), {"at": at, "resets_at": resets_at}, durable=False)


def note_answer(home: Home, cli: str, at: float) -> None:
    """A reply after the limit shows that it has ended."""
    if (known := documents.read(_path(home, cli), SHAPE)) and known["at"] < at:
        files.remove(_path(home, cli))


def reset_time(home: Home, cli: str, now: float) -> float | None:
    """None if it is not at a limit, and 0 if the time is unknown."""
    known = documents.read(_path(home, cli), SHAPE)
    return float(known["resets_at"]) if known and now < (known["resets_at"] or known["at"] + ASSUMED_SECONDS) else None


def _path(home: Home, cli: str) -> str:
    return f"{home.data}/limits/{cli}.json"
