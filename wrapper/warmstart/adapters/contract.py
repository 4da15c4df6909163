"""What the rest of warmstart asks of an adapter. Plain classes: `typing` and `dataclasses` would slow a launch."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from warmstart.adapters.program import Program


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

    @property
    def needs_prompt(self) -> bool:
        """Whether the CLI will wait for the user to type. A scripted run reads its prompt from standard input."""
        return self.kind == "session" and not self.has_prompt


class Injection:
    """The text that a launch gives to the CLI."""

    def __init__(self, system: str, message: str, file: str, integration: str, with_hook: bool = False) -> None:
        self.system = system
        """Added to the user's own instructions."""
        self.message = message
        """Put before the user's first prompt. It may be empty."""
        self.file = file
        """A path that the adapter may use. The launch writes `CommandLine.file_text` there."""
        self.integration = integration
        """The folder that holds the files of `Adapter.install`."""
        self.with_hook = with_hook
        """For an adapter that `briefs_by_hook`: whether to add the hook."""

    def joined(self, prompt: str) -> str:
        """Our message, followed by the user's prompt if there is one."""
        return f"{self.message}\n\n{prompt}" if prompt else self.message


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


class Trail:
    """What is known of one launch, for finding its transcripts."""

    def __init__(self, marker: str, logs: str, directory: str, at: float, reported: list[str]) -> None:
        self.marker = marker
        """The launch's id, which is in all the text that it injected."""
        self.logs = logs
        """What `Adapter.logs_folder` returned at the launch."""
        self.directory = directory
        self.at = at
        self.reported = reported
        """The paths or session ids that a hook, a `ProcessWatch` or the command line named."""


class HookCall:
    """A CLI's report that a session began or ended."""

    def __init__(self, transcript: str, session: str, cause: str, process: str) -> None:
        self.transcript = transcript
        self.session = session
        self.cause = cause
        """One of: resume, compact, clear, other."""
        self.process = process
        """Tells the CLI that we started from one that its agent started."""


class FileAccess:
    """A CLI's report that the agent is about to read or write files or folders."""

    def __init__(self, paths: list[str], writes: bool) -> None:
        self.paths = paths
        """Empty if they are unknown."""
        self.writes = writes


class ProcessWatch:
    """Finds a running CLI's transcripts by looking at its process. This default finds none."""

    has_begun = False
    """The CLI was seen to be past its opening dialogs."""

    def transcripts(self) -> list[str]:
        """The transcripts that the CLI is writing now."""
        return []


class Adapter:
    """One CLI. `classify`, `inject`, `logs_folder` and `transcripts` are required, and the rest is optional."""

    name: str
    title: str
    install_hint: str
    session_variables: tuple[str, ...] = ()
    """Variables that the CLI sets for the commands that it runs. They show that we are inside a session."""
    instruction_files: tuple[str, ...] = ()
    """A project's files that the CLI loads by itself."""
    has_database = False
    """Its sessions are in a database, which its `source.py` reads. Otherwise its `reader.py` reads JSON lines."""
    is_optional = False
    """It gets a shim only where it is installed."""
    briefs_resumed = False
    """A resumed session takes new system text."""
    reads_own_files_only = False
    """It must ask before it reads a file of ours, so the briefing is never given as a path."""
    has_hook = False
    """It reports each session that starts to `read_hook`."""
    briefs_by_hook = False
    """Its system text is an argument, which `ps` shows. So the briefing goes by a hook that the user must approve."""
    finishes_turns_after_quit = False
    """Without us, a turn goes on after the user quits. With us it stops, and the exit line must say so."""
    can_ask = False
    """Its package has a `summary.py`, as `routes.SummaryModule` describes."""

    def classify(self, args: list[str], program: Program) -> Invocation:
        """Return `other` for anything that is not clearly a session."""
        raise NotImplementedError

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        """Add our text without dropping or overriding the user's own arguments."""
        raise NotImplementedError

    def logs_folder(self) -> str:
        raise NotImplementedError

    def transcripts(self, trail: Trail) -> list[str]:
        """The current addresses of this launch's transcripts. Leave out any that may belong to another launch."""
        raise NotImplementedError

    def owns(self, address: str) -> bool:
        """With `has_database`: whether the address names a session of this CLI."""
        return False

    def revision(self, address: str) -> int:
        """A number that changes when the transcript does. It is asked before a launch, so it must be cheap."""
        return os.path.getsize(address)

    def caveat(self, program: Program) -> str:
        """Why `doctor` should expect less of this installation, if there is a reason."""
        return ""

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        """Candidates for the sessions in the checkout `root`, or for the one with that id. The caller checks each."""
        return []

    def is_copy(self, path: str) -> bool:
        """Whether a transcript only repeats a session of another CLI."""
        return False

    def watcher(self, pid: int) -> ProcessWatch:
        return ProcessWatch()

    def install(self, folder: str, hook_script: str) -> dict[str, str]:
        """Files to write at setup, by path."""
        return {}

    def read_hook(self, payload: dict[str, Any]) -> HookCall:
        raise NotImplementedError

    def answer_hook(self, text: str, notice: str) -> str:
        """The hook's output that adds `text` to the conversation, and shows `notice` to the person alone."""
        raise NotImplementedError

    def has_own_instructions(self, args: list[str]) -> bool:
        """With `briefs_by_hook`: whether system text of ours would replace some of the user's."""
        return False

    def takes_hook(self, args: list[str], integration: str) -> bool:
        """With `briefs_by_hook`: whether our hook can be added to this command line."""
        return False

    def hook_approval(self) -> str:
        """With `briefs_by_hook`: the CLI's own record of the user's approval. Empty if it has none."""
        return ""

    def read_access(self, payload: dict[str, Any]) -> FileAccess | None:
        """The access that a hook's call asks about. None if the hook was called for something else."""
        return None

    def answer_access(self, allowed: bool, reason: str) -> str:
        """The hook's output that allows or refuses an access, without asking the user."""
        raise NotImplementedError
