"""A CLI's spec: its command line as data, and how it takes a briefing. The defaults suit an ordinary CLI."""

from __future__ import annotations

import os

from warmstart.launcher import ways
from warmstart.launcher.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar, Literal

    from warmstart.launcher.program import Program

UUID_LENGTH = 36


class Invocation:
    """What a command line asks its CLI to do."""

    def __init__(
        self,
        kind: Literal["session", "scripted", "other"],
        *,
        resumes: bool = False,
        has_prompt: bool = False,
        takes_message: bool = True,
        takes_system: bool = True,
        directory: str = "",
        session: str = "",
        new_worktree: bool = False,
    ) -> None:
        self.kind = kind
        """`session` opens the TUI, `scripted` runs one task without it, and `other` is left alone."""
        self.resumes = resumes
        self.has_prompt = has_prompt
        self.takes_message = takes_message
        """False where a first message cannot be added safely."""
        self.takes_system = takes_system
        """False where system text cannot be added safely."""
        self.directory = directory
        """Where the CLI is told to work. Empty for the current directory."""
        self.session = session
        """The session to resume, if the command line names it."""
        self.new_worktree = new_worktree
        """The CLI will make a worktree, and work there."""


class Injection:
    """The text that a launch gives to the CLI."""

    def __init__(
        self,
        system: str,
        message: str,
        file: str,
        integration: str,
        *,
        with_hook: bool = False,
        git_dir: str = "",
    ) -> None:
        self.system = system
        """Added to the user's own instructions. It may be empty."""
        self.message = message
        """Put before the user's first prompt. It may be empty."""
        self.file = file
        """A path that the spec may use. The launch writes `CommandLine.file_text` there."""
        self.integration = integration
        """The folder that holds the files of the CLI's hook."""
        self.with_hook = with_hook
        """Whether to add our hook. Without it, nothing that loads the hook may be added."""
        self.git_dir = git_dir
        """Empty outside git."""

    def without_mentions(self) -> tuple[str, str]:
        """The system text and the message, for a CLI in whose prompt @word attaches a file.

        An escape stays in the text, so a briefing with an @ goes into the system text if it can.
        """
        if "@" not in self.message:
            return self.system, self.message
        from warmstart.handoff.markers import BRIEFING_CLOSE

        briefing, closing, greeting = self.message.rpartition(BRIEFING_CLOSE)
        if self.system and "@" in briefing:
            return briefing + closing, greeting.strip()
        return self.system, self.message.replace("@", "\\@")


class CommandLine:
    """How to start the CLI so that it gets an `Injection`."""

    def __init__(
        self,
        args: list[str],
        env: dict[str, str] | None = None,
        file_text: str = "",
        *,
        files: dict[str, str] | None = None,
        leftover: str = "",
        warning: str = "",
        is_briefed: bool = True,
    ) -> None:
        self.args = args
        self.env = env or {}
        """Added to the user's environment."""
        self.file_text = file_text
        """Written to `Injection.file` before the CLI starts."""
        self.files = files or {}
        """Other files to write first, by path. They are removed when the session ends."""
        self.leftover = leftover
        """What `Injection.file` holds once the session has ended."""
        self.warning = warning
        """Shown to the user at the start."""
        self.is_briefed = is_briefed
        """False if there is no way to give this session the briefing."""


