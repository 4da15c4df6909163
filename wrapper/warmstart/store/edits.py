"""A workstream's edits, in batches: a file for each command, so that one can be undone, or damaged, alone."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from warmstart.errors import OnlyAPersonError
from warmstart.handoff.state.edits import Author, Edit
from warmstart.store.rooted import plant, uproot
from warmstart.store.workstreams import Workstream
from warmstart.system import files, typed
from warmstart.text.redact import clean

UNDONE = ".undone"


class Batch(Struct, frozen=True):
    command: str
    edits: list[Edit]
    format: int = files.FORMAT
    author: str = ""
    """Set if it was pulled from another machine."""

    @property
    def id(self) -> str:
        """The same on every machine: its time, in microseconds."""
        return str(round(1e6 * self.edits[0].at))


def _paths(workstream: Workstream) -> list[str]:
    return [f"{workstream.folder}/edits/{stem}.json" for stem in files.stems(f"{workstream.folder}/edits", ".json")]


def load(workstream: Workstream, root: str) -> list[Edit]:
    batches = filter(None, (typed.read(path, Batch) for path in _paths(workstream)))
    return [
        replace(edit, text=plant(edit.text, root), imported=batch.command == "import", author=batch.author)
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
    """Take back the latest batch that was made here. Its file stays, under another name."""
    for path in reversed(_paths(workstream)):
        if (batch := typed.read(path, Batch)) and not batch.author:
            if by == "model" and any(edit.by == "person" for edit in batch.edits):
                raise OnlyAPersonError("take back a person's edit")
            os.rename(path, path + UNDONE)
            return batch
    return None


def every_batch(workstream: Workstream) -> Iterator[tuple[str, Batch, bool]]:
    """Each one's path, and whether it is undone."""
    for name in files.stems(f"{workstream.folder}/edits"):
        path = f"{workstream.folder}/edits/{name}"
        if name.endswith((".json", UNDONE)) and (batch := typed.read(path, Batch)) and batch.edits:
            yield path, batch, name.endswith(UNDONE)


def receive(workstream: Workstream, batch_id: str, batch: Batch) -> None:
    """Stores another machine's copy of a batch. One without edits was undone there."""
    found = next((entry for entry in every_batch(workstream) if entry[1].id == batch_id), None)
    if found and not found[2] and not batch.edits:
        os.rename(found[0], found[0] + UNDONE)
    elif found and not found[2]:
        typed.write(found[0], replace(batch, author=found[1].author))
    elif not found:
        # An undone one needs only its time, to keep a late copy of it out.
        edits = batch.edits or [Edit(int(batch_id) / 1e6, "add", "", "")]
        path = f"{workstream.folder}/edits/000000-{batch_id}.json{'' if batch.edits else UNDONE}"
        typed.write(path, replace(batch, edits=edits, author=batch.author or "unknown"))
