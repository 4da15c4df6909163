"""One question to Copilot CLI's model, by the way that a session took."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from warmstart.adapters import routes
from warmstart.adapters.copilot.spec import INSTRUCTION_DIRS, SPEC
from warmstart.adapters.loose_json import object_in, read_settings
from warmstart.adapters.readers import string
from warmstart.errors import WarmstartError
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

_PROVIDERS = "COPILOT_PROVIDERS_CONFIG"
_VARIABLES = ("COPILOT_PROVIDER", "COPILOT_API_", "COPILOT_GH_HOST", "COPILOT_GITHUB_TOKEN", "COPILOT_HOME")
_SHARED_VARIABLES = ("COPILOT_OFFLINE", "GH_CONFIG_DIR", "GH_HOST", "GH_TOKEN", "GITHUB_TOKEN")
# The settings that decide the account and the way to it have one of these in their names.
_ROUTING_WORDS = ("loggedin", "logged_in", "token", "proxy", "copiloturl")
_FLAGS = (
    "--available-tools=none",
    "--disable-builtin-mcps",
    "--no-auto-update",
    "--no-custom-instructions",
    "--no-remote-export",
    "--silent",
)
_LOGIN_FLAGS = ("--auth-token-env", "--no-auto-login")
# Each of these, if true, makes a scripted run start the project's servers, extensions or hooks.
_TRUST_VARIABLES = (
    "COPILOT_ALLOW_ALL",
    "GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS",
    "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS",
    "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP",
)


class _Usage(Struct):
    isByok: Any = None


class _Data(Struct):
    selectedModel: Any = None
    newModel: Any = None
    providerId: Any = None
    usage: _Usage | None = None


class _Record(Struct):
    type: str = ""
    agentId: Any = None
    data: _Data = field(default_factory=_Data)


def routing_flags(args: list[str]) -> list[str]:
    """`--model` is not among them, since the model is read from the session."""
    flags = _login_flags(args)
    if SPEC.parse(args).named("--config-dir"):
        flags.append(f"--config-dir={os.path.abspath(SPEC.own_folder(args))}")
    return flags


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    home = SPEC.own_folder(list(flags))
    state = read_settings(f"{home}/config.json")
    found = routes.variables((*_VARIABLES, *_SHARED_VARIABLES))
    if name := SPEC.parse(list(flags)).last_value("--auth-token-env"):
        found[name] = os.environ.get(name)
    found["the GitHub account"] = state.get("lastLoggedInUser")
    found["Copilot CLI's proxy or endpoint"] = _routing_part(read_settings(f"{home}/settings.json"))
    found["Copilot CLI's providers"] = read_settings(_providers_path(home))
    return found


def ask(program: Program, question: routes.Question) -> object:
    """It saves every run, so it gets a folder of its own: one with the login, and no hooks, plugins or servers."""
    home = SPEC.own_folder(list(question.flags))
    providers = _providers_path(home)
    has_own_provider = bool(os.environ.get("COPILOT_PROVIDER_BASE_URL") or read_settings(providers))
    program.model = _model(program.model, question.transcript, has_own_provider)
    argv = [program.path, *_FLAGS, *_login_flags(list(question.flags))]
    if program.model:
        argv.append(f"--model={program.model}")
    text = f"{question.instructions}\n\n{question.text}"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "config.json").write_text(json.dumps(_routing_part(read_settings(f"{home}/config.json"))))
        settings = _routing_part(read_settings(f"{home}/settings.json"))
        Path(scratch, "settings.json").write_text(json.dumps({**settings, "disableAllHooks": True}))
        env = {"COPILOT_HOME": scratch, INSTRUCTION_DIRS: "", **dict.fromkeys(_TRUST_VARIABLES, "false")}
        if os.path.isfile(providers):
            env[_PROVIDERS] = os.path.abspath(providers)
        done = subprocesses.run(argv, question.timeout, env, text.encode(), question.directory)
    if done.returncode:
        raise WarmstartError(f"Copilot CLI failed: {done.stderr.strip()[-300:] or f'status {done.returncode}'}")
    return object_in(done.stdout)


def _login_flags(args: list[str]) -> list[str]:
    return [routes.as_word(option) for option in SPEC.parse(args).named(*_LOGIN_FLAGS)]


def _routing_part(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if any(word in key.lower() for word in _ROUTING_WORDS)}


def _providers_path(home: str) -> str:
    return os.environ.get(_PROVIDERS, "").strip() or f"{home}/providers.json"


def _model(chosen: str, transcript: str, has_own_provider: bool) -> str:
    """`chosen`, or else the session's last model. A model from providers.json is written PROVIDER/MODEL."""
    if not transcript:
        return chosen
    last = ""
    last_id = ""
    providers = set()
    ids = set()
    kinds = set()
    for record in routes.logged(transcript, _Record):
        if record.agentId:
            continue
        if model := string(record.data.newModel) or string(record.data.selectedModel):
            last = model
            last_id = string(record.data.providerId)
        if record.type == "assistant.message":
            providers.add(_provider(last))
            ids.add(last_id)
        if record.data.usage:
            kinds.add(record.data.usage.isByok is True)
    if len(kinds) > 1 or len(providers | {_provider(last)}) > 1:
        raise WarmstartError("the session was not held by just one provider, so nothing was sent")
    if True in kinds and not has_own_provider:
        raise WarmstartError("the session was held by your own provider, which is not set now; nothing was sent")
    if False in kinds and os.environ.get("COPILOT_PROVIDER_BASE_URL"):
        raise WarmstartError("the session was held by GitHub, and another provider is set now; nothing was sent")
    is_only_github = kinds == {False} and last_id in ids and not has_own_provider
    if not is_only_github:
        _ensure_named_by(last, ids | {last_id})
    if chosen and _provider(chosen) != _provider(last):
        raise WarmstartError("`refine_model` is not of the provider that held the session; nothing was sent")
    return chosen or last


def _ensure_named_by(model: str, ids: set[str]) -> None:
    """Several providers can serve one model. Only an id tells them apart, and no flag takes it (1.0.102)."""
    if len(ids) > 1:
        raise WarmstartError("the session was not held by just one provider, so nothing was sent")
    if ids - {"", _provider(model)}:
        raise WarmstartError("--model cannot name the provider that held the session, so nothing was sent")


def _provider(model: str) -> str:
    """Where a variable names the one endpoint, a slash is only a part of the model's name."""
    if os.environ.get("COPILOT_PROVIDER_BASE_URL") or "/" not in model:
        return ""
    return model.partition("/")[0]
