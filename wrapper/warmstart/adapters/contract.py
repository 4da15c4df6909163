"""What the rest of warmstart asks of an adapter. Plain classes: `typing` and `dataclasses` would slow a launch."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from warmstart.adapters.program import Program


class Invocation:
    """What a command line asks for.

    `session` opens the TUI, `scripted` runs one task without it, and `other` is anything that we leave alone.
    `takes_message` is false where a first message cannot be added safely, and `takes_system` where system text cannot.
    `new_worktree` says that the CLI will make a worktree, and work there.
    """

    def __init__(
        self,
        kind: Literal["session", "scripted", "other"],
        *,
        resumes: bool = False,
        has_prompt: bool = False,
        takes_message: bool = True,
        directory: str = "",
        session: str = "",
        takes_system: bool = True,
        new_worktree: bool = False,
    ) -> None:
        self.kind, self.resumes, self.directory, self.session = kind, resumes, directory, session
        self.has_prompt, self.takes_message = has_prompt, takes_message
        self.takes_system, self.new_worktree = takes_system, new_worktree

    @property
    def needs_prompt(self) -> bool:
        """A scripted run without a prompt reads one from standard input."""
        return self.kind == "session" and not self.has_prompt


class Injection:
    """`system` joins the user's own instructions, and `message`, if any, goes before their prompt.

    `file` is a path that the adapter may have us write, and `integration` the folder that `install` filled.
    """

    def __init__(self, system: str, message: str, file: str, integration: str) -> None:
        self.system, self.message, self.file, self.integration = system, message, file, integration
        self.with_hook = False
        """For an adapter that `briefs_by_hook`: whether to add the hook."""

    def joined(self, prompt: str) -> str:
        return f"{self.message}\n\n{prompt}" if prompt else self.message


class CommandLine:
    """`env` is added to the user's. `file_text` is written to the injection's file first."""

    def __init__(self, args: list[str], env: dict[str, str] | None = None, file_text: str = "") -> None:
        self.args, self.env, self.file_text = args, env or {}, file_text
        self.files: dict[str, str] = {}
        """Other files to write first, by path. They are removed when the session ends."""
        self.leftover = ""
        """What the injection's file holds once the session has ended."""
        self.warning = ""
        self.is_briefed = True


class Trail:
    """What is known of one launch, for finding its transcripts. `marker` is in all that we injected."""

    def __init__(self, marker: str, logs: str, directory: str, at: float, reported: list[str]) -> None:
        self.marker, self.logs, self.directory, self.at, self.reported = marker, logs, directory, at, reported


class HookCall:
    """A CLI's report that a session began or ended. `process` tells a nested CLI from the one that we started."""

    def __init__(self, transcript: str, session: str, cause: str, process: str) -> None:
        self.transcript, self.session, self.process = transcript, session, process
        self.cause = cause  # resume, compact, clear or other


class FileAccess:
    """A CLI's report that the agent is about to read or write files or folders. With no paths, they are unknown."""

    def __init__(self, paths: list[str], writes: bool) -> None:
        self.paths, self.writes = paths, writes


class ProcessWatch:
    """Looks at a running CLI from outside."""

    has_begun = False
    """It was seen to be past its opening dialogs."""

    def transcripts(self) -> list[str]:
        """Those that it is writing now."""
        return []


class Adapter:
    """One CLI. Methods with a body are optional."""

    name: str
    title: str
    install_hint: str
    session_variables: tuple[str, ...] = ()
    """Set for commands that the CLI runs, so they show a launch inside a session."""
    instruction_files: tuple[str, ...] = ()
    """A project's files that the CLI loads by itself."""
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
        """Only those known to belong to this launch, where they are now. None is better than a guess."""
        raise NotImplementedError

    def owns(self, address: str) -> bool:
        """For a CLI whose transcripts are no JSON lines: whether its `source` module reads this one."""
        return False

    def revision(self, address: str) -> int:
        """A number that changes when the transcript does. It is asked before a launch, so it must be cheap."""
        return os.path.getsize(address)

    def caveat(self, program: Program) -> str:
        """Why `doctor` should expect less of this installation, if there is a reason."""
        return ""

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        """Files that may be sessions in the checkout `root`, or the one with that id. The caller verifies."""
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
        """With `briefs_by_hook`: whether ours can be added to this command line."""
        return False

    def hook_approval(self) -> str:
        """With `briefs_by_hook`: the CLI's own record of the user's approval. Empty if it has none."""
        return ""

    def read_access(self, payload: dict[str, Any]) -> FileAccess | None:
        """None if the hook was called for something else."""
        return None

    def answer_access(self, allowed: bool, reason: str) -> str:
        """The hook's output that allows or refuses it, without a prompt."""
        raise NotImplementedError
