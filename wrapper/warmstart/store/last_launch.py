"""How each CLI's last launch went, in any project. It holds nothing of the session."""

import contextlib
from typing import Literal

import msgspec
from msgspec import Struct

from warmstart.home import Home
from warmstart.system import documents

Capture = Literal["saved", "no session", "unreadable"]


class LastLaunch(Struct, frozen=True):
    at: float
    way: str
    """How it was briefed, as `Header.way` says it. Empty if it was not."""
    capture: Capture


def load(home: Home, cli: str) -> LastLaunch | None:
    try:
        return msgspec.convert(documents.read(_path(home, cli), {}), LastLaunch)
    except msgspec.ValidationError:
        return None


def save(home: Home, cli: str, last: LastLaunch) -> None:
    with contextlib.suppress(OSError):
        known = load(home, cli)
        if not known or known.at <= last.at:
            documents.write(_path(home, cli), msgspec.to_builtins(last), durable=False)


def _path(home: Home, cli: str) -> str:
    return f"{home.data}/last-launches/{cli}.json"
