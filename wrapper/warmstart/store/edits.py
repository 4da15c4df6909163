"""A workstream's edits, in batches: a file for each command, so that one can be undone, or damaged, alone."""

import os

from msgspec import Struct
from msgspec.structs import replace

from warmstart.handoff.state.edits import Edit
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
    number = len(files.stems(f"{workstream.folder}/edits")) + 1
    typed.write(f"{workstream.folder}/edits/{number:06}.json", Batch(command, timed))


def undo(workstream: Workstream) -> Batch | None:
    """Take back the latest batch. Its file stays, under another name."""
    for path in reversed(_paths(workstream)):
        if batch := typed.read(path, Batch):
            os.rename(path, f"{path}.undone")
            return batch
    return None
