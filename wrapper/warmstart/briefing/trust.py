"""Repository text would gain the system prompt's authority, so it loads only once approved, by path and content."""

import hashlib

from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.store.project import Project
from warmstart.system import textfiles


class Trust:
    def __init__(self, project: Project) -> None:
        self.approved = project.recent.approvals

    def text_of(self, path: str) -> str | None:
        """None unless approved. The bytes that are checked are the bytes that are used."""
        if path not in self.approved:
            return None
        try:
            data = files.read_small(path)
        except (OSError, WarmstartError):
            return None
        return textfiles.decode(data, path) if self.approved[path] == digest(data) else None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
