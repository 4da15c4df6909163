"""Where a directory stands in git, read from git's files: running git is slow, and can hang or be missing."""

from __future__ import annotations

import os

GIT_TIMEOUT = 1.0
# What HEAD says in a repository that keeps its references in reftable files.
REFTABLE_PLACEHOLDER = "refs/heads/.invalid"

# Where git hung or was missing, so that one launch waits for it once.
_unanswered: set[str] = set()


class Checkout:
    """Outside git, `root` is the directory itself and the rest is empty. A detached HEAD has no branch."""

    def __init__(self, directory: str) -> None:
        self.root = self.directory = directory = os.path.realpath(directory)
        self.git_dir = self.common_dir = self.branch = self.head = ""
        while not (git_dir := _git_dir(directory)):
            if directory == (directory := os.path.dirname(directory)):
                return
        self.root, self.git_dir = directory, git_dir
        self.common_dir = os.path.realpath(os.path.join(git_dir, _read(f"{git_dir}/commondir")))
        head = _read(f"{git_dir}/HEAD")
        if not head.startswith("ref:"):
            self.head = _commit(head)
        elif (reference := head[4:].strip()) == REFTABLE_PLACEHOLDER:
            self.branch = _ask_git(directory, "symbolic-ref", "--quiet", "--short", "HEAD")
            self.head = _commit(_ask_git(directory, "rev-parse", "--quiet", "--verify", "HEAD"))
        else:
            self.branch = reference.removeprefix("refs/heads/")
            self.head = _commit(_read(f"{self.common_dir}/{reference}") or _packed(self.common_dir, reference))

    @property
    def places(self) -> list[str]:
        """The directory as it would be named in the main worktree, and as it is named here."""
        main = self.common_dir.removesuffix("/.git") or self.root
        return [main + self.directory.removeprefix(self.root), self.directory]

    @property
    def label(self) -> str:
        """What workstreams are filed under: the branch, or the worktree where there is none."""
        return self.branch or (f"(detached in {os.path.basename(self.root)})" if self.common_dir else "")


def _git_dir(directory: str) -> str:
    dot_git = os.path.join(directory, ".git")
    if os.path.isfile(dot_git):
        dot_git = os.path.join(directory, _read(dot_git).removeprefix("gitdir:").strip())
    return dot_git if os.path.isfile(f"{dot_git}/HEAD") else ""


def _read(path: str, limit: int = 4096) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(limit)).strip()
    except OSError:
        return ""


def _packed(common_dir: str, reference: str) -> str:
    before, found, _ = (_read(f"{common_dir}/packed-refs", -1) + "\n").partition(f" {reference}\n")
    return before.rpartition("\n")[2] if found else ""


def _commit(text: str) -> str:
    return text if len(text) in (40, 64) and not text.strip("0123456789abcdef") else ""


def _ask_git(directory: str, *args: str) -> str:
    import subprocess

    from warmstart.system import subprocesses

    try:
        return (
            ""
            if directory in _unanswered
            else subprocesses.run(["git", "-C", directory, *args], GIT_TIMEOUT, {}).stdout.strip()
        )
    except (OSError, subprocess.TimeoutExpired):
        _unanswered.add(directory)
        return ""
