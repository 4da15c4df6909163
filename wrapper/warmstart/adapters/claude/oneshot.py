"""One question to Claude Code's model."""

import json
import tempfile
from typing import Any

from warmstart.adapters.program import Program
from warmstart.errors import WarmstartError
from warmstart.system import subprocesses

SMALL_MODEL = "haiku"
# Without the first, an "@path" in the text would read that file and send it, even with no tools.
ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}


def ask(program: Program, instructions: str, text: str, schema: dict[str, Any], timeout: float) -> object:
    program.model = program.model or SMALL_MODEL
    # --bare would also skip the login of subscription users; --safe-mode keeps it.
    argv = [
        program.path,
        "-p",
        "--safe-mode",
        "--tools",
        "",
        "--no-session-persistence",
        "--system-prompt",
        instructions,
    ]
    argv += ["--output-format", "json", "--json-schema", json.dumps(schema), f"--model={program.model}"]
    with tempfile.TemporaryDirectory() as empty:
        done = subprocesses.run(argv, timeout, ENVIRONMENT, text.encode(), empty)
    try:
        result = dict(json.loads(done.stdout))
    except (ValueError, TypeError):
        result = {}
    if done.returncode or result.get("is_error"):
        reason = str(result.get("result") or done.stderr).strip()[-300:]
        raise WarmstartError(f"Claude Code failed: {reason or f'status {done.returncode}'}")
    return result.get("structured_output")
