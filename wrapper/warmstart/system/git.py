"""Asks git what is committed, pushed and changed in a checkout, with a deadline."""

import os
import select
import time

from warmstart.handoff.snapshot import Commit, Snapshot, Status
from warmstart.launcher.git_process import MOST_BYTES, GitProcess
from warmstart.system.checkout import Checkout

MOST_COMMITS = 8
MOST_FILES = 100
# About 5,000 files. Git looks at each one, which would take longer than the rest of a launch.
_LARGE_INDEX = 400_000
STATUS = ("status", "--porcelain=v2", "--branch", "--untracked-files=normal", "-z")
_LOG = (
    "log",
    f"-{MOST_COMMITS}",
    "--first-parent",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--format=%H %ct %s",
    "-z",
    "HEAD",
    "--",
)
# How many fields stand before the path, in each kind of status entry.
_FIELDS = {b"1": 8, b"2": 9, b"u": 10, b"?": 1}


class Inquiry:
    """Starts git at once. `known` is an earlier snapshot, whose commits need not be asked for again."""

    def __init__(self, checkout: Checkout, known: Snapshot | None = None, hurried: bool = False) -> None:
        self.checkout = checkout
        self._commits = known["commits"] if known and known["head"] == checkout.head else []
        self._problem = "" if checkout.git_dir else "no_repository"
        self._runs: dict[str, GitProcess] = {}
        if hurried and not self._problem and is_large(checkout, known):
            self._problem = "large"
        try:
            if not self._problem:
                self._runs["status"] = GitProcess(checkout.root, STATUS)
            if checkout.head and not self._commits:
                self._runs["log"] = GitProcess(checkout.root, _LOG)
        except OSError:
            self._problem = "absent"

    def wait(self, patience: float) -> bool:
        """Whether git has answered."""
        deadline = time.monotonic() + patience
        while waiting := {run.fd: run for run in self._runs.values() if not run.is_over}:
            if not (ready := select.select(list(waiting), [], [], max(0, deadline - time.monotonic()))[0]):
                return False
            for fd in ready:
                waiting[fd].read()
        return True

    def snapshot(self, patience: float) -> Snapshot:
        """Ends the inquiry."""
        self.wait(patience)
        answers = {name: run.end() for name, run in self._runs.items()}
        status = _status(answers["status"], self.checkout.root) if answers.get("status") else None
        problem = self._problem
        if not problem and not status:
            problem = "failed" if self._runs["status"].is_over else "slow"
        commits = self._commits or _commits(answers.get("log", b""))
        return {**unasked(self.checkout), "commits": commits, "status": status, "problem": problem}


def unasked(checkout: Checkout) -> Snapshot:
    """Only the branch and the commit."""
    problem = "unasked" if checkout.git_dir else "no_repository"
    root, branch, head = checkout.root, checkout.branch, checkout.head
    return {"root": root, "branch": branch, "head": head, "commits": [], "status": None, "problem": problem}


def is_large(checkout: Checkout, known: Snapshot | None) -> bool:
    """Whether `git status` would take longer than the rest of a launch."""
    if known and known["status"] and known["status"]["is_cut"]:
        return True
    index = f"{checkout.git_dir}/index"
    return os.path.isfile(index) and os.path.getsize(index) > _LARGE_INDEX


def _commits(output: bytes) -> list[Commit]:
    entries = (entry.split(" ", 2) for entry in output.decode(errors="replace").split("\0"))
    whole = (fields for fields in entries if len(fields) == 3 and fields[1].isdecimal())
    return [{"id": commit, "at": int(at), "subject": subject[:200]} for commit, at, subject in whole]


def _status(output: bytes, root: str) -> Status:
    is_cut = len(output) >= MOST_BYTES
    status: Status = {"upstream": "", "ahead": -1, "behind": 0, "files": [], "count": 0, "is_cut": is_cut}
    entries = iter(output.split(b"\0")[:-1])
    for entry in entries:
        if entry.startswith(b"# branch.upstream "):
            status["upstream"] = entry.split(b" ", 2)[2].decode(errors="replace")
        elif entry.startswith(b"# branch.ab "):
            status["ahead"], status["behind"] = (abs(int(number)) for number in entry.split()[2:])
        elif fields := _FIELDS.get(entry[:1]):
            status["count"] += 1
            if status["count"] <= MOST_FILES:
                path = entry.split(b" ", fields)[-1]
                at, is_conflict = _modified(os.fsencode(root) + b"/" + path), entry[:1] == b"u"
                status["files"].append({"path": path.decode(errors="replace"), "at": at, "is_conflict": is_conflict})
            if entry[:1] == b"2":
                next(entries, None)  # Its name before it was renamed.
    return status


def _modified(path: bytes) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0
