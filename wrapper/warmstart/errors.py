"""Errors whose text is meant for the user."""

from __future__ import annotations


class WarmstartError(Exception):
    """A problem, followed by the ways forward, one a line."""

    def __init__(self, problem: str, *fixes: str) -> None:
        super().__init__("\n  ".join([problem, *fixes]))
        self.problem = problem


class UsageError(WarmstartError):
    """The user asked for something that does not exist, so starting a CLI anyway would be a guess."""


class OnlyAPersonError(WarmstartError):
    def __init__(self, deed: str) -> None:
        problem = f"a command inside a session may be the agent's, so it cannot {deed}"
        super().__init__(problem, "Run it yourself in another terminal, or after the session.")


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    if isinstance(error, WarmstartError):
        return error.problem
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    if isinstance(error, ImportError):
        return f"the installation is broken ({error}), so run install.sh again"
    return f"internal error ({type(error).__name__})"


def explain(error: BaseException) -> str:
    """The cause, and the ways forward where we know them."""
    return str(error) if isinstance(error, WarmstartError) else describe(error)
