"""Launching Gemini CLI, as of 0.72.0. It has no flag for instructions, so ours are an included folder's GEMINI.md."""

from __future__ import annotations

import os

from warmstart.adapters.gemini.trust import VARIABLE, Trust
from warmstart.launcher import quick_json
from warmstart.launcher.arguments import arities
from warmstart.launcher.spec import CommandLine, Spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection, Invocation

ARITIES = arities(
    none="""
        -d --debug -h --help -l --list-extensions -s --sandbox -v --version -y --yolo --accept-raw-output-risk --acp
        --experimental-acp --ignore-env --list-models --list-sessions --raw-output --screen-reader --skip-trust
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
SESSION_ID_LENGTH = 36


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
    log_pattern = "*/chats/*.jsonl"
    can_ask = True

    def own_folder(self) -> str:
        return os.path.dirname(self.logs_folder())

    def classify(self, args: list[str], program: Program) -> Invocation:
        invocation = super().classify(args, program)
        if invocation.kind == "other":
            return invocation
        if os.environ.get("CI") == "true" or os.environ.get("GITHUB_ACTIONS") == "true":
            invocation.kind = "scripted"
        if len(invocation.session) != SESSION_ID_LENGTH:  # It can also be "latest" or a number.
            invocation.session = ""
        # With a resume, or before the trust dialog is answered, a first message goes astray.
        if invocation.resumes or not self._trust(args).of_project():
            invocation.takes_message = False
        return invocation

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        context, message = _apart(injection)
        words = self.with_message(args, message)
        marker = os.path.basename(injection.file).partition(".")[0]
        trust = self._trust(args)
        is_trusted = trust.of_project()
        folder = _context_folder(injection, marker, trust)
        if is_trusted is False or not folder:
            # No briefing will carry the marker into the transcript, so the session's id carries it.
            if not self.parse(args).named(*self.resuming_flags, "--session-id"):
                words.insert(0, f"--session-id={marker[:8]}-0000-4000-8000-0000{marker[8:]}")
            return CommandLine(words, warning=UNTRUSTED if is_trusted is False else NO_PLACE, is_briefed=False)
        words.insert(0, f"--include-directories={folder}")
        files = {f"{folder}/.gitignore": "*\n", f"{folder}/GEMINI.md": _fenced(context)}
        if is_trusted is None:
            return CommandLine(words, files=files, warning=UNDECIDED)
        if trust.of(folder):
            return CommandLine(words, files=files)
        # A flag or a variable trusts the project for this launch only, and a dialog would still ask about our folder.
        # So this launch gets a copy of the user's trust rules, with our folder added.
        rules_path = injection.file.removesuffix(".md") + ".json"
        files[rules_path] = quick_json.dumps({**trust.rules, folder: "TRUST_FOLDER"}).decode()
        return CommandLine(words, env={VARIABLE: rules_path}, files=files)

    def _trust(self, args: list[str]) -> Trust:
        return Trust(self.own_folder(), bool(self.parse(args).named("--skip-trust")))


def _apart(injection: Injection) -> tuple[str, str]:
    """The context and the first message.

    In a prompt, @word reads a file, and an escape would stay in the text. So such a briefing goes into the context.
    """
    if "@" in injection.message:
        from warmstart.handoff.markers import BRIEFING_CLOSE

        briefing, closing, greeting = injection.message.rpartition(BRIEFING_CLOSE)
        if "@" in briefing:
            return briefing + closing, greeting.strip()
    return injection.system, injection.message


def _context_folder(injection: Injection, marker: str, trust: Trust) -> str:
    """A folder for our GEMINI.md: in our store, in git's directory or in the working directory. Empty if none will do.

    It is the first that the user's own trust rules cover. Any other would need a copy of those rules, and an answer
    that the user gave during the session would then be lost with the copy.
    """
    cwd = os.getcwd()
    git_dir = injection.git_dir
    in_store = f"{os.path.dirname(injection.file)}/{marker}"
    places = [in_store]
    if git_dir and os.access(git_dir, os.W_OK):
        places.append(f"{git_dir}/warmstart-{marker}")
    if os.access(cwd, os.W_OK):
        places.append(f"{cwd}/.warmstart-{marker}")
    places = [place for place in places if "," not in place]  # A comma would split the flag's value.
    is_undecided = trust.of_project() is None
    for place in places:
        if trust.of(place) or (is_undecided and place.startswith(f"{cwd}/")):
            return place
    is_trusted_for_this_launch_only = trust.of_project() and not trust.of(cwd)
    if is_trusted_for_this_launch_only and in_store in places:
        return in_store
    return ""


def _fenced(text: str) -> str:
    """In a context file, @word imports a file, unless it is in code. So a text with an @ becomes a code block."""
    if "@" not in text:
        return text
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text}\n{fence}\n"


SPEC = Gemini()
