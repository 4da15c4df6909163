"""Launches that are not yet fully captured, as their journals tell of them."""

import itertools
import json
import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from warmstart.launcher import files, journal
from warmstart.system import documents


class Header(Struct, frozen=True):
    cli: str
    at: float
    shift: float
    directory: str
    root: str
    branch: str
    head: str
    mode: str
    deliberate: bool
    """The user chose the workstream of its first session."""
    workstream: str
    name: str
    logs: str
    forced: bool = False
    """A variable turned us on, whatever the settings file says."""
    version: int = 0
    """That of the handoff which it was given."""
    notice: str = ""
    """The start line, for a CLI that can show it."""
    resumes: bool = False
    session: str = ""
    """The session to resume, if the command line names it."""
    is_interactive: bool = True
    files: list[str] = []
    """They are removed when it ends."""
    leftover: str = ""
    """What its briefing file is to hold after the exit."""
    by_hook: bool = False
    """The hook is to give the first session its briefing."""
    lasting_parts: list[str] | None = None
    """The kinds of part that every conversation of the launch has without the hook's answer. None stands for all."""
    in_layers_hook: list[str] = []
    """Those of them that a second hook gives."""
    way: str | None = None
    """How its first session is briefed, in words for a person. Empty if it is not, and None for an app's."""


class SessionStart(Struct, frozen=True):
    """Where git stood when a hook reported that a conversation begins. The one before it ended there."""

    session: str
    at: float
    root: str
    branch: str
    head: str


class SessionNotes(Struct, frozen=True):
    """What a launch has noted of one of its sessions. An entry can outlast a capture that was rolled back."""

    is_new: bool = False
    """It had no workstream before this launch, so each capture until its end places it again."""
    has_changed: bool = False
    """The capture at exit must tell of it, even if an earlier one has stored all of it."""
    has_left_project: bool = False
    put_in: str = ""
    """The id of the workstream in which it was last placed."""
    version_before: int = 0
    """That workstream's version before the session was put there."""
    left: str = ""
    """The name of the workstream that it was given and set apart from."""
    settled_at: float = 0.0
    """The start of the conversation that took its place, once it has been captured up to there."""


class Given(Struct, frozen=True):
    """The handoff with which a hook briefed a session."""

    session: str
    workstream: str
    version: int


class Launch:
    """Besides the entries that have a method here, a journal can have these.

    ended, ended_on: the CLI has ended, and where git then stood. captured: the revision of each transcript at the last
    capture. failed: a capture raised. route: how the CLI reaches its provider. process: the CLI that ran our hook.
    hook_answered, hook_missed: whether it did. socket: where the watcher takes a hook's calls. instinct: the
    id of one that came into force or left it. refused: the CLI would not start with what we added.
    unread: a transcript could not be read, and that has been logged.
    """

    def __init__(self, path: str, header: Header, entries: list[dict[str, Any]]) -> None:
        self.path = path
        self.header = header
        self.entries = entries
        self.id = Path(path).stem
        self.project_folder = str(Path(path).parent.parent)

    def values(self, key: str) -> list[Any]:
        return [entry[key] for entry in self.entries if key in entry]

    def last(self, key: str) -> Any:
        """None if there is no such entry."""
        return next(reversed(self.values(key)), None)

    @property
    def workstream(self) -> str:
        """That of its latest session. Empty until the first capture, for a launch that found none to join."""
        noted = self.last("workstream")
        return self.header.workstream if noted is None else str(noted)

    @property
    def reported(self) -> list[str]:
        """The transcripts that the CLI named, or was seen writing."""
        return list(dict.fromkeys(filter(None, [self.header.session, *self.values("transcript")])))

    @property
    def sessions(self) -> dict[str, SessionNotes]:
        """The sessions whose transcripts have been read so far, by key and in order."""
        merged: dict[str, dict[str, Any]] = {}
        for entry in self.entries:
            if "session" in entry:
                merged.setdefault(entry["session"], {}).update(entry.get("notes", {}))
        return msgspec.convert(merged, dict[str, SessionNotes])

    def notes_of(self, key: str) -> SessionNotes:
        return self.sessions.get(key, SessionNotes())

    def note_session(self, key: str, **notes: object) -> None:
        known = self.sessions.get(key)
        if known is None or known != replace(known, **notes):
            self.note(session=key, notes=notes)

    def is_unsettled(self, key: str) -> bool:
        """It still runs, or has ended since its last capture and has yet to be given its place."""
        after = self.start_after(key)
        return not after or after.at != self.notes_of(key).settled_at

    def given_to(self, key: str) -> Given | None:
        return next((one for one in msgspec.convert(self.values("given"), list[Given]) if one.session == key), None)

    @property
    def starts(self) -> list[SessionStart]:
        return msgspec.convert(self.values("start"), list[SessionStart])

    def start_of(self, key: str) -> SessionStart | None:
        return next((start for start in self.starts if start.session == key), None)

    def start_after(self, key: str) -> SessionStart | None:
        """The start of the conversation that took this session's place, if one has."""
        starts = self.starts
        own = [number for number, start in enumerate(starts) if start.session == key]
        return starts[own[-1] + 1] if own and own[-1] + 1 < len(starts) else None

    def git_at_end_of(self, key: str) -> Any:
        """What git showed when the session ended. None while it runs."""
        after = self.start_after(key)
        if not after:
            since_the_end = list(itertools.dropwhile(lambda entry: "ended" not in entry, self.entries))
            return next((entry["git"] for entry in reversed(since_the_end) if "git" in entry), None)
        return next((entry["git"] for entry in self.entries if "git" in entry and entry.get("at", 0) >= after.at), None)

    def note(self, **entry: object) -> None:
        self.entries.append(entry)
        journal.note(self.path, entry)

    def is_live(self) -> bool:
        return journal.is_live(self.path)

    def reloaded(self) -> "Launch":
        """With what other processes have noted since."""
        return load(self.path) or self


def load(path: str) -> Launch | None:
    try:
        first, *rest = Path(path).read_bytes().split(b"\n")
    except FileNotFoundError:
        return None
    try:
        header = msgspec.convert(documents.parse(first, path, {}), Header)
    except msgspec.ValidationError:
        documents.set_aside(path)
        return None
    return Launch(path, header, [entry for line in rest if isinstance(entry := _entry(line), dict)])


def _entry(line: bytes) -> object:
    try:
        return json.loads(line)
    except ValueError:
        return None


def pending(project_folder: str) -> list[Launch]:
    launch_ids = files.stems(os.path.join(project_folder, "launches"), journal.SUFFIX)
    found = (load(journal.path_of(project_folder, launch_id)) for launch_id in launch_ids)
    return sorted(filter(None, found), key=lambda launch: launch.header.at + launch.header.shift)


def enclosing() -> Launch | None:
    """The live launch that this process runs inside."""
    path = journal.enclosing()
    return load(path) if path else None


def running(project_folder: str) -> list[Launch]:
    """Those whose CLI has not ended. A launch stays live a little longer, while it is captured."""
    unended = (launch for launch in pending(project_folder) if not (launch.last("ended") or launch.last("ended_on")))
    return [launch for launch in unended if launch.is_live()]


def open_workstreams(project_folder: str) -> set[str]:
    return {launch.workstream for launch in running(project_folder)}


def workstreams_yet_to_be_written(project_folder: str) -> set[str]:
    """The open ones, and those of earlier sessions whose end no hook reported. The exit captures these again."""
    held = open_workstreams(project_folder)
    for launch in running(project_folder):
        held |= {notes.put_in for key, notes in launch.sessions.items() if launch.is_unsettled(key)}
    return held
