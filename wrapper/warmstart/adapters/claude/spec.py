"""Launching Claude Code, as of 2.1.358."""

from __future__ import annotations

import os

from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.launcher.arguments import arities
from warmstart.launcher.spec import Spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import CommandLine, Injection, Invocation

# Hidden flags included.
ARITIES = arities(
    none="""
        -c --continue -h --help -p --print -v --version --allow-account-switch --allow-dangerously-skip-permissions
        --await-claim --await-initialize --ax-screen-reader --background --bare --bg --brief --chrome
        --dangerously-skip-permissions --debug-to-stderr --deep-link-origin --desktop --disable-slash-commands
        --enable-auth-status --enable-auto-mode --exclude-dynamic-system-prompt-sections --fork-session
        --forward-subagent-text --host-auth-is-org-sign-in --ide --include-hook-events --include-partial-messages
        --include-unsupported-models --init --init-only --maintenance --no-chrome --no-session-persistence
        --plan-mode-required --replay-user-messages --reply-on-resume --restricted --safe-mode --session-mirror
        --strict-mcp-config --tmux --verbose
    """,
    one="""
        -n --name --advisor --agent --agent-color --agent-id --agent-name --agent-type --agents
        --append-subagent-system-prompt --append-subagent-system-prompt-file --append-system-prompt
        --append-system-prompt-file --attach-serve --autocompact --client-data-url --correlation-id --debug-file
        --deep-link-cwd-b64 --deep-link-last-fetch --deep-link-repo --effort --environment --fallback-model --fast-mode
        --forward-home-settings --inherit-permission-mode --initialize-fields --input-format --instruction-dirs
        --json-schema --launch-model-request --lead-shell-folder --lead-verify-key --managed-settings --max-budget-usd
        --max-thinking-tokens --max-turns --messaging-socket-path --metadata --model --on-branch --output-format
        --parent-session-id --permission-mode --permission-prompt-tool --permission-prompts --plan-mode-instructions
        --plugin-dir --plugin-dir-no-mcp --plugin-url --pool --prefill --prefill-b64 --proactivity --project-config-root
        --ref --remote-control-session-name-prefix --resume-drops-turn --resume-session-at --rewind-files
        --runner-declares --sdk-url --session-began-as-copy --session-id --setting-sources --settings --system-prompt
        --system-prompt-file --system-prompt-snapshot --task-budget --team-name --teammate-mode --thinking
        --thinking-display --tree-ready-file --watch-artifact --watch-artifact-no-autoreact --workload
    """,
    optional="""
        -d --debug -r --resume -w --worktree --cloud --from-pr --prompt-suggestions --rc --remote --remote-control
        --teleport
    """,
    many="""
        --add-dir --allowed-tools --allowedTools --betas --channels --checkout-stand-in
        --dangerously-load-development-channels --disallowed-tools --disallowedTools --file --mcp-config --tools
    """,
)
SUBCOMMANDS = """
    accept-program agents attach auth auto-mode bridge daemon doctor gateway import install kill logs mcp plugin plugins
    project purge rc remote remote-control respawn rm sandbox self-hosted-runner setup-token stop sync ultrareview
    update upgrade
""".split()

# These print something, or run the session somewhere that we cannot follow.
NO_SESSION_HERE = """
    -h --help -v --version --background --bg --cloud --desktop --init-only --remote --rewind-files --sdk-url --teleport
    --tmux
""".split()
NO_HOOKS = ("--bare", "--safe-mode")
_NO_HOOKS_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
PLUGIN_DIRS = "CLAUDE_CODE_PLUGIN_DIRS"
# The plugin's second hook. One that an earlier release installed lacks it.
LAYERS_SCRIPT = "layers.sh"
MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
# With the last of these settings, it would not even start.
_FORBIDDING = (b"disableAllHooks", b"allowManagedHooksOnly", b"disableSideloadFlags")


class Claude(Spec):
    name = "claude"
    title = "Claude Code"
    install_hint = "npm install -g @anthropic-ai/claude-code"
    # Not CLAUDECODE, which the editor extensions also set in the person's own terminals.
    session_variables = ("CLAUDE_CODE_CHILD_SESSION",)
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")

    arities = ARITIES
    subcommands = tuple(SUBCOMMANDS)
    no_session_flags = tuple(NO_SESSION_HERE)
    scripted_flags = ("-p", "--print")
    resuming_flags = ("-c", "--continue", "-r", "--resume", "--from-pr")
    worktree_flags = ("-w", "--worktree")
    command_prefixes = ("/", "!")

    system_file_flag = "--append-system-prompt-file"
    system_text_flag = "--append-system-prompt"
    hook = "adds"
    # Past 10,000 characters the model gets a short preview instead.
    hook_limit = 9900

    logs_variable = "CLAUDE_CONFIG_DIR"
    logs_home = "~/.claude"
    logs_below = "projects"
    has_apps = True
    can_ask = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        invocation = super().classify(args, program)
        if invocation.new_worktree and (name := self.parse(args).last_value(*self.worktree_flags)):
            from warmstart.adapters.claude.locate import worktree_named

            invocation.directory = worktree_named(name)
            invocation.new_worktree = not invocation.directory
        return invocation

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        """The plugin with our hook comes by a variable, so it changes no argument and no setting."""
        command = super().inject(args, program, injection)
        if injection.with_hook:
            others = [
                path for path in os.environ.get(PLUGIN_DIRS, "").split(":") if path not in ("", injection.integration)
            ]
            command.env[PLUGIN_DIRS] = ":".join([*others, injection.integration])
        return command

    def file_argument(self, path: str) -> str:
        if " " not in path:
            return path
        from warmstart.adapters.claude.exit_hint import without_spaces

        return without_spaces(path)

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        parsed = self.parse(args)
        if parsed.named(*NO_HOOKS) or not os.path.isfile(f"{integration}/{LAYERS_SCRIPT}"):
            return False
        if any(os.environ.get(name, "").lower() in ("1", "true", "yes", "on") for name in _NO_HOOKS_VARIABLES):
            return False
        project = f"{invocation.directory or '.'}/.claude"
        given = parsed.last_value("--settings")
        own = os.path.dirname(self.logs_folder())
        paths = [f"{own}/settings.json", f"{own}/remote-settings.json", given]
        for folder in MANAGED_FOLDERS:
            parts = f"{folder}/managed-settings.d"
            paths += [f"{folder}/managed-settings.json", *(f"{parts}/{name}" for name in _names_in(parts))]
        paths += [f"{project}/settings.json", f"{project}/settings.local.json"]
        return not any(map(_forbids_our_hook, [os.fsencode(given), *map(_read, paths)]))


def _names_in(folder: str) -> list[str]:
    return files.stems(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []


def _read(path: str) -> bytes:
    try:
        return files.read_small(path)
    except (OSError, ValueError, WarmstartError):
        return b""


def _forbids_our_hook(settings: bytes) -> bool:
    squeezed = b"".join(settings.split())
    return any(b'"%s":true' % name in squeezed for name in _FORBIDDING)


SPEC = Claude()
