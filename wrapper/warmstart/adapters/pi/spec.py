"""Launching pi, as of 1.11.0. An extension gives the briefing, since the flag for that drops APPEND_SYSTEM.md."""

from __future__ import annotations

import os

from warmstart.adapters.pi import config
from warmstart.launcher import quick_json, ways
from warmstart.launcher.arguments import OPTIONAL, Arguments, arities
from warmstart.launcher.journal import BRIEFING_SUFFIX
from warmstart.launcher.spec import UUID_LENGTH, CommandLine, Invocation, Spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection

ARITIES = arities(
    none="""
        -h --help -v --version -c --continue -r --resume -p --print -nt --no-tools -nbt --no-builtin-tools -ne
        --no-extensions -ns --no-skills -np --no-prompt-templates -nc --no-context-files -a --approve -na --no-approve
        --no-session --no-mcp --no-themes --verbose --offline
    """,
    one="""
        -n --name -t --tools -xt --exclude-tools -e --extension --mode --provider --model --models --api-key
        --system-prompt --append-system-prompt --session --session-id --fork --session-dir --agent-dir --thinking
        --export --skill --prompt-template --theme --use-theme --tui-mode
    """,
    optional="--list-models",
)
EXTENSION = "extension.js"
EXTENSION_FLAGS = ("-e", "--extension")
APPEND_FLAG = "--append-system-prompt"
OWN_TEXT = "APPEND_SYSTEM.md"
# An extension for one launch, which adds a text and does nothing else.
TEXT_EXTENSION_SUFFIX = ".warmstart.js"
TEXT_EXTENSION = """\
const text = %s
export default (pi) => pi.on("before_agent_start", (event) => {
  // 0.73.1 has no sections, and takes only a whole prompt.
  if (!event.systemPromptOptions?.sections) return { systemPrompt: event.systemPrompt + "\\n\\n" + text }
  event.systemPromptOptions.appendSystemPrompt += "\\n\\n" + text
})
"""


class Pi(Spec):
    name = "pi"
    title = "pi"
    install_hint = "npm install -g @earendil-works/pi-coding-agent"
    is_optional = True
    packages = ("@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent")
    help_mark = "AI coding assistant with read, bash, edit, write tools"
    session_variables = ("PI_CODING_AGENT",)
    instruction_files = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
    arities = ARITIES
    subcommands = ("auth", "config", "install", "list", "mcp", "remove", "uninstall", "update")
    no_session_flags = ("-h", "--help", "-v", "--version", "--export", "--list-models")
    scripted_flags = ("-p", "--print")
    resuming_flags = ("-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork")
    briefs_resumed = True
    hook = "replaces"
    can_ask = True

    def parse(self, args: list[str]) -> Arguments:
        """Any other long flag is an extension's, and pi gives it the next word."""
        unknown = {word: OPTIONAL for word in args if word.startswith("--")}
        return Arguments(args, unknown | ARITIES)

    def classify(self, args: list[str], program: Program) -> Invocation:
        parsed = self.parse(args)
        mode = parsed.last_value("--mode")
        if parsed.named(*self.no_session_flags) or mode == "rpc" or self._is_subcommand(args, program):
            return Invocation("other")
        is_scripted = mode == "json" or bool(parsed.named(*self.scripted_flags))
        messages = _messages(parsed)
        is_command = bool(messages) and args[messages[0]].startswith(self.command_prefixes)
        return Invocation(
            "scripted" if is_scripted else "session",
            resumes=bool(parsed.named(*self.resuming_flags)),
            has_prompt=bool(parsed.positionals),
            takes_message=parsed.is_certain and not is_command,
            session=_session(parsed),
        )

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        words = self.with_message(self._without_ours(args, injection.integration), injection.message)
        if injection.with_hook:
            return CommandLine(["-e", f"{injection.integration}/{EXTENSION}", *words], file_text=injection.system)
        if not injection.system:
            return CommandLine(words)
        parsed = self.parse(words)
        ours = [APPEND_FLAG, injection.file]
        if parsed.named(APPEND_FLAG):  # The user has set APPEND_SYSTEM.md aside, and the flag can be repeated.
            return CommandLine([*ours, *words], file_text=injection.system)
        if os.path.exists(f".pi/{OWN_TEXT}"):
            # It counts only in a trusted project, which pi may be about to ask. So pi must still choose the file.
            path = injection.file.removesuffix(BRIEFING_SUFFIX) + TEXT_EXTENSION_SUFFIX
            script = TEXT_EXTENSION % quick_json.dumps(injection.system).decode()
            return CommandLine(["-e", path, *words], files={path: script})
        users_file = f"{config.agent_folder(parsed.last_value('--agent-dir'))}/{OWN_TEXT}"
        if os.path.exists(users_file):
            ours = [APPEND_FLAG, users_file, *ours]
        return CommandLine([*ours, *words], file_text=injection.system)

    def with_message(self, args: list[str], message: str) -> list[str]:
        words = list(args)
        if not message:
            return words
        if messages := _messages(self.parse(args)):
            words[messages[0]] = ways.before_prompt(message, words[messages[0]])
        else:
            words.insert(0, message)
        return words

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        """pi exits if an extension's file is missing."""
        return os.path.isfile(f"{integration}/{EXTENSION}") and os.path.isfile(f"{integration}/hook.sh")

    def logs_folder(self) -> str:
        return config.sessions_folder()

    def _is_subcommand(self, args: list[str], program: Program) -> bool:
        """Only the first word can be one, apart from `--agent-dir`. The help names those of a later version."""
        while args[:1] == ["--agent-dir"]:
            args = args[2:]
        word = args[0] if args else ""
        if word in self.subcommands:
            return True
        is_plain = word[:1].islower() and word.isascii() and word.replace("-", "").isalpha()
        return is_plain and f"\n  pi {word} " in program.help()

    def _without_ours(self, args: list[str], integration: str) -> list[str]:
        """A terminal that restores a session repeats an earlier launch's flags, whose files may be gone."""
        words = list(args)
        endings = (BRIEFING_SUFFIX, TEXT_EXTENSION_SUFFIX, f"{integration}/{EXTENSION}")
        for option in reversed(self.parse(args).named(APPEND_FLAG, *EXTENSION_FLAGS)):
            if option.value and option.value.endswith(endings):
                del words[option.start : option.end]
        return words


def _messages(parsed: Arguments) -> list[int]:
    """The indexes of the prompts. A word that starts with @ attaches a file."""
    return [index for index in parsed.positionals if not parsed.args[index].startswith("@")]


def _session(parsed: Arguments) -> str:
    """The whole id of the session to resume. `--session` also takes a log's path, or the start of an id."""
    if parsed.named("--session-id"):
        return parsed.last_value("--session-id")
    given = parsed.last_value("--session")
    if given.endswith(".jsonl"):
        return os.path.basename(given).removesuffix(".jsonl").partition("_")[2]
    return given if len(given) == UUID_LENGTH and "/" not in given else ""


SPEC = Pi()
