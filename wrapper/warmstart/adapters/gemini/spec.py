"""Launching Gemini CLI, as of 0.72.0. It has no flag for instructions, so ours are an included folder's GEMINI.md."""

from __future__ import annotations

import os

from warmstart.adapters.gemini import config
from warmstart.adapters.gemini.trust import VARIABLE, Trust
from warmstart.launcher import quick_json
from warmstart.launcher.arguments import arities
from warmstart.launcher.spec import UUID_LENGTH, CommandLine, Spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.arguments import Arguments
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection, Invocation

ARITIES = arities(
    none="""
        -d --debug -h --help -l --list-extensions -s --sandbox -v --version -y --yolo --accept-raw-output-risk --acp
        --experimental-acp --ignore-env --list-models --list-sessions --no-sandbox --raw-output --screen-reader
        --skip-trust
    """,
    one="""
        -e --extensions -i --prompt-interactive -m --model -o --output-format -p --prompt --admin-policy
        --allowed-mcp-server-names --allowed-tools --approval-mode --delete-session --fake-responses
        --fake-responses-non-strict --include-directories --policy --record-responses --session-file --session-id
    """,
    optional="-r --resume -w --worktree",
)
SUBCOMMANDS = "extension extensions gemma hook hooks mcp models skill skills".split()
NO_SESSION_HERE = """
    -h --help -l --list-extensions -v --version --acp --delete-session --experimental-acp --list-models --list-sessions
""".split()
PROMPT_FLAGS = {
    "-p": "--prompt",
    "--prompt": "--prompt",
    "-i": "--prompt-interactive",
    "--prompt-interactive": "--prompt-interactive",
}
UNTRUSTED = "Gemini CLI does not trust this folder, so it cannot be given the handoff."
UNDECIDED = "Gemini CLI is given the handoff only once you trust this folder in it."
NO_PLACE = "Gemini CLI cannot be given the handoff here: that needs a trusted, writable folder without a comma."
IN_CONTAINER = "Gemini CLI keeps its log inside its container, so this session will not be saved."
UNMARKED = "This session's log cannot be told from others, so it will not be saved. To bring it in later:  agent import"
MISTAKEN_COMMANDS = ("config", "model", "set")


class Gemini(Spec):
    name = "gemini"
    title = "Gemini CLI"
    install_hint = "npm install -g @google/gemini-cli"
    is_optional = True
    session_variables = ("GEMINI_CLI",)
    instruction_files = ("GEMINI.md",)

    arities = ARITIES
    subcommands = tuple(SUBCOMMANDS)
    lists_subcommands = False
    no_session_flags = tuple(NO_SESSION_HERE)
    scripted_flags = ("-p", "--prompt")
    resuming_flags = ("-r", "--resume", "--session-file")
    session_flags = ("-r", "--resume")
    worktree_flags = ("-w", "--worktree")
    prompt_flags = PROMPT_FLAGS

    message_flag = "--prompt-interactive"
    briefs_resumed = True
    reads_own_files_only = True

    logs_variable = "GEMINI_CLI_HOME"
    logs_home = "~"
    logs_below = ".gemini/tmp"
    can_ask = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        invocation = super().classify(args, program)
        if invocation.kind == "other":
            return invocation
        if os.environ.get("CI") == "true" or os.environ.get("GITHUB_ACTIONS") == "true":
            invocation.kind = "scripted"
        if len(invocation.session) != UUID_LENGTH:  # It can also be "latest" or a number.
            invocation.session = ""
        parsed = self.parse(args)
        # With a resume, or before the trust dialog is answered, a first message goes astray.
        if invocation.resumes or not _Surroundings(parsed).is_trusted or not _is_plain_prompt(parsed):
            invocation.takes_message = False
        return invocation

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        """Never with `--session-id`: when Gemini CLI restarts itself, it refuses the id as used, and exits 42."""
        context, message = injection.without_mentions()
        around = _Surroundings(self.parse(args))
        marker = os.path.basename(injection.file).partition(".")[0]
        command = CommandLine(self.with_message(args, message))
        folder = around.place_for(injection, marker) if context else ""
        warnings = []
        is_marked = marker in message or len(self.parse(args).last_value(*self.session_flags)) == UUID_LENGTH
        if folder:
            command.args.insert(0, f"--include-directories={folder}")
            command.files[f"{folder}/.gitignore"] = "*\n"
            # In an untrusted project the folder stays empty, and only its name in the log has the marker.
            is_logged = around.is_trusted is not False or around.lists_folders
            is_marked = is_marked or (is_logged and config.logs_context(program))
        if around.is_trusted is False:
            warnings.append(UNTRUSTED)
            command.is_briefed = False
        elif folder:
            command.files[f"{folder}/GEMINI.md"] = _fenced(context)
            if around.is_trusted is None:
                warnings.append(UNDECIDED)
            elif not around.inner_trust.of(folder):
                _spare_the_dialog(command, around, folder, injection.file.removesuffix(".md") + ".json")
        elif marker not in message:
            if context:
                warnings.append(NO_PLACE)
            command.is_briefed = False
        if around.sandbox == config.CONTAINER:
            warnings.append(IN_CONTAINER)
        elif not is_marked:
            warnings.append(UNMARKED)
        command.warning = " ".join(warnings)
        return command


