"""One question to Codex's model."""

import json
import tempfile
from pathlib import Path
from typing import Any

from warmstart.adapters.codex import config
from warmstart.adapters.program import Program
from warmstart.errors import WarmstartError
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


def ask(program: Program, instructions: str, text: str, schema: dict[str, Any], timeout: float) -> object:
    own, models = config.read(f"{config.codex_home()}/config.toml"), _models(program.path, timeout)
    # Another provider has other models than those in the catalogue.
    is_catalogued = own.get("model_provider", "openai") == "openai"
    small = (str(model.get("slug")) for model in models if is_catalogued and model.get("visibility") == "list")
    program.model = program.model or next((slug for slug in small if slug.endswith(SMALL_MODELS)), "")
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"model_instructions_file": instructions, "model_catalog_json": json.dumps({"models": models})}
        overrides = list(OVERRIDES)
        for key, content in settings.items():
            Path(scratch, key).write_text(content, encoding="utf-8")
            overrides.append(f"{key}={config.toml_string(f'{scratch}/{key}')}")
        # An empty table would be merged with the user's, and their servers would start.
        servers = own.get("mcp_servers", {})
        overrides.append(
            "mcp_servers={" + ",".join(f"{config.toml_string(name)}={{enabled=false}}" for name in servers) + "}"
        )
        Path(scratch, "schema.json").write_text(json.dumps(schema))
        argv = [
            program.path,
            "exec",
            *[f"--model={program.model}"] * bool(program.model),
            "--ephemeral",
            "--skip-git-repo-check",
            "-s",
            "read-only",
            "--output-schema",
            "schema.json",
        ]
        argv += [word for override in overrides for word in ("-c", override)]
        done = subprocesses.run([*argv, "-"], timeout, {}, text.encode(), scratch)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2][-300:]
        raise WarmstartError(f"Codex failed: {reason or f'status {done.returncode}'}")
    try:
        return json.loads(done.stdout)
    except ValueError:
        return None


def _models(program: str, timeout: float) -> list[dict[str, Any]]:
    try:
        models = json.loads(subprocesses.output_of([program, "debug", "models"], timeout) or "")["models"]
        return [model | NO_TOOLS for model in models]
    except (ValueError, LookupError, TypeError):
        raise WarmstartError("this Codex cannot list its models, so it cannot be asked without tools") from None
