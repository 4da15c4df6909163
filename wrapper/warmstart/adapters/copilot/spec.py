"""Launching Copilot CLI, as of 1.0.102. Our text is a file of instructions, in a folder that a variable names."""

from __future__ import annotations

import os

from warmstart.adapters.copilot import config
from warmstart.launcher.arguments import arities
from warmstart.launcher.spec import UUID_LENGTH, CommandLine, Invocation, Spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection

# Hidden flags included.
ARITIES = arities(
    none="""
        -h --help -s --silent -v --version --acp --allow-all --allow-all-mcp-server-instructions --allow-all-paths
        --allow-all-tools --allow-all-urls --assisted-approval --autopilot --banner --cloud --continue
        --disable-builtin-mcps --disable-client-telemetry --disallow-temp-dir --enable-all-github-mcp-tools
        --enable-memory --experimental --fleet --headless --no-ask-user --no-auto-update --no-bash-env --no-color
        --no-custom-instructions --no-eager-powershell-resolution --no-experimental --no-mouse --no-remote
        --no-remote-export --plain-diff --plan --print-debug-info --remote --remote-export --screen-reader --server
        --share-gist --trust-folder --ui-server --yolo --no-auto-login --relay
    """,
    one="""
        -C -i --interactive -n --name -p --prompt --add-dir --add-github-mcp-tool --add-github-mcp-toolset
        --additional-mcp-config --agent --attachment --auto-tier --config-dir --context --disable-mcp-server
        --dynamic-retrieval --enable-mcp-server --environment-compute-id --environment-host --extension-sdk-path
        --log-dir --log-level --max-ai-credits --max-autopilot-continues --mcp-github-auth --mode --model
        --output-format --plugin-dir --prefer-version --reasoning-effort --session-id --stream --usage-output-file
        --auth-token-env --environment-id
    """,
    optional="-r --resume -w --worktree --ahp --bash-env --connect --mouse --share",
    many="--allow-tool --allow-url --available-tools --deny-tool --deny-url --excluded-tools --secret-env-vars",
)
SUBCOMMANDS = """
    app completion config help init instruction login lsp mcp memories plugin sandbox sessions skill update version
    workflow
""".split()
# `--clear` is for VS Code's wrapper script, which needs it first, and then calls our shim again without it.
NO_SESSION_HERE = """
    -h --help -v --version --acp --ahp --ahp-host --clear --cloud --collect-debug-logs --connect --embedded-host
    --environment-host --headless --print-debug-info --relay --server
""".split()
PROMPT_FLAGS = {"-p": "--prompt", "--prompt": "--prompt", "-i": "--interactive", "--interactive": "--interactive"}
# What VS Code's wrapper script prints in place of the help.
NOT_INSTALLED = "Cannot find GitHub Copilot CLI"
NO_WAY = "Without instruction files or hooks, Copilot CLI gets no handoff. To save this session:  agent import"

INSTRUCTION_DIRS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"
# It tells our hook the launch's folder.
FOLDER = "WARMSTART_COPILOT_FOLDER"
FOLDER_SUFFIX = ".warmstart-copilot"
# The files in that folder. `hook.py` explains the last two.
INSTRUCTIONS = "warmstart.instructions.md"
HOLDER = "holder"
COMPACTED = "compacted"
NOBODY = "nobody\n"


class Copilot(Spec):
    name = "copilot"
    title = "Copilot CLI"
    install_hint = "npm install -g @github/copilot"
    is_optional = True
    packages = ("@github/copilot",)
    help_mark = "GitHub Copilot CLI"
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    instruction_files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")

    arities = ARITIES
    subcommands = tuple(SUBCOMMANDS)
    lists_subcommands = False
    no_session_flags = tuple(NO_SESSION_HERE)
    scripted_flags = ("-p", "--prompt")
    resuming_flags = ("-r", "--resume", "--continue")
    session_flags = ("-r", "--resume", "--session-id")
    worktree_flags = ("-w", "--worktree")
    prompt_flags = PROMPT_FLAGS
    command_prefixes = ("/", "!")

    message_flag = "--interactive"
    briefs_resumed = True
    reads_own_files_only = True
    hook = "replaces"

    logs_variable = "COPILOT_HOME"
    logs_home = "~/.copilot"
    logs_below = "session-state"
    log_pattern = "*/events.jsonl"
    can_ask = True

    def for_program(self, program: Program) -> Spec | None:
        if not program.is_from(*self.packages) and NOT_INSTALLED in program.help():
            return None
        return super().for_program(program)

    def own_folder(self, args: list[str]) -> str:
        return self.parse(args).last_value("--config-dir") or os.path.dirname(self.logs_folder())

    def classify(self, args: list[str], program: Program) -> Invocation:
        parsed = self.parse(args)
        if parsed.positionals and parsed.is_certain:  # It takes no bare prompt, so this is a subcommand or a mistake.
            return Invocation("other")
        invocation = super().classify(args, program)
        invocation.directory = parsed.last_value("-C")
        if parsed.named("-r", "--resume") and not invocation.session:  # It opens a picker first.
            invocation.takes_message = False
        if len(invocation.session) != UUID_LENGTH:  # It can also be a name, or the start of an id.
            invocation.session = ""
        elif os.path.isfile(f"{self.own_folder(args)}/{self.logs_below}/{invocation.session}/events.jsonl"):
            invocation.resumes = True  # `--session-id` resumes a session that exists, and otherwise creates it.
        return invocation

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        command = CommandLine(self.with_message(args, injection.message))
        folder = _folder_for(injection.file)
        given = [path for path in os.environ.get(INSTRUCTION_DIRS, "").split(",") if path]
        # Inside another launch, the variable also names that launch's folder.
        folders = [path for path in given if not path.endswith(FOLDER_SUFFIX)]
        # Where the user turns instruction files off, the hook gives the briefing.
        by_file = bool(injection.system) and not self.parse(args).named("--no-custom-instructions")
        if by_file:
            folders.append(folder)
            command.files[f"{folder}/{INSTRUCTIONS}"] = injection.system
        if folders != given:
            command.env[INSTRUCTION_DIRS] = ",".join(folders)
        has_text = by_file or _is_briefing(injection.message)
        if injection.with_hook:
            command.args.insert(0, f"--plugin-dir={injection.integration}")
            command.env[FOLDER] = folder
            command.files[f"{folder}/{HOLDER}"] = "" if has_text else NOBODY
            command.files[f"{folder}/{COMPACTED}"] = ""
        elif not has_text:
            command.is_briefed = False
            command.warning = NO_WAY
        return command

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        if not os.path.isfile(f"{integration}/hooks.json"):
            return False
        return not config.forbids_hooks(self.own_folder(args), invocation.directory or ".")


def _is_briefing(message: str) -> bool:
    if not message:
        return False
    from warmstart.handoff.markers import BRIEFING_OPEN

    return message.startswith(BRIEFING_OPEN)


def _folder_for(own_file: str) -> str:
    """A comma would split the variable, so if our store's path has one, the folder is a temporary one."""
    parent, name = os.path.split(own_file)
    places = (parent, os.environ.get("TMPDIR", ""), "/tmp")
    place = next(place for place in places if place.startswith("/") and "," not in place)
    return os.path.join(place, name.partition(".")[0] + FOLDER_SUFFIX)


SPEC = Copilot()