class _Surroundings:
    """The trust and the sandbox that a command line will run with."""

    def __init__(self, parsed: Arguments) -> None:
        self.cwd = os.getcwd()
        is_skipped = bool(parsed.named("--skip-trust"))
        trust = Trust(config.own_folder(), is_skipped)
        self.is_trusted = trust.of_project()
        trusted_directory = self.cwd if self.is_trusted else ""
        settings = config.layers(trusted_directory)
        self.lists_folders = config.setting(settings, "context.includeDirectoryTree") is not False
        self.sandbox = config.sandbox(parsed, settings, trusted_directory)
        self.inner_trust = trust
        """What decides about an included folder. A sandbox does not see the user's own answers."""
        if self.sandbox == config.SEATBELT:
            self.inner_trust = Trust(config.under_seatbelt(config.own_folder()), is_skipped)
        elif self.sandbox == config.CONTAINER:
            self.inner_trust.rules = {}
            self.is_trusted = True if is_skipped or not trust.is_checked else None

    def place_for(self, injection: Injection, marker: str) -> str:
        """Our folder: in our store, in git's directory or in the working directory. Empty if none will do."""
        in_store = f"{os.path.dirname(injection.file)}/{marker}"
        places = [in_store]
        if injection.git_dir and os.access(injection.git_dir, os.W_OK):
            places.append(f"{injection.git_dir}/warmstart-{marker}")
        if os.access(self.cwd, os.W_OK):
            places.append(f"{self.cwd}/.warmstart-{marker}")
        places = [place for place in places if "," not in place]  # A comma would split the flag's value.
        # A sandbox is sure to see only the project, and a later answer about trust covers only that.
        in_project = [place for place in places if place.startswith(f"{self.cwd}/")]
        trust = self.inner_trust
        if self.sandbox == config.CONTAINER and self.is_trusted and trust.is_checked:
            return ""  # It would ask about our folder, and no variable of ours reaches it.
        if self.sandbox:
            usable = in_project
        elif self.is_trusted is False:
            usable = in_project + places  # It includes any folder then, and asks nothing.
        else:
            usable = [place for place in places if trust.of(place) or (self.is_trusted is None and place in in_project)]
        # Any other place needs a copy of the user's rules, in which an answer given during the session would be lost.
        if not (usable or self.sandbox) and self.is_trusted and not trust.of(self.cwd) and in_store in places:
            return in_store
        return usable[0] if usable else ""


def _spare_the_dialog(command: CommandLine, around: _Surroundings, folder: str, path: str) -> None:
    """The project is trusted, but not by a rule that covers our folder, so this launch gets a copy of the rules."""
    rules = {**around.inner_trust.rules, folder: "TRUST_FOLDER"}
    if around.sandbox:
        rules[around.cwd] = "TRUST_FOLDER"  # The process outside the sandbox reads the copy too.
        path = f"{folder}/trust.json"  # Strict profiles can read little but the project.
    command.env[VARIABLE] = path
    command.files[path] = quick_json.dumps(rules).decode()


def _is_plain_prompt(parsed: Arguments) -> bool:
    """Not if words follow `--`, where they are dropped, or are such that Gemini CLI reports an unknown command."""
    words = parsed.bare_words()
    if len(words) < len(parsed.positionals):
        return False
    return not words or words[0].lower() not in MISTAKEN_COMMANDS


def _fenced(text: str) -> str:
    """In a context file, @word imports a file, unless it is in code. So a text with an @ becomes a code block."""
    if "@" not in text:
        return text
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text}\n{fence}\n"


SPEC = Gemini()
