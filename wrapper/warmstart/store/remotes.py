"""What this machine has pushed and pulled of a workstream."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from warmstart.store import database
from warmstart.store.workstream import Workstream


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


class Traffic(Struct, frozen=True, omit_defaults=True):
    last_push: LastPush | None = None
    pulled_from: tuple[str, ...] = ()
    """The identities of the remotes."""
    position: dict[str, object] | None = None
    """Where git stood on the machine from which the latest work was pulled."""


def load(workstream: Workstream) -> Traffic:
    query = "SELECT traffic FROM workstreams WHERE id = ? AND traffic IS NOT NULL"
    rows = database.rows(workstream.project_folder, query, workstream.id)
    return database.decoded(workstream.project_folder, rows[0]["traffic"], Traffic) if rows else Traffic()


def update(workstream: Workstream, **fields: object) -> None:
    """Needs a transaction."""
    encoded = msgspec.json.encode(replace(load(workstream), **fields))
    database.change(
        workstream.project_folder, "UPDATE workstreams SET traffic = ? WHERE id = ?", encoded, workstream.id
    )
