"""One question to Codex's model, by the way that a session took."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from warmstart.adapters import routes
from warmstart.adapters.codex import config
from warmstart.adapters.codex.flags import ARITIES, CONFIG, PROFILE
from warmstart.adapters.loose_json import read_settings
from warmstart.adapters.readers import mapping, string
from warmstart.errors import WarmstartError
from warmstart.launcher.arguments import Arguments
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

SMALL_MODELS = ("-luna", "-mini")
FEATURES = """
    shell_tool view_image goals apps plugins hooks memories image_generation sleep_tool
""".split()
OVERRIDES = [
    'developer_instructions=""',
    "project_doc_max_bytes=0",
    'web_search="disabled"',
    "notify=[]",
    "agents.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "features={" + ",".join(f"{name}=false" for name in FEATURES) + "}",
]
# Code mode and apply_patch belong to the model's catalogue entry, and no setting turns them off (0.177.3).
NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_ROUTING_KEY = re.compile("provider|profile|base_url|auth|login|workspace_id")
# Only these keys' values are sure to hold no secret, so only they are kept from a -c.
_PLAIN_KEYS = ("model_provider", "oss_provider", "profile")


class _Payload(Struct):
    model: Any = None
    model_provider: Any = None


class _Line(Struct):
    type: str = ""
    payload: _Payload = field(default_factory=_Payload)


def routing_flags(args: list[str]) -> list[str]:
    parsed = Arguments(args, ARITIES)
    flags = [routes.as_word(option) for option in parsed.named("--oss", "--local-provider", "--ignore-user-config")]
    if profile := parsed.last_value(*PROFILE):
        flags.append(f"--profile={profile}")
    for option in parsed.named(*CONFIG):
        key = (option.value or "").partition("=")[0].strip()
        if key in _PLAIN_KEYS:
            flags.append(f"--config={option.value}")
        elif _ROUTING_KEY.search(key):
            raise WarmstartError(f"it was started with -c {key}, whose value may hold a secret, and was not kept")
    return flags


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    layers = [*_layers(directory, flags), config.read(config.MANAGED_CONFIG)]
    found = routes.variables(("OPENAI_", "AZURE_OPENAI_", "AWS_", "CODEX_HOME", "CODEX_API_", "CODEX_OSS_"))
    for key in {key for layer in layers for key in layer if _ROUTING_KEY.search(key)}:
        found[f"{key} in Codex's config"] = routes.picked(layers, [key])
    for layer in layers:
        for provider in map(mapping, mapping(layer.get("model_providers")).values()):
            names = [provider.get("env_key"), *mapping(provider.get("env_http_headers")).values()]
            found |= {name: os.environ.get(name) for name in names if isinstance(name, str)}
    login = read_settings(f"{config.codex_home()}/auth.json")
    found["the account"] = mapping(login.get("tokens")).get("account_id") or login.get("OPENAI_API_KEY")
    return found


def ask(program: Program, question: routes.Question) -> object:
    layers = _layers(question.directory, question.flags)
    models = _models(program.path, question.timeout)
    provider, own_model = _provider_and_model(question.transcript, layers)
    program.model = program.model or _small_model(provider, own_model, models) or own_model
    overrides = [*OVERRIDES, f"model_provider={config.toml_string(provider)}"]
    # Each MCP server is turned off by name. An empty table would be merged with the user's, and change nothing.
    servers = {config.toml_string(name) for layer in layers for name in mapping(layer.get("mcp_servers"))}
    overrides.append("mcp_servers={" + ",".join(f"{name}={{enabled=false}}" for name in sorted(servers)) + "}")
    with tempfile.TemporaryDirectory() as scratch:
        files = {"model_instructions_file": question.instructions, "model_catalog_json": json.dumps({"models": models})}
        for key, content in files.items():
            Path(scratch, key).write_text(content, encoding="utf-8")
            overrides.append(f"{key}={config.toml_string(f'{scratch}/{key}')}")
        Path(scratch, "schema.json").write_text(json.dumps(question.schema))
        argv = [program.path, "exec", *question.flags, "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        argv += ["--output-schema", f"{scratch}/schema.json"]
        if program.model:
            argv.append(f"--model={program.model}")
        argv += [word for override in overrides for word in ("-c", override)]
        done = subprocesses.run([*argv, "-"], question.timeout, {}, question.text.encode(), question.directory)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2][-300:]
        raise WarmstartError(f"Codex failed: {reason or f'status {done.returncode}'}")
    try:
        return json.loads(done.stdout)
    except ValueError:
        return None


def _layers(directory: str, flags: tuple[str, ...]) -> list[dict[str, Any]]:
    return [config.read(path) for path in config.layer_paths(Arguments([*flags, f"--cd={directory}"], ARITIES))]


def _provider_and_model(transcript: str, layers: list[dict[str, Any]]) -> tuple[str, str]:
    """The provider and the model that the session logged. With no session, the settings' provider and no model."""
    if not transcript:
        for layer in layers:
            if "model_provider" in layer:
                return string(layer["model_provider"]), ""
        return "openai", ""
    provider = ""
    model = ""
    for line in routes.logged(transcript, _Line):
        if line.type == "session_meta":
            provider = string(line.payload.model_provider) or provider
        elif line.type == "turn_context":
            model = string(line.payload.model) or model
    if not provider:
        raise WarmstartError("the session's transcript does not name its provider, so nothing was sent")
    return provider, model


def _small_model(provider: str, own_model: str, models: list[dict[str, Any]]) -> str:
    """The first small model that Codex lists. Empty unless the session used one of OpenAI's own models."""
    if provider != "openai" or (own_model and all(model.get("slug") != own_model for model in models)):
        return ""
    listed = (string(model.get("slug")) for model in models if model.get("visibility") == "list")
    return next((slug for slug in listed if slug.endswith(SMALL_MODELS)), "")


def _models(program: str, timeout: float) -> list[dict[str, Any]]:
    """Codex's catalogue of models, with each model's tools turned off."""
    try:
        models = json.loads(subprocesses.output_of([program, "debug", "models"], timeout) or "")["models"]
        return [model | NO_TOOLS for model in models]
    except (ValueError, LookupError, TypeError):
        raise WarmstartError("this Codex cannot list its models, so it cannot be asked without tools") from None
