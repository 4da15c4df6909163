"""Finds a CLI's transcripts. The default binds a log to a launch by the marker in its briefing, never by its age."""

import os
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from warmstart import adapters
from warmstart.adapters.jsonl.marked import HEAD_BYTES, carries_marker
from warmstart.adapters.readers import Head
from warmstart.launcher.spec import Spec

_CLOCK_SLACK = 60


class Trail(Struct, frozen=True):
    """What is known of one launch, for finding its transcripts."""

    marker: str
    """The launch's id, which is in all the text that it injected."""
    logs: str
    """What `Spec.logs_folder` returned at the launch."""
    directory: str
    at: float
    reported: list[str]
    """The paths or session ids that a hook, a `ProcessWatch` or the command line named."""


class ProcessWatch:
    """Finds a running CLI's transcripts by looking at its process. This default finds none."""

    has_begun = False
    """The CLI was seen to be past its opening dialogs."""

    def transcripts(self) -> list[str]:
        """The transcripts that the CLI is writing now."""
        return []


class Locator:
    """A CLI that needs more has a `locate.py`, with a subclass named `Logs`."""

    marker_within = HEAD_BYTES
    """How far into a log the marker can be."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def transcripts(self, trail: Trail) -> list[str]:
        """The current addresses of this launch's transcripts. It leaves out any that may belong to another launch."""
        return self.bound(self.logs_in(trail.logs), trail)

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        """Candidates for the sessions in the checkout `root`, or for the one with that id. The caller checks each."""
        return [path for path in self.logs_in(self.spec.logs_folder()) if not session or self.is_of(path, session)]

    def app_folders(self, root: str, since: float) -> list[str]:
        """Where an editor or a desktop app would log a session of the checkout `root` since then. Needs `has_apps`."""
        return []

    def logs_in(self, folder: str) -> list[str]:
        return sorted(map(str, Path(folder).glob(self.spec.log_pattern)))

    def bound(self, paths: list[str], trail: Trail) -> list[str]:
        """Of the logs that changed since the launch, those that were reported or carry its marker."""
        found = []
        for path in paths:
            if not _has_changed_since(path, trail.at - _CLOCK_SLACK):
                continue
            is_named = any(self.is_of(path, session) for session in (trail.marker, *trail.reported))
            if is_named or carries_marker(path, trail.marker, self.is_injected, self.marker_within):
                found.append(path)
        return found

    def is_of(self, path: str, session: str) -> bool:
        """Whether the path is that of the session with this id."""
        return session == path or session in os.path.basename(path)

    def is_injected(self, record: Any) -> bool:
        """Whether a record holds text that we gave. Any other may only quote another launch's marker."""
        return bool(adapters.part(self.spec.name, "reader").is_injected(record))

    def completed(self, head: Head, path: str) -> Head:
        """Adds what only a log's name, or the files beside it, can tell."""
        return head

    def owns(self, address: str) -> bool:
        """With `has_database`: whether the address names a session of this CLI."""
        return False

    def revision(self, address: str) -> int:
        """A number that changes when the transcript does."""
        return os.path.getsize(address)

    def is_copy(self, path: str) -> bool:
        """Whether a transcript only repeats a session of another CLI."""
        return False

    def watch(self, pid: int) -> ProcessWatch:
        return ProcessWatch()


def locator(cli: str) -> Locator:
    kind: type[Locator] = adapters.part(cli, "locate").Logs if adapters.has_part(cli, "locate") else Locator
    return kind(adapters.load(cli))


def dashed(directory: str) -> str:
    """A dash for all but ASCII letters and digits. JavaScript counts a character past U+FFFF as two."""
    return re.sub("[^a-zA-Z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", directory)


def _has_changed_since(path: str, moment: float) -> bool:
    try:
        return os.path.getmtime(path) >= moment
    except OSError:
        return False
