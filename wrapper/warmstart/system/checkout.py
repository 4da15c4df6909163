"""Where a directory stands in git."""

import os
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from warmstart.launcher.git_process import answer

_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE")
# While HEAD is detached for a rebase or a bisect, one of these names the branch to return to. Git has no query for it.
_RETURN_FILES = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
# These questions run nothing that a repository names, so it may belong to another user, as in a container.
_ANY_OWNER = ("-c", "safe.directory=*")


class Location(Struct, frozen=True):
    """Outside git, `root` is the directory itself and git's folders are empty."""

    directory: str
    root: str
    git_dir: str
    common_dir: str
    """The git directory that all worktrees share."""
    places: tuple[str, str]
    """The directory as it would be named in the main worktree, and as it is named here."""


class Checkout(Location, frozen=True):
    branch: str = ""
    """Empty where HEAD is detached."""
    head: str = ""
    is_unknown: bool = False
    """Git is missing, failed or did not answer."""

    @property
    def label(self) -> str:
        """What workstreams are filed under: the branch, or the worktree where there is none."""
        if self.branch or not self.common_dir:
            return self.branch
        parent, name = os.path.split(self.root)
        is_named_like_main = self.git_dir != self.common_dir and self.common_dir.endswith(f"/{name}/.git")
        if is_named_like_main:
            name = f"{os.path.basename(parent)}/{name}"
        return f"(detached in {name})"


def locate(directory: str, ignored_too: bool = False) -> Location:
    """A folder that its repository ignores is outside git, unless `ignored_too` says not to ask."""
    directory = os.path.realpath(directory)
    root, git_dir, common_dir = _by_variables(directory) or _by_marks(directory)
    main = common_dir.removesuffix("/.git") or root
    places = (main + directory.removeprefix(root), directory)
    if git_dir and directory != root and not ignored_too and _is_ignored(root, directory):
        return Location(directory, directory, "", "", places)
    return Location(directory, root, git_dir, common_dir, places)


def checkout_of(directory: str) -> Checkout:
    location = locate(directory)
    if not location.git_dir:
        return Checkout(**asdict(location))
    reference = answer(location.root, *_ANY_OWNER, "symbolic-ref", "--quiet", "HEAD")
    head = answer(location.root, *_ANY_OWNER, "rev-parse", "--quiet", "--verify", "HEAD")
    branch = (reference or _branch_to_return_to(location.git_dir)).removeprefix("refs/heads/")
    return Checkout(**asdict(location), branch=branch, head=head, is_unknown=not (reference or head))


def _by_variables(directory: str) -> tuple[str, str, str] | None:
    if not any(map(os.environ.get, _LOCATING_VARIABLES)):
        return None
    found = _ask_for_folders(os.getcwd())
    return found if found and Path(directory).is_relative_to(found[0]) else None


def _by_marks(directory: str) -> tuple[str, str, str]:
    """The root, its git directory, and the common one. The directory need not exist any more."""
    for folder in map(str, (directory, *Path(directory).parents)):
        mark = os.path.join(folder, ".git")
        if os.path.isfile(f"{mark}/HEAD"):
            return folder, mark, os.path.realpath(mark)
        if os.path.isfile(mark) and (found := _ask_for_folders(folder)):  # A linked worktree, or a submodule.
            return folder, found[1], found[2]
        if common_dir := _behind_jujutsu(folder):
            return folder, "", common_dir
    return directory, "", ""


def _ask_for_folders(directory: str) -> tuple[str, str, str] | None:
    lines = answer(directory, *_ANY_OWNER, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir").split("\n")
    if len(lines) != 3:
        return None
    root, git_dir, common_dir = (os.path.realpath(os.path.join(directory, line)) for line in lines)
    return root, git_dir, common_dir


def _behind_jujutsu(directory: str) -> str:
    """A jj workspace is no git worktree, but all workspaces of a repository share one git directory."""
    repository = f"{directory}/.jj/repo"
    if not os.path.exists(repository):
        return ""
    store = os.path.join(directory, ".jj", _line_of(repository) or "repo", "store")
    return os.path.realpath(os.path.join(store, _line_of(f"{store}/git_target")))


@cache
def _is_ignored(root: str, directory: str) -> bool:
    """The second question spares a folder that has tracked files. It reads the index, which is slow."""
    path = f"./{os.path.relpath(directory, root)}"
    return bool(answer(root, "check-ignore", "--no-index", "--", path) and answer(root, "check-ignore", "--", path))


def _branch_to_return_to(git_dir: str) -> str:
    name = next(filter(None, (_line_of(f"{git_dir}/{name}") for name in _RETURN_FILES)), "")
    is_commit = len(name) >= 40 and not name.strip("0123456789abcdef")
    return "" if is_commit or " " in name else name


def _line_of(path: str) -> str:
    try:
        return os.fsdecode(Path(path).read_bytes()).strip()
    except OSError:
        return ""
