"""The SessionStart hook that briefs Codex. Its command never changes, so Codex asks the user about it only once."""

from __future__ import annotations

import os

from warmstart.adapters.codex import config, flags
from warmstart.messages import shell_word
from warmstart.system import textfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.arguments import Arguments

# The table in config.toml where Codex records the approval of a hook given by -c (0.177.3).
APPROVAL_TABLE = b"/<session-flags>/config.toml:session_start:0:0"


def script_path(integration: str) -> str:
    return f"{integration}/hook.sh"


def can_be_added(parsed: Arguments, integration: str) -> bool:
    """False if our script is missing, or if the user gives a hook by -c, which our -c would replace."""
    keys = [(option.value or "").partition("=")[0].strip() for option in parsed.named(*flags.CONFIG)]
    return "hooks" not in keys and "hooks.SessionStart" not in keys and os.path.isfile(script_path(integration))


def setting(integration: str) -> str:
    command = config.toml_string(f"/bin/sh {shell_word(script_path(integration))}")
    # A limit of 0 is none. By default Codex cuts the hook's text at about 10,000 characters.
    return f'hooks.SessionStart=[{{hooks=[{{type="command",command={command},additionalContextLimit=0}}]}}]'


def approval() -> str:
    """The hash that Codex saved when the user approved our hook. Found without tomllib, which is slow to import."""
    path = f"{config.codex_home()}/config.toml"
    if not os.path.isfile(path):
        return ""
    table = textfiles.read_bytes(path).partition(APPROVAL_TABLE)[2].partition(b"\n[")[0]
    return table.partition(b"sha256:")[2][:64].decode(errors="replace")
