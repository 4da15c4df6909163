"""One question to OpenCode's model."""

import tempfile

from warmstart.adapters.loose_json import object_in
from warmstart.adapters.opencode import config
from warmstart.adapters.program import Program
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.system import subprocesses

AGENT = "warmstart-summary"


def ask(program: Program, instructions: str, text: str, timeout: float) -> object:
    with tempfile.TemporaryDirectory() as empty:
        env = {"OPENCODE_DB": ":memory:", "PWD": empty}
        shown = subprocesses.run([program.path, "debug", "config", "--pure"], timeout, env, cwd=empty)
        if not isinstance(own := object_in(shown.stdout), dict):
            raise WarmstartError("this OpenCode cannot show its settings, so it cannot be asked without tools")
        program.model = program.model or string(own.get("small_model"))
        layer = {
            "agent": {AGENT: {"mode": "primary", "prompt": instructions, "permission": {"*": "deny"}}},
            "mcp": {name: {"enabled": False} for name in mapping(own.get("mcp"))},
            "snapshot": False,
            "share": "disabled",
        }
        # With a title given, no second request makes one up.
        argv = [program.path, "run", "--pure", f"--agent={AGENT}", "--title=summary"]
        argv += [f"--model={program.model}"] * bool(program.model)
        done = subprocesses.run(argv, timeout, env | config.with_content(layer), text.encode(), empty)
    if done.returncode:
        raise WarmstartError(f"OpenCode failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(done.stdout)
