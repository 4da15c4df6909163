"""Launching Qwen Code, as of 0.24.4. Its flag for instructions shows in `ps`, so a hook gives the briefing."""

from __future__ import annotations

import os

from warmstart.adapters.qwen import config
from warmstart.launcher import quick_json
from warmstart.launcher.arguments import NONE, Arguments, arities
from warmstart.launcher.journal import BRIEFING_SUFFIX
from warmstart.launcher.spec import UUID_LENGTH, CommandLine, Spec
from warmstart.messages import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection, Invocation

# No flag takes the next word if that is another flag, so each single value is optional.
ARITIES = arities(
    none="""
        -c --continue -d --debug -h --help -l --list-extensions -s --sandbox -v --version -y --yolo --acp --bare
        --chat-recording --experimental-acp --experimental-lsp --experimental-skills --fork-session
        --include-partial-messages --insecure --no-chat-recording --no-sandbox --no-telemetry --openai-logging
        --restore-ask-user-question --safe-mode --safeMode --screen-reader --telemetry --telemetry-log-prompts
    """,
    optional="""
        -i --prompt-interactive --promptInteractive -m --model -o --output-format -p --prompt -r --resume
        --append-system-prompt --appendSystemPrompt --approval-mode --auth-type --channel --input-file --input-format
        --json-fd --json-file --json-schema --max-session-turns --max-subagent-depth --max-tool-calls --max-wall-time
        --mcp-config --openai-api-key --openai-base-url --openai-logging-dir --output-style --proxy --sandbox-image
        --sandbox-session-id --session-id --system-prompt --telemetry-otlp-endpoint --telemetry-otlp-protocol
        --telemetry-outfile --telemetry-target --worktree
    """,
    many="""
        -e --extensions --add-dir --allowed-mcp-server-names --allowed-tools --core-tools --disabled-slash-commands
        --exclude-tools --fallback-model --include-directories
    """,
)
SUBCOMMANDS = "auth board channel extensions help hook hooks mcp review sandbox serve sessions update".split()
INTERACTIVE_FLAGS = ("-i", "--prompt-interactive", "--promptInteractive")
PROMPT_FLAGS = {"-p": "--prompt", "--prompt": "--prompt", **dict.fromkeys(INTERACTIVE_FLAGS, "--prompt-interactive")}
SYSTEM_FLAGS = ("--append-system-prompt", "--appendSystemPrompt")
_TRUE = ("1", "true", "yes", "on")


class QwenArguments(Arguments):
    """A flag without a value still takes a following `true` or `false`."""

    def __init__(self, args: list[str]) -> None:
        super().__init__(args, ARITIES)
        for option in self.options:
            is_switch = ARITIES.get(option.name) == NONE and option.value is None
            if is_switch and option.end in self.positionals and args[option.end] in ("true", "false"):
                self.positionals.remove(option.end)
                option.value = args[option.end]
                option.end += 1

    def is_on(self, *names: str) -> bool:
        return bool(self.named(*names)) and self.last_value(*names) != "false"


