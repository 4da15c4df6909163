"""A workstream's edits, in batches: a file for each command, so that one can be undone, or damaged, alone."""

import os

from msgspec import Struct
from msgspec.structs import replace

from warmstart.errors import OnlyAPersonError
from warmstart.handoff.state.edits import Author, Edit
from warmstart.store.rooted import plant, uproot
from warmstart.store.workstreams import Workstream
from warmstart.system import files, typed
from warmstart.text.redact import clean


class Batch(Struct, frozen=True):
    command: str
    edits: list[Edit]
    format: int = files.FORMAT


def _paths(workstream: Workstream) -> list[str]:
    return [f"{workstream.folder}/edits/{stem}.json" for stem in files.stems(f"{workstream.folder}/edits", ".json")]


def load(workstream: Workstream, root: str) -> list[Edit]:
    batches = filter(None, (typed.read(path, Batch) for path in _paths(workstream)))
    return [
        replace(edit, text=plant(edit.text, root), imported=batch.command == "import")
        for batch in batches
        for edit in batch.edits
    ]


def add(workstream: Workstream, command: str, edits: list[Edit], at: float, root: str) -> None:
    timed = [replace(edit, at=at, text=uproot(clean(edit.text), root)) for edit in edits]
    # The number keeps the order, and the id keeps the name apart from any that was deleted, undone or is elsewhere.
    taken = (int(name[:6]) for name in files.stems(f"{workstream.folder}/edits") if name[:6].isdecimal())
    typed.write(
        f"{workstream.folder}/edits/{max(taken, default=0) + 1:06}-{files.new_id()}.json", Batch(command, timed)
    )


def undo(workstream: Workstream, by: Author) -> Batch | None:
    """Take back the latest batch. Its file stays, under another name."""
    for path in reversed(_paths(workstream)):
        if batch := typed.read(path, Batch):
            if by == "model" and any(edit.by == "person" for edit in batch.edits):
                raise OnlyAPersonError("take back a person's edit")
            os.rename(path, f"{path}.undone")
            return batch
    return None
