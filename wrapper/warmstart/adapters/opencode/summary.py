"""One question to OpenCode's model, by the way that a session took."""

import json
import os
import re
from typing import Any

from warmstart.adapters import routes
from warmstart.adapters.loose_json import object_in, read_settings
from warmstart.adapters.opencode import config
from warmstart.adapters.opencode.models import model_for
from warmstart.adapters.opencode.spec import ARITIES, is_version_2
from warmstart.adapters.opencode.v2 import summary as version_2
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.launcher.arguments import Arguments
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

AGENT = "warmstart-summary"
_NO_DATABASE = {"OPENCODE_DB": ":memory:"}
_PREFIXES = ("OPENCODE_CONFIG", "OPENCODE_PURE", "ANTHROPIC_", "OPENAI_", "AWS_", "AZURE_", "GOOGLE_", "CLOUDFLARE_")
_SUFFIXES = ("_API_KEY", "_BASE_URL", "GITHUB_TOKEN", "GITLAB_TOKEN")


def routing_flags(args: list[str]) -> list[str]:
    """`--model` is not among them, since the model and its provider are read from the session."""
    return [routes.as_word(option) for option in Arguments(args, ARITIES).named("--pure")]


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    layers = routes.picked(config.layers(directory), ["provider", "plugin", "providers", "plugins"])
    found = routes.variables(_PREFIXES, _SUFFIXES)
    found["the providers or plugins in OpenCode's config"] = layers
    found |= {name: os.environ.get(name) for name in re.findall(r"\{env:(\w+)\}", json.dumps(layers))}
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    for provider, login in read_settings(f"{data}/opencode/auth.json").items():
        # A login's tokens are renewed from time to time, so they are left out.
        found[f"the login for {provider}"] = routes.picked([mapping(login)], ["type", "key", "accountId"])
    return found | version_2.logins()


def ask(program: Program, question: routes.Question) -> object:
    if is_version_2(program):
        return version_2.ask(program, question)
    own = _resolved_config(program, question, _NO_DATABASE)
    if own.get("provider") != _resolved_config(program, question, {}).get("provider"):
        raise WarmstartError("OpenCode takes its providers from an account that a summary cannot use")
    program.model = model_for(program.model, string(own.get("small_model")), question.transcript)
    layer = {
        "agent": {AGENT: {"mode": "primary", "prompt": question.instructions, "permission": {"*": "deny"}}},
        "mcp": {name: {"enabled": False} for name in mapping(own.get("mcp"))},
        "snapshot": False,
        "share": "disabled",
    }
    # With a title given, no second request makes one up. Plugins stay on, since one may supply the endpoint or login.
    argv = [program.path, "run", *question.flags, f"--agent={AGENT}", "--title=summary"]
    if program.model:
        argv.append(f"--model={program.model}")
    env = {**_NO_DATABASE, "PWD": question.directory, **config.with_content(layer)}
    done = subprocesses.run(argv, question.timeout, env, question.text.encode(), question.directory)
    if done.returncode:
        raise WarmstartError(f"OpenCode failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(done.stdout)


def _resolved_config(program: Program, question: routes.Question, env: dict[str, str]) -> dict[str, Any]:
    argv = [program.path, "debug", "config", *question.flags]
    shown = subprocesses.run(argv, question.timeout, {**env, "PWD": question.directory}, cwd=question.directory)
    if not isinstance(own := object_in(shown.stdout), dict):
        raise WarmstartError("this OpenCode cannot show its settings, so it cannot be asked without tools")
    return own
