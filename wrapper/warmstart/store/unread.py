"""Ended launches with a transcript that could not be read. Each waits until its transcript or our code changes.

They lie beside the pending journals under another suffix, so that they slow no launch.
"""

import json
import os

import msgspec
from msgspec.structs import replace

from warmstart.home import PACKAGE
from warmstart.launcher import files, journal
from warmstart.store import launches
from warmstart.store.launches import Launch
from warmstart.store.workstream import Workstream

SUFFIX = ".unread"


def put_off(launch: Launch, revisions: dict[str, int]) -> None:
    """It keeps none of the handoff's or git's text, which would be out of date by then."""
    header = {"format": files.FORMAT, **msgspec.to_builtins(replace(launch.header, notice="", files=[]))}
    entries = [entry for entry in launch.entries if not entry.keys() & {"git", "socket", "captured", "unread"}]
    lines = [header, *entries, {"unread": _state(revisions)}]
    path = launch.path.removesuffix(journal.SUFFIX) + SUFFIX
    files.write_bytes(path, "\n".join(map(json.dumps, lines)).encode())


def waiting(project_folder: str) -> list[Launch]:
    folder = f"{project_folder}/launches"
    return list(filter(None, (launches.load(f"{folder}/{name}{SUFFIX}") for name in files.stems(folder, SUFFIX))))


def has_changed(launch: Launch, revisions: dict[str, int]) -> bool:
    return bool(launch.last("unread") != _state(revisions))


def take_up(launch: Launch) -> None:
    os.rename(launch.path, journal.path_of(launch.project_folder, launch.id))


def forget_those_of(workstream: Workstream) -> None:
    """Else a later reading would bring back a workstream that the user has deleted."""
    for launch in waiting(workstream.project_folder):
        if workstream.id in (launch.workstream, *(notes.put_in for notes in launch.sessions.values())):
            files.remove(launch.path)


def _state(revisions: dict[str, int]) -> list[object]:
    return [revisions, files.stamp(f"{PACKAGE}/boot.py")]
