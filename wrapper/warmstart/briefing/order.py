"""What the launcher tells of a launch when it asks for a plan."""

from typing import Literal

from msgspec import Struct


class Order(Struct, frozen=True):
    """The fields are those of `Request` and `Invocation`, and the answers of the CLI's `Spec`."""

    cli: str
    directory: str
    mode: str = ""
    resume: str | None = None
    new: str | None = None
    go: bool = False
    is_bare: bool = False
    kind: Literal["session", "scripted", "other"] = "session"
    resumes: bool = False
    session: str = ""
    new_worktree: bool = False
    has_prompt: bool = False
    takes_message: bool = True
    takes_system: bool = True
    logs: str = ""
    takes_hook: bool = False
    hook_approval: str = ""
    has_own_instructions: bool = False
    files_folder: str = ""
    """Where the briefing's files go, if not in the project's folder."""

    @property
    def is_deliberate(self) -> bool:
        return self.resume is not None or self.new is not None or self.go

    @property
    def needs_prompt(self) -> bool:
        """Whether the CLI will wait for the user to type. A scripted run reads its prompt from standard input."""
        return self.kind == "session" and not self.has_prompt
