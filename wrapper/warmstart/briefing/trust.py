"""Repository text would gain the system prompt's authority, so it loads only once approved, by path and content."""

from __future__ import annotations

from warmstart.errors import WarmstartError
from warmstart.system import files, textfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.store.project import Project


class Trust:
    def __init__(self, project: Project) -> None:
        self.path = f"{project.folder}/trust.json"
        self.approved: dict[str, str] = (files.read(self.path, {"files": dict}) or {"files": {}})["files"]

    def text_of(self, path: str) -> str | None:
        """None unless approved. The bytes that are checked are the bytes that are used."""
        if path not in self.approved:
            return None
        try:
            data = textfiles.read_bytes(path)
        except (OSError, WarmstartError):
            return None
        return textfiles.decode(data, path) if self.approved[path] == digest(data) else None

    def replace(self, root: str, digests: dict[str, str]) -> None:
        """Set what is approved under `root`. Other worktrees keep theirs."""
        others = {path: value for path, value in self.approved.items() if not path.startswith(f"{root}/")}
        self.approved = others | digests
        files.write(self.path, {"files": self.approved})


def digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()
