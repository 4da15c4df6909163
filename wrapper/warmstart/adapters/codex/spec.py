"""Launching Codex CLI."""

from __future__ import annotations

import os

from warmstart.adapters.codex import config, flags
from warmstart.launcher import files, ways
from warmstart.launcher.arguments import Arguments
from warmstart.launcher.spec import CommandLine, Invocation, Spec
from warmstart.messages import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection

# The table in config.toml where Codex records the approval of a hook given by -c (0.177.3).
APPROVAL_TABLE = b"/<session-flags>/config.toml:session_start:0:0"
SUBCOMMANDS = (*flags.SCRIPTED, *flags.RESUMING, *flags.OTHER_SUBCOMMANDS)
SCRIPTED_SUBCOMMANDS = (*flags.RESUMING, "review", "help")


class CodexArguments(Arguments):
    """Tells the subcommands, a session's id and the prompt apart."""

    def __init__(self, args: list[str]) -> None:
        super().__init__(args, flags.ARITIES)
        words = self.bare_words()
        if len(words) > 1 and words[0] in flags.SCRIPTED and words[1] in flags.RESUMING:
            # After `exec resume`, some flags take another number of values, so the line is split again.
            super().__init__(args, flags.ARITIES | flags.IN_SCRIPTED_RESUME)
        self.subcommands: list[str] = []
        unread = list(self.positionals)
        # Codex takes a word as a subcommand even if a prompt comes before it.
        for number, word in enumerate(self.bare_words()):
            if word in SUBCOMMANDS:
                self.subcommands.append(word)
                unread = unread[number + 1 :]
                break
        self.scripted = any(word in flags.SCRIPTED for word in self.subcommands)
        if self.scripted and unread and unread[0] < self.options_end and args[unread[0]] in SCRIPTED_SUBCOMMANDS:
            self.subcommands.append(args[unread.pop(0)])
        self.resumes = any(word in flags.RESUMING for word in self.subcommands)
        self.opens_picker = False
        self.session = ""
        if self.resumes and not self.named("--last"):
            if unread:
                self.session = args[unread.pop(0)]
            else:
                self.opens_picker = True
        self.prompt = unread[0] if unread else None
        """The prompt's index in `args`."""


class Codex(Spec):
    name = "codex"
    title = "Codex"
    install_hint = "npm install -g @openai/codex"
    session_variables = ("CODEX_THREAD_ID",)
    instruction_files = ("AGENTS.md", "AGENTS.override.md")
    arities = flags.ARITIES
    is_system_public = True
    hook = "adds_if_approved"
    # We lift this limit, but not every version has the setting for that.
    hook_limit = 9900
    logs_variable = "CODEX_HOME"
    logs_home = "~/.codex"
    finishes_turns_after_quit = True
    has_apps = True
    can_ask = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        parsed = CodexArguments(args)
        if parsed.named(*flags.NO_SESSION_HERE) or any(word in flags.OTHER_SUBCOMMANDS for word in parsed.subcommands):
            return Invocation("other")
        words = parsed.bare_words()
        if words and not parsed.subcommands and program.has_subcommand(words[0]):
            return Invocation("other")
        reads_stdin = parsed.prompt is not None and args[parsed.prompt] == "-"
        return Invocation(
            "scripted" if parsed.scripted else "session",
            resumes=parsed.resumes,
            has_prompt=parsed.prompt is not None,
            takes_message=parsed.is_certain and not parsed.opens_picker and not reads_stdin,
            directory=parsed.last_value(*flags.DIRECTORY),
            session=parsed.session if "resume" in parsed.subcommands else "",
            takes_system=not config.is_managed(),
            new_worktree=bool(parsed.named("--worktree")),
        )

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        parsed = CodexArguments(args)
        words = list(args)
        if injection.message and parsed.prompt is not None:
            words[parsed.prompt] = ways.before_prompt(injection.message, args[parsed.prompt])
        elif injection.message:
            if parsed.options_end == len(args):
                words.append("--")
            words.append(injection.message)
        settings = []
        if injection.with_hook:
            settings += ["-c", _hook_setting(injection.integration)]
        if injection.system and not config.is_managed():
            text = "\n\n".join(filter(None, [injection.system, config.own_instructions(parsed)]))
            settings += ["-c", f"{config.INSTRUCTIONS}={config.toml_string(text)}"]
        # Ours go right after the user's last -c. A later -c would override them, and in 0.130 a -c after a subcommand
        # discards all that came before the subcommand.
        place = max((option.end for option in parsed.named(*flags.CONFIG) if option.value is not None), default=0)
        words[place:place] = settings
        # With any -c, Codex runs without its shared daemon, and warns of that unless it is given --no-daemon. Older
        # versions refuse that flag.
        needs_flag = not parsed.scripted and not parsed.named("--no-daemon")
        if needs_flag and program.is_one_version() and "--no-daemon" in program.help():
            words.insert(0, "--no-daemon")
        return CommandLine(words)

    def has_own_instructions(self, args: list[str]) -> bool:
        return bool(config.own_instructions(CodexArguments(args)))

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        """Not if the user gives a hook by -c, which our -c would replace."""
        keys = [(option.value or "").partition("=")[0].strip() for option in CodexArguments(args).named(*flags.CONFIG)]
        return "hooks" not in keys and "hooks.SessionStart" not in keys and os.path.isfile(f"{integration}/hook.sh")

    def hook_approval(self) -> str:
        """The hash that Codex saved. It is found without tomllib, which is slow to import."""
        path = f"{self.logs_folder()}/config.toml"
        if not os.path.isfile(path):
            return ""
        table = files.read_small(path).partition(APPROVAL_TABLE)[2].partition(b"\n[")[0]
        return table.partition(b"sha256:")[2][:64].decode(errors="replace")


def _hook_setting(integration: str) -> str:
    """Its command never changes, so Codex asks the user about it only once."""
    command = config.toml_string(f"/bin/sh {shell_word(f'{integration}/hook.sh')}")
    # A limit of 0 is none. By default Codex cuts the hook's text at about 10,000 characters.
    return f'hooks.SessionStart=[{{hooks=[{{type="command",command={command},additionalContextLimit=0}}]}}]'


SPEC = Codex()
