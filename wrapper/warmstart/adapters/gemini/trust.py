"""What the user has told Gemini CLI to trust. It loads context files only from there. We only read it."""

from __future__ import annotations

import os
import sys

from warmstart.adapters.gemini import config
from warmstart.adapters.loose_json import read_settings

VARIABLE = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"


class Trust:
    def __init__(self, gemini_folder: str, is_skipped: bool) -> None:
        self.rules = read_settings(os.environ.get(VARIABLE) or f"{gemini_folder}/trustedFolders.json")
        self.is_checked = config.setting(config.layers(), "security.folderTrust.enabled") is not False
        self.is_skipped = is_skipped

    def of_project(self, directory: str = ".") -> bool | None:
        """Whether the project is trusted, by a flag, a variable or a rule. None if the user has not decided yet."""
        if os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
            return False
        if self.is_skipped:
            return True
        forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
        if forced in ("true", "false"):
            return forced == "true"
        return self.of(directory)

    def of(self, path: str) -> bool | None:
        """Whether the user's rules trust a path. The longest rule that covers it decides. None if no rule does."""
        if not self.is_checked:
            return True
        inside = _compared(os.path.realpath(path)) + "/"
        # Of two spellings of one path, the later counts.
        rules = {_compared(os.path.abspath(rule)): level for rule, level in self.rules.items()}
        for rule in sorted(rules, key=len, reverse=True):
            folder = os.path.realpath(os.path.dirname(rule) if rules[rule] == "TRUST_PARENT" else rule)
            if inside.startswith(_compared(folder).rstrip("/") + "/"):
                return bool(rules[rule] != "DO_NOT_TRUST")
        return None


def _compared(path: str) -> str:
    """On macOS it saves and compares paths in lower case (0.72.0)."""
    return path.lower() if sys.platform == "darwin" else path
