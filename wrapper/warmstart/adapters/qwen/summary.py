"""One question to Qwen Code's model, by the way that a session took."""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from warmstart.adapters import routes
from warmstart.adapters.loose_json import object_in, read_settings
from warmstart.adapters.qwen import config
from warmstart.adapters.qwen.spec import QwenArguments
from warmstart.adapters.readers import mapping, objects, string
from warmstart.errors import WarmstartError
from warmstart.launcher.program import Program
from warmstart.system import subprocesses

# No flag turns all tools off (0.24.4). One that a later version adds is offered, but --max-tool-calls stops its use.
TOOLS = """
    agent artifact ask_user_question create_sub_session cron_create cron_delete cron_list display_image edit
    enter_plan_mode enter_worktree exec exit_plan_mode exit_worktree get_goal glob grep_search image_gen list_agents
    list_directory loop_wakeup lsp monitor notebook_edit propose_goal read_file read_mcp_resource record_artifact
    record_source report_findings request_shutdown run_shell_command save_memory send_message skill task_create
    task_list task_stop task_update team_create team_delete team_plan_approval todo_write tool_call tool_search
    update_goal web_fetch web_search workflow write_file zoom_image
""".split()
_VARIABLES = (
    "ANTHROPIC_", "BAILIAN_", "DASHSCOPE_", "GEMINI_API_", "GOOGLE_", "OPENAI_", "QWEN_HOME", "QWEN_OAUTH",
    "QWEN_DEFAULT_AUTH_TYPE",
)  # fmt: skip
_SETTINGS = ("security.auth", "modelProviders", "providerProtocol", "model.baseUrl", "modelFallbacks", "env", "proxy")
_REPEATED_FLAGS = ("--auth-type", "--bare", "--insecure", "--model", "--openai-base-url", "--proxy")
_SECRET_FLAGS = ("--openai-api-key", "--openaiApiKey")


class _Telemetry(Struct):
    model: Any = None
    auth_type: Any = None


class _Payload(Struct):
    uiEvent: _Telemetry | None = None


class _Line(Struct):
    type: Any = None
    model: Any = None
    systemPayload: _Payload | None = None


def routing_flags(args: list[str]) -> list[str]:
    parsed = QwenArguments(args)
    for option in parsed.options:
        has_password = option.name in ("--openai-base-url", "--proxy") and "@" in (option.value or "")
        if option.name in _SECRET_FLAGS or has_password:
            raise WarmstartError(f"it was started with {option.name}, which may hold a secret and was not kept")
        if option.name in ("--authType", "--openaiBaseUrl"):
            raise WarmstartError(f"it was started with {option.name}, which we cannot repeat")
        if option.name == "-m":
            option.name = "--model"
    return [routes.as_word(option) for option in parsed.named(*_REPEATED_FLAGS)]


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    layers = config.layers(directory)
    prefixes = (*_VARIABLES, *_key_variables(layers))
    found = routes.variables(prefixes)
    for setting in _SETTINGS:
        found[f"the setting {setting}"] = config.values(layers, *setting.split("."))
    folders = [*routes.folders_above(directory), os.path.expanduser("~")]
    paths = [f"{folder}/{name}" for folder in folders for name in (".qwen/.env", ".env")]
    found["a .env file"] = [
        [name, value]
        for path in dict.fromkeys([*paths, f"{config.own_folder()}/.env"])
        for name, value in config.env_file(path).items()
        if name.startswith(prefixes) or name.upper().endswith("_PROXY")
    ]
    # The project's own settings and .env count only where it is trusted.
    if config.values(layers, "security", "folderTrust", "enabled"):
        found["your trust in the folder"] = _trust_rules_over(directory)
    return found


def ask(program: Program, question: routes.Question) -> object:
    model, login = _last_used(question.transcript) if question.transcript else ("", "")
    program.model = program.model or model
    flags = dict(flag.partition("=")[::2] for flag in question.flags)
    if program.model:
        flags["--model"] = program.model
    if login:
        flags["--auth-type"] = login
    if chosen := flags.get("--model"):
        _ensure_one_provider(chosen, question.directory)
        # This replaces the user's fallbacks, which can be another provider's. The model itself is skipped as one.
        flags["--fallback-model"] = chosen
    argv = [program.path, *(f"{name}={value}" if value else name for name, value in flags.items())]
    # Safe mode loads no hook, extension, MCP server or memory, and leaves the providers as they are.
    argv += ["--safe-mode", "--chat-recording=false", f"--exclude-tools={','.join(TOOLS)}", "--max-tool-calls=0"]
    argv += ["--output-format=json", "--prompt=Write the handoff."]
    # Else @word would attach a file, and a first slash would make it a command.
    text = "Here is the material.\n\n" + question.text.replace("@", "\\@")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "system.md").write_text(question.instructions, encoding="utf-8")
        env = {"QWEN_SYSTEM_MD": f"{scratch}/system.md"}
        done = subprocesses.run(argv, question.timeout, env, text.encode(), question.directory)
    result = _result(done.stdout)
    if done.returncode or result.get("is_error") or not result:
        said = string(mapping(result.get("error")).get("message")) or done.stderr.strip()
        raise WarmstartError(f"Qwen Code failed: {said[-300:] or f'status {done.returncode}'}")
    return object_in(string(result.get("result")))


def _key_variables(layers: list[dict[str, Any]]) -> list[str]:
    """Each provider names the variable that holds its key."""
    return list(filter(None, (string(entry.get("envKey")) for entry in _listed_models(layers))))


def _listed_models(layers: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for providers in config.values(layers, "modelProviders"):
        for models in mapping(providers).values():
            yield from objects(models)


def _ensure_one_provider(model: str, directory: str) -> None:
    """--model takes the first entry with that id, whichever the session used (0.24.4)."""
    entries = [entry for entry in _listed_models(config.layers(directory)) if entry.get("id") == model]
    if len({(string(entry.get("baseUrl")), string(entry.get("envKey"))) for entry in entries}) > 1:
        raise WarmstartError(f"`modelProviders` lists {model} at several endpoints or keys, so nothing was sent")


def _trust_rules_over(directory: str) -> dict[str, object]:
    path = config.variable("QWEN_CODE_TRUSTED_FOLDERS_PATH") or f"{config.own_folder()}/trustedFolders.json"
    above = set(routes.folders_above(directory))
    return {
        folder: level
        for folder, level in read_settings(path).items()
        if (os.path.dirname(folder) if level == "TRUST_PARENT" else folder) in above
    }


def _last_used(transcript: str) -> tuple[str, str]:
    """The model that gave the session's last reply, and the kind of login by which it was reached."""
    model = ""
    login = ""
    request = _Telemetry()
    for line in routes.logged(transcript, _Line):
        if line.systemPayload and (event := line.systemPayload.uiEvent) and event.auth_type:
            request = event
        elif line.type == "assistant" and string(line.model):
            model = line.model
            login = string(request.auth_type) if request.model == model else ""
    if not model:
        raise WarmstartError("its log does not say which model it used, so nothing was sent")
    return model, login


def _result(output: str) -> dict[str, Any]:
    try:
        messages = objects(json.loads(output))
    except (ValueError, RecursionError):
        return {}
    return next((message for message in messages if message.get("type") == "result"), {})