class Qwen(Spec):
    name = "qwen"
    title = "Qwen Code"
    install_hint = "npm install -g @qwen-code/qwen-code"
    is_optional = True
    session_variables = ("QWEN_CODE",)
    instruction_files = ("QWEN.md", "AGENTS.md")

    arities = ARITIES
    subcommands = tuple(SUBCOMMANDS)
    lists_subcommands = False
    no_session_flags = ("-h", "--help", "-l", "--list-extensions", "-v", "--version", "--acp", "--experimental-acp")
    scripted_flags = ("-p", "--prompt")
    resuming_flags = ("-c", "--continue", "-r", "--resume")
    session_flags = ("-r", "--resume")
    worktree_flags = ("--worktree",)
    prompt_flags = PROMPT_FLAGS
    command_prefixes = ("/", "?")

    message_flag = "--prompt-interactive"
    is_system_public = True
    briefs_resumed = True
    hook = "adds"
    forgets_hook_text = True

    log_pattern = "*/chats/*.jsonl"
    can_ask = True

    def logs_folder(self) -> str:
        return f"{config.runtime_folder()}/projects"

    def parse(self, args: list[str]) -> QwenArguments:
        return QwenArguments(args)

    def classify(self, args: list[str], program: Program) -> Invocation:
        invocation = super().classify(args, program)
        parsed = self.parse(args)
        if parsed.last_value("--input-format") == "stream-json":  # Another program is driving it.
            invocation.kind = "other"
        if invocation.kind == "session" and self._runs_once(parsed):
            invocation.kind = "scripted"
        # With this sandbox, --prompt-interactive stops it from starting.
        if invocation.kind == "session" and config.values(_settings() or [], "tools", "executionSandbox"):
            invocation.takes_message = False
        # The value can also be a title, and a fork goes on under a new id.
        is_id = len(invocation.session) == UUID_LENGTH and invocation.session.count("-") == 4
        if not is_id or parsed.is_on("--fork-session"):
            invocation.session = ""
        return invocation

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        system, message = injection.without_mentions()
        words = self.with_message(args, message)
        if system:
            words = _with_system(self.parse(words), system, _permission_to_read(injection))
        if injection.with_hook:
            return _with_hook(words, injection)
        parsed = self.parse(args)
        # We cannot see which session a script or a container has open, so its id carries the marker.
        is_unseen = self._runs_once(parsed) or _is_sandboxed(parsed, _settings() or [])
        if is_unseen and not parsed.named(*self.resuming_flags, "--session-id", "--sandbox-session-id"):
            words.insert(0, f"--session-id={session_id_for(_marker(injection))}")
        return CommandLine(words)

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        parsed = self.parse(args)
        if parsed.is_on("--bare") or parsed.is_on("--safe-mode", "--safeMode"):
            return False
        if any(config.variable(name).strip().lower() in _TRUE for name in ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")):
            return False
        settings = _settings()
        if settings is None or not config.can_take_hooks(settings[0]) or _is_sandboxed(parsed, settings):
            return False
        if config.values(settings, "disableAllHooks") or config.values(settings, "tools", "executionSandbox"):
            return False
        # In a setting, $WORD stands for a variable.
        return "$" not in integration and os.path.isfile(f"{integration}/hook.sh")

    def _runs_once(self, parsed: QwenArguments) -> bool:
        """A bare word is the prompt of a scripted run, unless -i is given too."""
        if parsed.named(*self.scripted_flags):
            return True
        return bool(parsed.positionals) and not parsed.named(*INTERACTIVE_FLAGS)


def session_id_for(marker: str) -> str:
    return f"{marker[:8]}-0000-4000-8000-0000{marker[8:]}"


def _marker(injection: Injection) -> str:
    return os.path.basename(injection.file).removesuffix(BRIEFING_SUFFIX)


def _settings() -> list[dict[str, Any]] | None:
    """None if a file is broken. Qwen Code must then find it as it is, and say so itself."""
    try:
        return config.layers()
    except config.UNREADABLE:
        return None


def _is_sandboxed(parsed: QwenArguments, settings: list[dict[str, Any]]) -> bool:
    """The whole CLI then runs where our hook cannot reach the store."""
    if chosen := config.variable("QWEN_SANDBOX").strip().lower():
        return chosen not in ("0", "false")
    if parsed.named("-s", "--sandbox", "--no-sandbox"):
        return parsed.is_on("-s", "--sandbox")
    return bool(config.values(settings, "tools", "sandbox"))


def _permission_to_read(injection: Injection) -> list[str]:
    """Qwen Code would ask before it reads the briefing that our text points to, since that is outside the project."""
    path = f"{injection.file.removesuffix(BRIEFING_SUFFIX)}-full{BRIEFING_SUFFIX}"
    is_literal = not any(sign in path for sign in ",*?[]{}()!\\")
    if is_literal and path in injection.system + injection.message:
        return [f"--allowed-tools=Read(/{path})"]
    return []


def _with_system(parsed: Arguments, system: str, permission: list[str]) -> list[str]:
    """Qwen Code crashes if the flag is repeated, so ours takes the place of the user's, and holds their text too."""
    words = list(parsed.args)
    theirs = parsed.named(*SYSTEM_FLAGS)
    text = "\n\n".join(filter(None, [system, parsed.last_value(*SYSTEM_FLAGS)]))
    # The permission is a list, which would take the next word too unless that is a flag.
    ours = [*permission, f"--append-system-prompt={text}"]
    if not theirs:
        return [*ours, *words]
    words[theirs[-1].start : theirs[-1].end] = ours
    return words


def _with_hook(words: list[str], injection: Injection) -> CommandLine:
    """The variable takes the place of any other file of defaults, so our file is a copy of that one, with our hooks."""
    theirs, joined = config.defaults_with_hook(f"/bin/sh {shell_word(injection.integration)}/hook.sh")
    return CommandLine(
        words,
        env={config.DEFAULTS_VARIABLE: injection.file},
        file_text=quick_json.dumps(joined).decode(),
        # A process that outlives the launch keeps the variable, and must still find the defaults there.
        leftover=quick_json.dumps(theirs).decode(),
    )


SPEC = Qwen()
