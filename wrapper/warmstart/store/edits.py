"""A workstream's edits, in a batch for each command. A change needs a transaction."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from warmstart.errors import OnlyAPersonError
from warmstart.handoff.state.edits import Author, Edit
from warmstart.store import database
from warmstart.store.rooted import plant, uproot
from warmstart.store.workstream import Workstream
from warmstart.text.redact import clean

# The command of a batch that holds the lines of another machine's handoff.
PULLED_HANDOFF = "pull"


class Batch(Struct, frozen=True):
    command: str
    edits: list[Edit]
    author: str = ""
    """Set if it was pulled from another machine."""
    sender: str = ""
    """That machine's id for the workstream. Earlier releases sent none."""
    is_own: bool = False
    """It was pulled, and its author has the user's own name."""
    number: int = 0
    """For a pulled handoff: which of its sender's pushes it came with."""

    @property
    def id(self) -> str:
        """The same on every machine: its time, in microseconds."""
        return str(round(1e6 * self.edits[0].at))


def load(workstream: Workstream, root: str) -> list[Edit]:
    found = []
    for batch in standing(workstream):
        author = "" if batch.is_own else batch.author
        is_imported = batch.command in ("import", PULLED_HANDOFF) or bool(author)
        for edit in batch.edits:
            found.append(replace(edit, text=plant(edit.text, root), imported=is_imported, author=edit.author or author))
    return found


def standing(workstream: Workstream) -> list[Batch]:
    """Those that are not undone."""
    return [_batch(workstream, row) for row in _rows(workstream, "NOT is_undone")]


def add(workstream: Workstream, command: str, edits: list[Edit], at: float, now: float, root: str) -> None:
    """`at` is the time that the edits count from, which for an import is before `now`."""
    timed = [replace(edit, at=at, text=uproot(clean(edit.text), root)) for edit in edits]
    insert(workstream, Batch(command, timed), now)


def insert(
    workstream: Workstream, batch: Batch, changed: float, pulled_as: str | None = None, is_undone: bool = False
) -> None:
    """A pulled batch replaces the one that was pulled under the same key."""
    values = (workstream.id, pulled_as, changed, is_undone, msgspec.json.encode(batch))
    database.change(workstream.project_folder, "INSERT OR REPLACE INTO edits VALUES (NULL, ?, ?, ?, ?, ?)", *values)


def undo(workstream: Workstream, by: Author, now: float) -> Batch | None:
    """Takes back the latest batch that was made here."""
    rows = _rows(workstream, "NOT is_undone AND pulled_as ISNULL")
    if not rows:
        return None
    batch = _batch(workstream, rows[-1])
    if by == "model" and any(edit.by == "person" for edit in batch.edits):
        raise OnlyAPersonError("take back a person's edit")
    statement = "UPDATE edits SET is_undone = 1, changed = ? WHERE id = ?"
    database.change(workstream.project_folder, statement, now, rows[-1]["id"])
    return batch


def own_ids(workstream: Workstream) -> set[str]:
    """Of the batches that were made here, also those that are undone."""
    batches = (_batch(workstream, row) for row in _rows(workstream, "pulled_as ISNULL"))
    return {batch.id for batch in batches if batch.edits and not batch.author}


def pulled(workstream: Workstream) -> dict[str, Batch]:
    """A handoff is known by its sender, and any other batch by its id."""
    return {row["pulled_as"]: _batch(workstream, row) for row in _rows(workstream, "pulled_as NOTNULL")}


def withdraw(workstream: Workstream, pulled_as: str) -> None:
    statement = "DELETE FROM edits WHERE workstream = ? AND pulled_as = ?"
    database.change(workstream.project_folder, statement, workstream.id, pulled_as)


def _rows(workstream: Workstream, condition: str) -> list[database.Row]:
    """Pulled ones first, and then those from here in their order."""
    query = f"SELECT * FROM edits WHERE workstream = ? AND {condition} ORDER BY pulled_as ISNULL, pulled_as, id"
    return database.rows(workstream.project_folder, query, workstream.id)


def _batch(workstream: Workstream, row: database.Row) -> Batch:
    return database.decoded(workstream.project_folder, row["batch"], Batch)
