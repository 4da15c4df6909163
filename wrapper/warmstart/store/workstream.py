"""A workstream as it stood when it was read. Its folder is named by a random id, so a name never becomes a path."""

import hashlib
import os
import time
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict


class Workstream(Struct, frozen=True, eq=False):
    """Changes go through `workstreams`, and give a new one."""

    project_folder: str
    id: str
    name: str = ""
    named: bool = False
    """Whether a person chose the name."""
    renamed: float = 0.0
    done: float = 0.0
    imported: float = 0.0
    shared: float = 0.0
    """When it was last pushed or pulled. From then on others know it by its id."""
    version: int = 0
    """0 until it is stored."""
    goal: str = ""
    edited: float = 0.0
    active: float = 0.0
    """The time of its latest stop or edit."""
    base: str = ""
    """The commit at which the work began."""
    branches: dict[str, float] = {}
    """When work last stopped on each branch."""
    # As of its latest stop.
    branch: str = ""
    head: str = ""
    cli: str = ""
    source: str = ""
    mode: str = ""

    @property
    def facts(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name in _FACTS}

    @property
    def folder(self) -> str:
        return f"{self.project_folder}/workstreams/{self.id}"

    @property
    def record_path(self) -> str:
        return f"{self.folder}/record.md"

    @property
    def history_folder(self) -> str:
        return f"{self.folder}/history"

    @property
    def draft_path(self) -> str:
        return f"{self.folder}/draft.md"

    @property
    def opened(self) -> float:
        """When it was last given to a session, or named in a command. As a file's time, it needs no lock."""
        path = f"{self.folder}/opened"
        return os.path.getmtime(path) if os.path.exists(path) else 0.0

    def mark_opened(self) -> None:
        path, now = f"{self.folder}/opened", time.time()
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            os.utime(path, (now, now))
        except OSError:
            pass  # A store that is read-only can still be read.


_FACTS = Workstream.__struct_fields__[2:]


def with_facts(project_folder: str, workstream_id: str, facts: dict[str, Any]) -> Workstream:
    """Keys that are no fact of a workstream are passed over."""
    return Workstream(project_folder, workstream_id, **{name: facts[name] for name in _FACTS if name in facts})


def session_key(cli: str, session: str) -> str:
    """Safe as a file name. The id comes from a transcript, which may be anybody's."""
    if session.isascii() and session.replace("-", "").isalnum() and len(session) <= 64:
        return f"{cli}-{session.lower()}"
    return f"{cli}-{hashlib.sha256(session.encode(errors='replace')).hexdigest()[:32]}"


def short_id(session_key: str) -> str:
    """The end, since some CLIs' ids begin with the time."""
    return session_key[-8:]
