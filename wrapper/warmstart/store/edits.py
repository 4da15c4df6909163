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
# The command of a batch that holds the lines of another machine's handoff.
PULLED_HANDOFF = "pull"


class Batch(Struct, frozen=True):
    command: str
    edits: list[Edit]
    format: int = files.FORMAT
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


def _paths(workstream: Workstream) -> list[str]:
    return [f"{workstream.folder}/edits/{stem}.json" for stem in files.stems(f"{workstream.folder}/edits", ".json")]


def load(workstream: Workstream, root: str) -> list[Edit]:
    found = []
    for _, batch in standing(workstream):
        is_imported = batch.command in ("import", PULLED_HANDOFF)
        author = "" if batch.is_own else batch.author
        for edit in batch.edits:
            found.append(
                replace(
                    edit,
                    text=plant(edit.text, root),
                    imported=is_imported or bool(author),
                    author=edit.author or author,
                )
            )
    return found


def standing(workstream: Workstream) -> Iterator[tuple[str, Batch]]:
    """Those that are not undone, each with its path."""
    for path in _paths(workstream):
        if batch := typed.read(path, Batch):
            yield path, batch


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


def own_ids(workstream: Workstream) -> set[str]:
    """Of the batches that were made here, also those that are undone."""
    paths = (f"{workstream.folder}/edits/{name}" for name in files.stems(f"{workstream.folder}/edits"))
    batches = (typed.read(path, Batch) for path in paths if path.endswith((".json", UNDONE)))
    return {batch.id for batch in batches if batch and batch.edits and not batch.author}


def pulled(workstream: Workstream) -> dict[str, tuple[str, Batch]]:
    """Each with its path. A handoff is known by its sender, and any other batch by its id."""
    batches = [(path, batch) for path, batch in standing(workstream) if batch.author]
    return {batch.sender if batch.command == PULLED_HANDOFF else batch.id: (path, batch) for path, batch in batches}


def receive(workstream: Workstream, key: str, batch: Batch) -> None:
    """`key` is as `pulled` has it."""
    typed.write(f"{workstream.folder}/edits/000000-{key}.json", batch)
