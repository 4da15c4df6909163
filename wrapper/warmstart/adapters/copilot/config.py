"""What Copilot CLI's settings, and an administrator's, say about hooks."""

from __future__ import annotations

from warmstart.errors import WarmstartError
from warmstart.launcher import files

MANAGED = (
    "/etc/github-copilot/managed-settings.json",
    "/Library/Application Support/GitHubCopilot/managed-settings.json",
)
_FORBIDDING = (b'"disableAllHooks":true', b'"allowManagedHooksOnly":true')


def forbids_hooks(own_folder: str, project: str) -> bool:
    """The files can have comments, which are slow to parse, so they are only searched."""
    in_project = [f"{project}/.github/copilot/{name}" for name in ("settings.json", "settings.local.json")]
    for path in (*MANAGED, f"{own_folder}/settings.json", f"{own_folder}/config.json", *in_project):
        try:
            squeezed = b"".join(files.read_small(path).split())
        except (OSError, ValueError, WarmstartError):
            continue
        if any(entry in squeezed for entry in _FORBIDDING):
            return True
    return False
