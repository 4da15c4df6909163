"""One question to Claude Code's model, by the way that a session took."""

import glob
import json
import os

from msgspec import Struct

from warmstart.adapters import routes
from warmstart.adapters.claude.spec import ARITIES, MANAGED_FOLDERS, SPEC
from warmstart.adapters.loose_json import read_settings
from warmstart.adapters.readers import mapping
from warmstart.errors import WarmstartError
from warmstart.launcher.arguments import Arguments
from warmstart.launcher.program import Program
from warmstart.system import subprocesses
from warmstart.system.checkout import locate

SMALL_MODEL = "haiku"
# With attachments on, an "@path" in the text would read that file and send it, even with no tools.
ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}

_VARIABLES = (
    "ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CONFIG_DIR", "AWS_", "AZURE_", "CLOUD_ML_",
    "GOOGLE_", "VERTEX_",
)  # fmt: skip
_SETTINGS = (
    "env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "forceLoginMethod", "forceLoginOrgUUID",
    "modelOverrides",
)  # fmt: skip
_REPEATED_FLAGS = ("--bare", "--restricted", "--setting-sources")
_UNREPEATABLE_FLAGS = ("--managed-settings", "--project-config-root")


class _Message(Struct):
    model: str | None = None


class _Line(Struct):
    message: _Message | str | None = None
    isSidechain: bool | None = None


def routing_flags(args: list[str]) -> list[str]:
    parsed = Arguments(args, ARITIES)
    if unrepeatable := parsed.named(*_UNREPEATABLE_FLAGS):
        raise WarmstartError(f"it was started with {unrepeatable[0].name}, which we cannot repeat")
    flags = [routes.as_word(option) for option in parsed.named(*_REPEATED_FLAGS)]
    settings = parsed.last_value("--settings")
    if settings.lstrip().startswith("{"):
        if any(key in settings for key in _SETTINGS):
            raise WarmstartError("it was started with --settings whose text may hold a secret, and was not kept")
    elif settings:
        flags.append(f"--settings={os.path.abspath(settings)}")
    return flags


def routing_settings(directory: str, flags: tuple[str, ...]) -> dict[str, object]:
    own_folder = os.path.dirname(SPEC.logs_folder())
    checkout = locate(directory, ignored_too=True)
    folders = dict.fromkeys([directory, checkout.root, checkout.common_dir.removesuffix("/.git") or directory])
    paths = {
        "your settings.json": [f"{own_folder}/settings.json"],
        "the project's settings.json": [f"{folder}/.claude/settings.json" for folder in folders],
        "the project's settings.local.json": [f"{folder}/.claude/settings.local.json" for folder in folders],
        "the file of --settings": [flag.partition("=")[2] for flag in flags if flag.startswith("--settings=")],
    }
    found = routes.variables(_VARIABLES)
    for name, candidates in paths.items():
        found[name] = routes.picked(map(read_settings, candidates), _SETTINGS)[:1]
    found["the managed settings"] = routes.picked(map(read_settings, _managed_files()), _SETTINGS)
    found["the account"] = _account()
    return found


def ask(program: Program, question: routes.Question) -> object:
    program.model = program.model or _model_for(question.transcript)
    # --bare would also skip the login of subscription users; --safe-mode keeps it.
    argv = [program.path, *question.flags, "-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
    argv += ["--system-prompt", question.instructions, "--output-format", "json"]
    argv += ["--json-schema", json.dumps(question.schema), f"--model={program.model}"]
    done = subprocesses.run(argv, question.timeout, ENVIRONMENT, question.text.encode(), question.directory)
    try:
        result = dict(json.loads(done.stdout))
    except (ValueError, TypeError):
        result = {}
    if done.returncode or result.get("is_error"):
        reason = str(result.get("result") or done.stderr).strip()[-300:]
        raise WarmstartError(f"Claude Code failed: {reason or f'status {done.returncode}'}")
    return result.get("structured_output")


def _managed_files() -> list[str]:
    paths = []
    for folder in MANAGED_FOLDERS:
        paths.append(f"{folder}/managed-settings.json")
        paths += sorted(glob.glob(f"{folder}/managed-settings.d/*.json"))
    return paths


def _account() -> list[object]:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    try:
        with open(f"{folder}/.claude.json", "rb") as file:  # It can be larger than our limit for settings.
            state = mapping(json.load(file))
    except (FileNotFoundError, ValueError):
        return []
    account = mapping(state.get("oauthAccount"))
    return list(filter(None, [account.get("accountUuid"), account.get("organizationUuid"), state.get("primaryApiKey")]))


def _model_for(transcript: str) -> str:
    """The small model, unless the session used a model that is not Claude: then that model.

    A gateway that served such a session might pass a request for the small model on to Anthropic.
    """
    if not transcript:
        return SMALL_MODEL
    last = ""
    for line in routes.logged(transcript, _Line):
        if isinstance(line.message, _Message) and not line.isSidechain and line.message.model != "<synthetic>":
            last = line.message.model or last
    return last if last and "claude" not in last else SMALL_MODEL
