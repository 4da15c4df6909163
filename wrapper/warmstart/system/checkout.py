"""Where a directory stands in git. The common cases are read from git's files, since a launch has no time to ask."""

from __future__ import annotations

import os

from warmstart.system.git_process import answer

# What HEAD says in a repository that keeps its references in reftable files.
REFTABLE_PLACEHOLDER = "refs/heads/.invalid"
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE")
# While HEAD is detached for a rebase or a bisect, one of these names the branch to return to.
_RETURN_FILES = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
# Answers that hold for as long as one command runs.
_answers: dict[tuple[str, ...], str] = {}


class Checkout:
    """Outside git, `root` is the directory itself and the rest is empty. A detached HEAD has no branch.

    A folder that its repository ignores is outside git too, unless `ignored_too` says not to ask.
    """

    def __init__(self, directory: str, ignored_too: bool = False) -> None:
        self.directory = os.path.realpath(directory)
        self.root, self.git_dir, self.common_dir = _by_variables(self.directory) or _by_files(self.directory)
        main = self.common_dir.removesuffix("/.git") or self.root
        self.places = [main + self.directory.removeprefix(self.root), self.directory]
        """The directory as it would be named in the main worktree, and as it is named here."""
        if self.git_dir and self.directory != self.root and not ignored_too and self._is_ignored():
            self.root, self.git_dir, self.common_dir = self.directory, "", ""
        self.branch, self.head = self._position() if self.git_dir else ("", "")

    @property
    def label(self) -> str:
        """What workstreams are filed under: the branch, or the worktree where there is none."""
        if self.branch or not self.common_dir:
            return self.branch
        parent, name = os.path.split(self.root)
        is_namesake = self.git_dir != self.common_dir and self.common_dir.endswith(f"/{name}/.git")
        return f"(detached in {os.path.basename(parent) + '/' if is_namesake else ''}{name})"

    def _is_ignored(self) -> bool:
        """The second question reads the index, which is slow, to spare a folder that has tracked files."""
        question = (self.root, "check-ignore", "--", f"./{os.path.relpath(self.directory, self.root)}")
        return bool(_ask_once(*question[:2], "--no-index", *question[2:]) and _ask_once(*question))

    def _position(self) -> tuple[str, str]:
        head = _read(f"{self.git_dir}/HEAD")
        reference = head[4:].strip() if head.startswith("ref:") else ""
        if reference == REFTABLE_PLACEHOLDER:
            reference = answer(self.root, "symbolic-ref", "--quiet", "HEAD")
            head = answer(self.root, "rev-parse", "--quiet", "--verify", "HEAD")
        elif reference:
            head = _read(f"{self.common_dir}/{reference}") or _packed(self.common_dir, reference)
        if not reference:
            reference = next(filter(None, (_read(f"{self.git_dir}/{name}") for name in _RETURN_FILES)), "")
            reference = "" if _commit(reference) or " " in reference else reference
        return reference.removeprefix("refs/heads/"), _commit(head)


def _by_variables(directory: str) -> tuple[str, str, str] | None:
    if not any(map(os.environ.get, _LOCATING_VARIABLES)):
        return None
    paths = _ask_once(".", "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir").split("\n")
    if len(paths) != 3:
        return None
    root, git_dir, common_dir = map(os.path.realpath, paths)
    return (root, git_dir, common_dir) if f"{directory}/".startswith(f"{root.rstrip('/')}/") else None


def _by_files(directory: str) -> tuple[str, str, str]:
    """The root, its git directory, and the one that all worktrees share."""
    root = directory
    while True:
        if git_dir := _git_dir(root):
            return root, git_dir, os.path.realpath(os.path.join(git_dir, _read(f"{git_dir}/commondir")))
        if common_dir := _behind_jujutsu(root):
            return root, "", common_dir
        if root == (root := os.path.dirname(root)):
            return directory, "", ""


def _git_dir(directory: str) -> str:
    dot_git = os.path.join(directory, ".git")
    if os.path.isfile(dot_git):
        dot_git = os.path.join(directory, _read(dot_git).removeprefix("gitdir:").strip())
    return dot_git if os.path.isfile(f"{dot_git}/HEAD") else ""


def _behind_jujutsu(directory: str) -> str:
    """A jj workspace is no git worktree, but all workspaces of a repository share one git directory."""
    if not os.path.exists(repository := f"{directory}/.jj/repo"):
        return ""
    store = os.path.join(directory, ".jj", _read(repository) or "repo", "store")
    return os.path.realpath(os.path.join(store, _read(f"{store}/git_target")))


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


def _ask_once(*question: str) -> str:
    if question not in _answers:
        _answers[question] = answer(*question)
    return _answers[question]
