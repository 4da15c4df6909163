"""A workstream as it stood when it was read. Its folder is named by a random id, so a name never becomes a path."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Workstream:
    """A launch reads these too, so it is a plain class. Changes go through `workstreams`, and give a new one."""

    name = ""
    named = False
    """Whether a person chose the name."""
    renamed = 0.0
    done = 0.0
    imported = 0.0
    shared = 0.0
    """When it was last pushed or pulled. From then on others know it by its id."""
    version = 0
    """0 until it is stored."""
    goal = ""
    edited = 0.0
    active = 0.0
    """The time of its latest stop or edit."""
    base = ""
    """The commit at which the work began."""
    branches: dict[str, float]
    """When work last stopped on each branch."""
    # As of its latest stop.
    branch = ""
    head = ""
    cli = ""
    source = ""
    mode = ""

    def __init__(self, project_folder: str, workstream_id: str, **facts: Any) -> None:
        self.project_folder = project_folder
        self.id = workstream_id
        self.branches = {}
        vars(self).update({name: value for name, value in facts.items() if name in FACTS})

    @property
    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FACTS}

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
        """When it was last given to a session, or named in a command. It is a file's time, which a launch can set."""
        path = f"{self.folder}/opened"
        return os.path.getmtime(path) if os.path.exists(path) else 0.0

    def mark_opened(self) -> None:
        path, now = f"{self.folder}/opened", time.time()
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            os.utime(path, (now, now))
        except OSError:
            pass  # A store that is read-only can still be read.


FACTS = """
    name named renamed done imported shared version goal edited active base branches branch head cli source mode
""".split()


def session_key(cli: str, session: str) -> str:
    """Safe as a file name. The id comes from a transcript, which may be anybody's."""
    if session.isascii() and session.replace("-", "").isalnum() and len(session) <= 64:
        return f"{cli}-{session.lower()}"
    import hashlib

    return f"{cli}-{hashlib.sha256(session.encode(errors='replace')).hexdigest()[:32]}"


def short_id(session_key: str) -> str:
    """The end, since some CLIs' ids begin with the time."""
    return session_key[-8:]
