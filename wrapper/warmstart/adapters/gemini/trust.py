"""What the user has told Gemini CLI to trust. It loads context files only from there. We only read it."""

from __future__ import annotations

import os

from warmstart.adapters.loose_json import read_settings

VARIABLE = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"


class Trust:
    def __init__(self, gemini_home: str, is_skipped: bool) -> None:
        self.rules = read_settings(os.environ.get(VARIABLE) or f"{gemini_home}/trustedFolders.json")
        settings = read_settings(f"{gemini_home}/settings.json")
        self.is_checked = settings.get("security", {}).get("folderTrust", {}).get("enabled", True)
        self.is_skipped = is_skipped

    def of_project(self, directory: str = ".") -> bool | None:
        """Whether the project is trusted, by a flag, a variable or a rule. None if the user has not decided yet."""
        forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
        if forced == "false" or os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
            return False
        if forced == "true" or self.is_skipped:
            return True
        return self.of(directory)

    def of(self, path: str) -> bool | None:
        """Whether the user's rules trust a path. The longest rule that covers it decides. None if no rule does."""
        if not self.is_checked:
            return True
        inside = f"{os.path.realpath(path)}/"
        for rule, level in sorted(self.rules.items(), key=lambda pair: -len(pair[0])):
            folder = os.path.realpath(os.path.dirname(rule) if level == "TRUST_PARENT" else rule)
            if inside.startswith(f"{folder.rstrip('/')}/"):
                return bool(level != "DO_NOT_TRUST")
        return None
