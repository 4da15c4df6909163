"""Which accounts are known to be at a usage limit. All projects share this."""

import json

from warmstart.home import Home
from warmstart.launcher import files
from warmstart.system import documents

# How long a limit counts when its CLI gave no time.
ASSUMED_SECONDS = 3600
SHAPE = {"at": float, "resets_at": float}


def account_key(logs_folder: str, digests: dict[str, str]) -> str:
    """An account is told by the CLI's own folder, and by the digests of a `Route`."""
    return files.checksum(json.dumps([logs_folder, digests], sort_keys=True).encode())


def has_any(home: Home, cli: str) -> bool:
    return bool(files.stems(f"{home.data}/limits/{cli}"))


def note_limit(home: Home, cli: str, account: str, at: float, resets_at: float) -> None:
    """A session that is saved late does not replace a newer limit."""
    known = documents.read(_path(home, cli, account), SHAPE)
    if not known or known["at"] <= at:
        documents.write(_path(home, cli, account), {"at": at, "resets_at": resets_at}, durable=False)


def note_answer(home: Home, cli: str, account: str, at: float) -> None:
    """A reply after the limit shows that it has ended."""
    if (known := documents.read(_path(home, cli, account), SHAPE)) and known["at"] < at:
        files.remove(_path(home, cli, account))


def reset_time(home: Home, cli: str, account: str, now: float) -> float | None:
    """None if it is not at a limit, and 0 if the time is unknown."""
    known = documents.read(_path(home, cli, account), SHAPE)
    return float(known["resets_at"]) if known and now < (known["resets_at"] or known["at"] + ASSUMED_SECONDS) else None


def _path(home: Home, cli: str, account: str) -> str:
    return f"{home.data}/limits/{cli}/{account}.json"
