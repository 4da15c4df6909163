"""One question to OpenCode 2's model. A server of its own is started, since the shared one has another environment."""

import contextlib
import os
import subprocess
from typing import Any

from warmstart.adapters import routes
from warmstart.adapters.loose_json import object_in
from warmstart.adapters.opencode import config, database
from warmstart.adapters.opencode.models import model_for
from warmstart.adapters.opencode.v2.spec import SPEC, STANDALONE
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

AGENT = "warmstart-summary"
DELETE_TIMEOUT = 30
# A login's tokens are renewed from time to time, so only a key is taken from its value.
_LOGINS_QUERY = """
    SELECT integration_id, id, active, CASE WHEN json_valid(value) THEN json_extract(value, '$.key') END
    FROM credential ORDER BY id
"""


def logins() -> dict[str, object]:
    """Version 2 keeps them in its database."""
    found: dict[str, list[Any]] = {}
    for path in sorted(database.of_all_channels(SPEC.logs_folder())):
        with database.opened(path) as opened:
            if {"credential", "session_v2"} <= database.table_names(opened):
                for provider, *login in opened.execute(_LOGINS_QUERY):
                    found.setdefault(f"the stored logins for {provider}", []).append(login)
    return dict(found)


def ask(program: Program, question: routes.Question) -> object:
    program.model = model_for(program.model, _small_model(question.directory), question.transcript)
    env = {"PWD": question.directory, **config.with_content(_without_tools(question.instructions))}
    # Without the user's database no session is left behind, but none of its logins can be used.
    needs_database = bool(logins())
    if not needs_database:
        env["OPENCODE_DB"] = ":memory:"
    session = f"ses_{os.urandom(13).hex()}"
    # With a title given, no second request makes one up.
    argv = [program.path, "run", STANDALONE, f"--session={session}", f"--agent={AGENT}", "--title=summary"]
    if program.model:
        argv.append(f"--model={program.model}")
    try:
        done = subprocesses.run(argv, question.timeout, env, question.text.encode(), question.directory)
    finally:
        if needs_database:
            deleting = [program.path, "session", "delete", session, STANDALONE]
            with contextlib.suppress(subprocess.TimeoutExpired):  # The answer is still good.
                subprocesses.run(deleting, DELETE_TIMEOUT, env, cwd=question.directory)
    if done.returncode:
        raise WarmstartError(f"OpenCode failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(done.stdout)


def _without_tools(instructions: str) -> dict[str, object]:
    """A layer of config. An agent that is denied everything is still offered `skill` (2.2.5), so a policy is added."""
    denied = {"resource": "*", "effect": "deny"}
    agent = {"mode": "primary", "system": instructions, "permissions": [{"action": "*", **denied}]}
    return {
        "agents": {**mapping(config.own_content().get("agents")), AGENT: agent},
        "policies": [{"action": "tool.use", **denied}],
        # A name after a dash turns that plugin off. The first starts the user's MCP servers.
        "plugins": ["-opencode.config.mcp", "-opencode.tool.skill"],
        "snapshots": False,
    }


def _small_model(directory: str) -> str:
    """The model for titles, under its name in either version's settings. Empty if none is set."""
    for layer in (*config.managed_layers(), config.own_content(), *config.layers(directory)):
        title_agent = mapping(mapping(layer.get("agents")).get("title"))
        if model := string(title_agent.get("model")) or string(layer.get("small_model")):
            return model
    return ""
