"""Repository text would gain the system prompt's authority, so it loads only once approved, by path and content."""

from __future__ import annotations

from warmstart.errors import WarmstartError
from warmstart.system import textfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.store.project import Project


class Trust:
    def __init__(self, project: Project) -> None:
        self.approved = project.prepared.approvals

    def text_of(self, path: str) -> str | None:
        """None unless approved. The bytes that are checked are the bytes that are used."""
        if path not in self.approved:
            return None
        try:
            data = textfiles.read_bytes(path)
        except (OSError, WarmstartError):
            return None
        return textfiles.decode(data, path) if self.approved[path] == digest(data) else None


def digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()
