"""A workstream's own file. Its folder is named by a random id, so a name never becomes a path."""

from __future__ import annotations

import os
import time

from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A launch reads this file, so it does not grow with the workstream's age.
LATEST_SESSIONS = 25
SHAPE = {
    **dict.fromkeys(("name", "branch", "head", "base", "cli", "source", "mode", "goal"), str),
    "named": bool,
    "active": float,
    "edited": float,
    "version": int,
    "branches": dict,
    "sessions": dict,
}
OPTIONAL_TIMES = ("done", "imported", "renamed", "shared")


class Workstream:
    def __init__(self, project_folder: str, workstream_id: str) -> None:
        self.id = workstream_id
        self.folder = f"{project_folder}/workstreams/{workstream_id}"
        self.name = ""
        self.named = False
        """Whether a person chose the name."""
        self.active = self.edited = 0.0
        self.done = self.imported = self.renamed = 0.0
        """When a person called it finished, when work was last imported or pulled, and when it was given its name."""
        self.shared = 0.0
        """When it was last pushed or pulled. From then on others know it by its id."""
        self.pulled_from: list[str] = []
        """The identities of the remotes."""
        self.version = 0
        self.goal = ""
        self.cli = self.source = self.mode = self.branch = self.head = ""
        """As of the last session."""
        self.base = ""
        """The commit at which the work began."""
        self.branches: dict[str, float] = {}
        """When work last ended on each branch."""
        self.sessions: dict[str, dict[str, Any]] = {}
        """The latest sessions' times and origins, from which a damaged record is read again."""

    @property
    def record_path(self) -> str:
        return f"{self.folder}/record.md"

    @property
    def history_folder(self) -> str:
        return f"{self.folder}/history"

    @property
    def last_session(self) -> dict[str, Any]:
        """Its origin and times. Empty if there is none."""
        return max(self.sessions.values(), key=lambda about: about["ended"], default={})

    @property
    def opened(self) -> float:
        """When it was last given to a session, or named in a command."""
        path = f"{self.folder}/opened"
        return os.path.getmtime(path) if os.path.exists(path) else 0.0

    def mark_opened(self) -> None:
        path, now = f"{self.folder}/opened", time.time()
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            os.utime(path, (now, now))
        except OSError:
            pass  # A store that is read-only can still be read.

    def session_keys(self) -> list[str]:
        return sorted({*self.sessions, *files.stems(f"{self.folder}/sessions", ".json")})

    def has_content(self) -> bool:
        return bool(self.version or files.stems(f"{self.folder}/sessions") or files.stems(f"{self.folder}/edits"))

    def has_news_for(self, session_key: str) -> bool:
        """Whether other sessions or edits have added anything since that session began."""
        started = self.sessions.get(session_key, {}).get("started", 0)
        others = (session["ended"] for key, session in self.sessions.items() if key != session_key)
        return any(at > started for at in (*others, self.edited))

    def document(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in (*SHAPE, *OPTIONAL_TIMES, "pulled_from")}

    def save(self) -> None:
        files.write(f"{self.folder}/workstream.json", self.document())


def load(project_folder: str, workstream_id: str) -> Workstream | None:
    workstream = Workstream(project_folder, workstream_id)
    if not files.is_id(workstream_id):
        return None
    document = files.read_redacted(f"{workstream.folder}/workstream.json", SHAPE) or _spare_copy(workstream)
    if document:
        times = (field for field in OPTIONAL_TIMES if files.fits(document.get(field), float))
        vars(workstream).update({field: document[field] for field in (*SHAPE, *times)})
        workstream.pulled_from = document["pulled_from"] if files.fits(document.get("pulled_from"), [str]) else []
    elif (sessions := files.stems(f"{workstream.folder}/sessions")) or files.stems(f"{workstream.folder}/edits"):
        # Its name is lost, and with it whether retention may take it.
        workstream.name, workstream.named = f"recovered-{workstream_id[:4]}", True
        workstream.active = os.path.getmtime(
            f"{workstream.folder}/sessions" if sessions else f"{workstream.folder}/edits"
        )
        workstream.branches[""] = workstream.active
    else:
        return None
    return workstream


def _spare_copy(workstream: Workstream) -> Any:
    handoff = files.read(f"{workstream.folder}/handoff.json", {"workstream": SHAPE})
    return handoff and handoff["workstream"]


def load_all(project_folder: str) -> list[Workstream]:
    """The most recently active first, and those that are done last."""
    found = (load(project_folder, name) for name in files.stems(f"{project_folder}/workstreams"))
    return sorted(
        filter(None, found), key=lambda workstream: (bool(workstream.done), -workstream.active, workstream.id)
    )


def owner_of(project_folder: str, session_key: str) -> Workstream | None:
    for name in files.stems(f"{project_folder}/workstreams"):
        if os.path.exists(f"{project_folder}/workstreams/{name}/sessions/{session_key}.json"):
            return load(project_folder, name)
    return None


def session_key(cli: str, session: str) -> str:
    """A file name. The id comes from a transcript, which may be anybody's."""
    if session.isascii() and session.replace("-", "").isalnum() and len(session) <= 64:
        return f"{cli}-{session.lower()}"
    import hashlib

    return f"{cli}-{hashlib.sha256(session.encode(errors='replace')).hexdigest()[:32]}"


def short_id(session_key: str) -> str:
    """The end, since some CLIs' ids begin with the time."""
    return session_key[-8:]


def delete(workstream: Workstream) -> None:
    """Renamed first, so that a kill cannot leave half of it to be found."""
    import shutil

    doomed = workstream.folder + files.UNFINISHED
    os.rename(workstream.folder, doomed)
    shutil.rmtree(doomed)
