"""What git showed of a checkout at one moment. Plain data, since it is stored as JSON."""

from typing import TypedDict

from warmstart.text.redact import clean


class Commit(TypedDict):
    id: str
    at: float
    subject: str


class File(TypedDict):
    path: str
    at: float
    """When it was last written, or 0 if it is deleted."""
    is_conflict: bool


class Status(TypedDict):
    upstream: str
    ahead: int
    """Negative if there is no upstream, or it is gone."""
    behind: int
    files: list[File]
    """The first of those that are uncommitted."""
    count: int
    is_cut: bool
    """There are more than `count`."""


class Snapshot(TypedDict):
    root: str
    branch: str
    head: str
    commits: list[Commit]
    """The latest, newest first."""
    status: Status | None
    problem: str
    """Why there is no status: no_repository, absent, slow, failed, large or unasked."""


def redacted(seen: Snapshot) -> Snapshot:
    """In place, and before it is stored."""
    for commit in seen["commits"]:
        commit["subject"] = clean(commit["subject"])
    seen["branch"] = clean(seen["branch"])
    if status := seen["status"]:
        status["upstream"] = clean(status["upstream"])
        for file in status["files"]:
            file["path"] = clean(file["path"])
    return seen
