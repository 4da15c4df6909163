"""One question to pi's model, by the way that a session took."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from warmstart.adapters import routes
from warmstart.adapters.loose_json import object_in, read_settings
from warmstart.adapters.pi import config
from warmstart.adapters.pi.spec import ARITIES, EXTENSION, EXTENSION_FLAGS, SPEC, TEXT_EXTENSION_SUFFIX
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.launcher.files import stems
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

_TRUST_FLAGS = ("-a", "--approve", "-na", "--no-approve")
_NO_EXTENSIONS = ("-ne", "--no-extensions")
_PREFIXES = ("PI_CODING_AGENT_DIR", "ANTHROPIC_", "OPENAI_", "AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDFLARE_")
_SUFFIXES = ("_API_KEY", "_BASE_URL", "_OAUTH_TOKEN", "COPILOT_GITHUB_TOKEN", "HF_TOKEN")
_SETTINGS = ("extensions", "packages", "httpProxy")
# Extensions stay on, since one may supply the endpoint or the login. An empty addition keeps APPEND_SYSTEM.md out.
_ALONE = ["--print", "--no-session", "--no-tools", "-ns", "-np", "-nc", "--append-system-prompt", ""]


class _Sender(Struct):
    role: Any = None
    provider: Any = None
    model: Any = None


class _Logged(Struct):
    message: _Sender = field(default_factory=_Sender)


def routing_flags(args: list[str]) -> list[str]:
    """`--model` is not among them, since the model and its provider are read from the session."""
    flags = []
    for option in SPEC.parse(args).options:
        if option.name == "--api-key":
            raise WarmstartError("its key was given with --api-key, which is not kept")
        if option.name not in ARITIES:
            raise WarmstartError(f"an extension's flag may have chosen where its requests went: {option.name}")
        is_ours = (option.value or "").endswith((f"/{SPEC.name}/{EXTENSION}", TEXT_EXTENSION_SUFFIX))
        if option.name in ("--agent-dir", *EXTENSION_FLAGS, *_NO_EXTENSIONS, *_TRUST_FLAGS) and not is_ours:
            flags += args[option.start : option.end]  # pi does not take --name=value.
    return flags


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    own = _agent_folder(directory, flags)
    providers = read_settings(f"{own}/models.json").get("providers")
    logins = read_settings(f"{own}/auth.json")
    found = routes.variables(_PREFIXES, _SUFFIXES)
    found |= {name: os.environ.get(name) for name in re.findall(r"\$\{?(\w+)", json.dumps([providers, logins]))}
    found["the providers in pi's models.json"] = providers
    found["pi's extensions or proxy"] = _additions(own)
    found["the project's extensions for pi"] = _additions(f"{directory}/.pi")
    for provider, login in logins.items():
        # A login's tokens are renewed from time to time, so they are left out.
        kept = routes.picked([mapping(login)], ["type", "key", "env", "accountId", "enterpriseUrl"])
        found[f"the login for {provider}"] = kept
    return found


def ask(program: Program, question: routes.Question) -> object:
    if question.transcript and _additions(f"{question.directory}/.pi") and not _is_trust_settled(question):
        raise WarmstartError("the project has extensions, and pi has no saved answer on trusting it; nothing was sent")
    argv = [program.path, *question.flags, *_ALONE]
    if "--no-mcp" in program.help():  # 0.73.1 has no MCP, and refuses the flag.
        argv.append("--no-mcp")
    if question.transcript:
        provider, model = _held_by(question.transcript)
        program.model = program.model or model
        argv += ["--provider", provider]  # pi then looks for the model only among that provider's.
    if program.model:
        argv += ["--model", program.model]
    with tempfile.TemporaryDirectory() as scratch:
        instructions = Path(scratch, "system.md")
        instructions.write_text(question.instructions, encoding="utf-8")
        argv += ["--system-prompt", str(instructions)]
        done = subprocesses.run(argv, question.timeout, {}, question.text.encode(), question.directory)
    if done.returncode:
        raise WarmstartError(f"pi failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(done.stdout)


def _held_by(transcript: str) -> tuple[str, str]:
    """The session's provider, and its last model."""
    providers = set()
    model = ""
    for entry in routes.logged(transcript, _Logged):
        if entry.message.role == "assistant":
            providers.add(string(entry.message.provider))
            model = string(entry.message.model)
    if len(providers) != 1 or "" in providers or not model:
        raise WarmstartError("the session was not held by just one provider, so nothing was sent")
    return providers.pop(), model


def _agent_folder(directory: str, flags: tuple[str, ...]) -> str:
    given = SPEC.parse(list(flags)).last_value("--agent-dir")
    return config.agent_folder(os.path.join(directory, os.path.expanduser(given)) if given else "")


def _additions(folder: str) -> list[object]:
    """What one of pi's folders of settings adds that could redirect a request."""
    settings = routes.picked([read_settings(f"{folder}/settings.json")], _SETTINGS)
    return [*settings, *sorted(stems(f"{folder}/extensions"))]


def _is_trust_settled(question: routes.Question) -> bool:
    """Whether a script gets the same trust as the session did. A user can also trust a project for one session."""
    if SPEC.parse(list(question.flags)).named(*_TRUST_FLAGS, *_NO_EXTENSIONS):
        return True
    own = _agent_folder(question.directory, question.flags)
    answers = read_settings(f"{own}/trust.json")
    if any(isinstance(answers.get(folder), bool) for folder in routes.folders_above(question.directory)):
        return True
    return read_settings(f"{own}/settings.json").get("defaultProjectTrust") in ("always", "never")