class Spec:
    name: str
    title: str
    install_hint: str
    is_optional = False
    """It gets a shim only where it is installed."""
    packages: tuple[str, ...] = ()
    """The npm packages that install it, where an unrelated program has the same name."""
    help_mark = ""
    """With `packages`: words that only its own help has."""
    session_variables: tuple[str, ...] = ()
    """Variables that the CLI sets for the commands that it runs. They show that we are inside a session."""
    instruction_files: tuple[str, ...] = ()
    """A project's files that the CLI loads by itself."""

    # Its command line.
    arities: ClassVar[dict[str, str]] = {}
    """How many values each flag takes."""
    subcommands: tuple[str, ...] = ()
    lists_subcommands = True
    """Its help is quick to get, and names the subcommands that a later version adds."""
    no_session_flags: tuple[str, ...] = ("-h", "--help", "--version")
    scripted_flags: tuple[str, ...] = ()
    resuming_flags: tuple[str, ...] = ()
    session_flags: tuple[str, ...] = ()
    """Their value is the id of the session to resume."""
    worktree_flags: tuple[str, ...] = ()
    prompt_flags: ClassVar[dict[str, str]] = {}
    """The flags whose value is the prompt, each with its long name."""
    command_prefixes: tuple[str, ...] = ("/",)
    """A prompt that starts with one of these is a command, which nothing may precede."""

    # How it takes a briefing.
    message_flag = ""
    """The flag for a first message. Without one, the message is a bare word."""
    system_file_flag = ""
    """The flag that adds a file to the system prompt."""
    system_text_flag = ""
    """The flag that adds a text. The user's goes into our file."""
    is_system_public = False
    """Its system text is an argument, which `ps` shows. So by default that holds only a path."""
    briefs_resumed = False
    """A resumed session takes new system text."""
    reads_own_files_only = False
    """It must ask before it reads a file of ours, so the briefing is never given as a path."""
    hook: Literal["", "adds", "adds_if_approved", "replaces"] = ""
    """What its hook's answer does: it adds to the conversation, perhaps only if approved, or replaces our file."""
    forgets_hook_text = False
    """What its hook adds is not saved with the session, so a resumed one needs the whole briefing again."""
    hook_limit = 0
    """The most characters that one hook can add, if there is a limit."""

    # Where its sessions are.
    logs_variable = ""
    """The variable that moves `logs_home`."""
    logs_home = ""
    logs_below = ""
    log_pattern = "**/*.jsonl"
    has_database = False
    """Its sessions are in a database, which its `source.py` reads. Otherwise its `reader.py` reads JSON lines."""
    has_apps = False
    """An editor or a desktop app runs it without our shim, and its locator has `app_folders`."""
    finishes_turns_after_quit = False
    """Without us, a turn goes on after the user quits. With us it stops, and the exit line must say so."""
    can_ask = False
    """Its package has a `summary.py`, as `routes.SummaryModule` describes."""

    def for_program(self, program: Program) -> Spec | None:
        """The spec that launches this installation. None if it is an unrelated program, which is left alone."""
        if self.packages and not (program.is_from(*self.packages) or self.help_mark in program.help()):
            return None
        return self

    def parse(self, args: list[str]) -> Arguments:
        return Arguments(args, self.arities)

    def classify(self, args: list[str], program: Program) -> Invocation:
        """`other` is for anything that is not clearly a session."""
        parsed = self.parse(args)
        is_scripted = bool(parsed.named(*self.scripted_flags))
        # After a flag that makes it a script and takes no value, a bare word is the prompt.
        is_word_a_prompt = is_scripted and not parsed.named(*self.prompt_flags)
        words = [] if is_word_a_prompt else parsed.possible_subcommands()
        if parsed.named(*self.no_session_flags) or any(word in self.subcommands for word in words):
            return Invocation("other")
        if words and self.lists_subcommands and program.has_subcommand(words[0]):
            return Invocation("other")
        prompt = ways.prompt_in(parsed, self.prompt_flags)
        return Invocation(
            "scripted" if is_scripted else "session",
            resumes=bool(parsed.named(*self.resuming_flags)),
            has_prompt=prompt is not None,
            takes_message=parsed.is_certain and not (prompt or "").startswith(self.command_prefixes),
            session=parsed.last_value(*self.session_flags),
            new_worktree=bool(parsed.named(*self.worktree_flags)),
        )

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        """Adds our text without dropping or overriding the user's own arguments."""
        words = self.with_message(args, injection.message)
        joined = ways.SystemFile(self.parse(words), self.system_file_flag, self.system_text_flag)
        if not injection.system and not joined.has_earlier_briefing:
            return CommandLine(words)
        words = joined.args_with(self.file_argument(injection.file))
        return CommandLine(words, file_text=joined.text_with(injection.system), leftover=joined.leftover)

    def with_message(self, args: list[str], message: str) -> list[str]:
        return ways.with_message(self.parse(args), message, self.prompt_flags, self.message_flag)

    def file_argument(self, path: str) -> str:
        """The form of our file's path that goes on the command line."""
        return path

    def logs_folder(self) -> str:
        top = os.environ.get(self.logs_variable) or os.path.expanduser(self.logs_home)
        return os.path.normpath(os.path.join(os.path.abspath(top), self.logs_below))

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        """Whether our hook can run with this command line and the user's settings."""
        return False

    def hook_approval(self) -> str:
        """The CLI's own record that the user approved our hook. Empty if it has none."""
        return ""

    def has_own_instructions(self, args: list[str]) -> bool:
        """With `is_system_public`: whether system text of ours would replace some of the user's."""
        return False
