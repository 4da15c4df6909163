"""One question to Gemini CLI's model, by the way that a session took."""

import os
import re
import tempfile
import uuid
from pathlib import Path

from warmstart.adapters import routes
from warmstart.adapters.gemini import config
from warmstart.adapters.gemini.spec import ARITIES
from warmstart.adapters.gemini.trust import Trust
from warmstart.adapters.loose_json import object_in, read_settings
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.launcher.arguments import Arguments
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

SMALL_MODEL = "flash"
NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_VARIABLES = ("GEMINI_API_", "GEMINI_CLI_HOME", "GEMINI_CLI_CUSTOM_", "GOOGLE_", "CODE_ASSIST_", "CLOUD_SHELL")
_ROUTING_LINE = re.compile(rb"(?im)^.{0,20}(?:GEMINI_|GOOGLE_|CODE_ASSIST_|_PROXY).*")


def routing_flags(args: list[str]) -> list[str]:
    return [routes.as_word(option) for option in Arguments(args, ARITIES).named("--skip-trust", "--ignore-env")]


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    home = config.own_folder()
    layers = config.layers(directory)
    folders = [*routes.folders_above(directory), os.path.dirname(home)]
    env_files = filter(os.path.isfile, (f"{folder}/{name}" for folder in folders for name in (".gemini/.env", ".env")))
    found = routes.variables(_VARIABLES)
    found["a .env file"] = [line for path in env_files for line in _ROUTING_LINE.findall(files.read_small(path))]
    found["the kind of login"] = routes.picked((mapping(layer.get("security")) for layer in layers), ["auth"])
    found["the account"] = read_settings(f"{home}/google_accounts.json").get("active")
    # The project's own settings and .env count only where it is trusted.
    found["your trust in the folder"] = Trust(home, "--skip-trust" in flags).of_project(directory)
    return found


def ask(program: Program, question: routes.Question) -> object:
    if not Trust(config.own_folder(), "--skip-trust" in question.flags).of_project(question.directory):
        raise WarmstartError("Gemini CLI answers a script only in a folder that you trust, so nothing was sent")
    if (
        config.sandbox(Arguments([], ARITIES), config.layers(question.directory), question.directory)
        == config.CONTAINER
    ):
        raise WarmstartError("Gemini CLI runs in a container, where we cannot turn its tools off, so nothing was sent")
    program.model = program.model or SMALL_MODEL
    session = str(uuid.uuid4())
    text = question.text.replace("@", "\\@")  # Else @word would read a file.
    command = [program.path, *question.flags]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "system.md").write_text(question.instructions, encoding="utf-8")
        Path(scratch, "policy.toml").write_text(NO_TOOLS)
        argv = [*command, f"--policy={scratch}/policy.toml", "--extensions=none"]
        argv += ["--allowed-mcp-server-names=none", f"--session-id={session}", f"--model={program.model}"]
        argv += ["--output-format=json", "--prompt=Write the handoff."]
        env = {"GEMINI_SYSTEM_MD": f"{scratch}/system.md"}
        try:
            done = subprocesses.run(argv, question.timeout, env, text.encode(), question.directory)
        finally:
            subprocesses.run([*command, f"--delete-session={session}"], question.timeout, {}, cwd=question.directory)
    if done.returncode:
        raise WarmstartError(f"Gemini CLI failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(string(mapping(object_in(done.stdout)).get("response")))
