"""What this machine last pushed of a workstream."""

from msgspec import Struct

from warmstart.store.workstreams import Workstream
from warmstart.system import files, typed


class LastPush(Struct, frozen=True):
    sender: str
    """The random id under which this machine's part stands in the ref."""
    number: int = 0
    """Counts the pushes. It is saved before each."""
    remote: str = ""
    """A digest of the address, which may hold a password."""
    tip: str = ""
    """The commit that was pushed, if it held nothing but what this machine sent."""
    content: str = ""
    """A digest of what it sent."""
    format: int = files.FORMAT


def load(workstream: Workstream) -> LastPush | None:
    return typed.read(f"{workstream.folder}/pushed.json", LastPush)


def save(workstream: Workstream, last: LastPush) -> None:
    typed.write(f"{workstream.folder}/pushed.json", last)
