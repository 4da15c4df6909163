"""Shared workstreams that were deleted here. Only their ids are kept, so that a pull does not bring them back."""

from warmstart.store import workstreams
from warmstart.store.workstreams import Workstream
from warmstart.system import files


def ids(project_folder: str) -> set[str]:
    document = files.read(f"{project_folder}/removed.json", {"ids": [str]})
    return set(document["ids"]) if document else set()


def remove(project_folder: str, workstream: Workstream) -> None:
    """Needs the project's lock."""
    if workstream.shared:
        files.write(f"{project_folder}/removed.json", {"ids": sorted({*ids(project_folder), workstream.id})})
    workstreams.delete(workstream)
