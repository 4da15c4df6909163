"""One question to Gemini CLI's model."""

import tempfile
import uuid
from pathlib import Path

from warmstart.adapters.loose_json import object_in
from warmstart.adapters.program import Program
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.system import files, subprocesses

SMALL_MODEL = "flash"
NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


def ask(program: Program, instructions: str, text: str, timeout: float) -> object:
    # Always the same empty folder, since Gemini CLI keeps a project for each one that it has run in.
    files.make_folder(empty := f"{program.cache_folder}/summaries")
    program.model, session = program.model or SMALL_MODEL, str(uuid.uuid4())
    text = text.replace("@", "\\@")  # Else @word would read a file.
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "system.md").write_text(instructions, encoding="utf-8")
        Path(scratch, "policy.toml").write_text(NO_TOOLS)
        argv = [program.path, "--skip-trust", f"--policy={scratch}/policy.toml", "--extensions=none"]
        argv += ["--allowed-mcp-server-names=none", f"--session-id={session}", f"--model={program.model}"]
        argv += ["--output-format=json", "--prompt=Write the handoff."]
        try:
            done = subprocesses.run(argv, timeout, {"GEMINI_SYSTEM_MD": f"{scratch}/system.md"}, text.encode(), empty)
        finally:
            subprocesses.run([program.path, "--skip-trust", f"--delete-session={session}"], timeout, {}, cwd=empty)
    if done.returncode:
        raise WarmstartError(f"Gemini CLI failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(string(mapping(object_in(done.stdout)).get("response")))
