"""The refs under refs/warmstart/ on one of the repository's remotes. Git does the transport and the credentials.

Objects go to a folder of our own, so no ref, object or file of the repository changes.
"""

import contextlib
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from warmstart.capture.folding import digest
from warmstart.errors import WarmstartError
from warmstart.launcher import files
from warmstart.launcher.git_process import answer
from warmstart.system.checkout import Checkout
from warmstart.text.redact import clean
from warmstart.text.suggestions import unknown

REFS = "refs/warmstart/"
MOST_BYTES, MOST_FILES = 64 << 20, 10_000
MOST_DOWNLOADED = 512 << 20
# In seconds. The long one is for a download, and for a person at a terminal, who may have to log in.
SHORT_TIMEOUT, LONG_TIMEOUT = 45, 300
_SLOWEST_BYTES_PER_SECOND = 100_000
# A bundle would be unpacked into our objects, and leave refs in the repository that point to nothing.
_SETTINGS = """
    fetch.unpackLimit=1 fetch.writeCommitGraph=false fetch.bundleURI= gc.auto=0 maintenance.auto=false
    http.lowSpeedLimit=1 http.lowSpeedTime=30
""".split()
# These tools check the project's files, and our ref has none. Each would fail where its config file is missing.
_NO_FILES_TO_CHECK = {"PRE_COMMIT_ALLOW_NO_CONFIG": "1", "HUSKY": "0", "LEFTHOOK": "0", "OVERCOMMIT_DISABLE": "1"}
_LINES_SHOWN = 20
_SHARE_A_FILE = "To share a file instead:  agent export"


class RefMovedError(WarmstartError):
    """Somebody else pushed first."""


def default_remotes(checkout: Checkout) -> list[str]:
    """The one that `git push` would use, and then the branch's upstream if that is another, as in a fork."""
    if not checkout.git_dir:
        raise WarmstartError(f"{checkout.root} is not a git repository", _SHARE_A_FILE)
    known = answer(checkout.root, "remote").split()
    keys = (f"branch.{checkout.branch}.pushRemote", "remote.pushDefault", f"branch.{checkout.branch}.remote")
    *for_pushing, upstream = (answer(checkout.root, "config", key) for key in keys)
    fallback = "origin" if "origin" in known else ""
    if len(known) == 1:
        fallback = known[0]
    chosen = next((name for name in (*for_pushing, upstream, fallback) if name not in ("", ".")), "")
    if not chosen and known:
        raise WarmstartError("git has no default remote here", f"Choose one by --remote: {', '.join(known)}")
    if not chosen:
        raise WarmstartError("this repository has no remote", "Add one:  git remote add origin URL")
    return [chosen, upstream] if upstream in known and upstream != chosen else [chosen]


@contextlib.contextmanager
def opened(checkout: Checkout, name: str, for_pushing: bool) -> Iterator["Remote"]:
    """With no name, the default."""
    with tempfile.TemporaryDirectory() as scratch:
        remote = Remote(checkout, name, scratch, for_pushing)
        try:
            yield remote
        finally:
            remote.forget_password()


class Remote:
    def __init__(self, checkout: Checkout, name: str, scratch: str, for_pushing: bool) -> None:
        self.checkout, self.scratch = checkout, scratch
        self.settings = list(_SETTINGS)
        self.runs_hooks = True
        self.said: list[str] = []
        """What the hooks, here and on the remote, printed at the last push."""
        self._objects: dict[str, str] = {}
        known = answer(checkout.root, "remote").split() if checkout.git_dir else []
        if name and known and name not in known:
            raise unknown("remote", name, known)
        self.name = name if name and known else default_remotes(checkout)[0]
        # By address, since by name git would also update the refs that track it.
        self.url = self._address(["--push"] if for_pushing else [], self.name in known)
        self.identity = digest(self._address([], self.name in known))
        """The same for a push and a pull. It is a digest, since an address may hold a password."""
        self._password_socket = f"{scratch}/password" if self.url.startswith(("http://", "https://")) else ""
        if self._password_socket:  # Git then asks once for all of our connections, and keeps the answer in memory.
            self.settings.append(f"credential.helper=cache --socket {shlex.quote(self._password_socket)}")
        os.mkdir(objects := f"{scratch}/objects")
        self._objects = {
            "GIT_OBJECT_DIRECTORY": objects,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": _listed(f"{checkout.common_dir}/objects"),
        }

    def _address(self, options: list[str], is_named: bool) -> str:
        url = self.name
        if is_named:
            url = os.fsdecode(self._git("remote", "get-url", *options, "--", self.name)).strip()
        path = os.path.join(self.checkout.root, url)
        return os.path.realpath(path) if os.path.exists(path) else url

    def __str__(self) -> str:
        return clean(self.url if self.name == self.url else f"{self.name} ({self.url})")

    def forget_password(self) -> None:
        if os.path.exists(self._password_socket):
            answer(self.checkout.root, "credential-cache", "--socket", self._password_socket, "exit")

    def tips(self, workstream_id: str = "*") -> dict[str, str]:
        """Each workstream's commit, by its id."""
        listed = self._git("ls-remote", "--refs", "--", self.url, REFS + workstream_id).decode(errors="replace")
        pairs = (line.split("\t")[::-1] for line in listed.splitlines())
        return {ref.removeprefix(REFS): commit for ref, commit in pairs if files.is_id(ref.removeprefix(REFS))}

    def fetch(self, workstream_ids: list[str]) -> None:
        options = "--quiet --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune --refmap= --stdin".split()
        self._git(
            "fetch", *options, "--", self.url, given="".join(f"{REFS}{wanted}\n" for wanted in workstream_ids).encode()
        )

    def read(self, commit: str) -> dict[str, bytes]:
        """The files of a commit that has been fetched."""
        entries = [
            line.split(None, 4) for line in self._git("ls-tree", "--full-tree", "-lz", commit).split(b"\0") if line
        ]
        if odd := [name for mode, *_, name in entries if mode != b"100644"]:
            raise WarmstartError(f"it has a folder or a link, which is none of ours: {os.fsdecode(odd[0][:80])}")
        check_size([int(entry[3]) for entry in entries])
        data = self._git("cat-file", "--batch=", given=b"".join(entry[2] + b"\n" for entry in entries))
        found, start = {}, 1
        for *_, size, name in entries:
            found[name.decode(errors="replace")] = data[start : start + int(size)]
            start += int(size) + 2
        return found

    def write(self, workstream_id: str, content: dict[str, bytes], tip: str) -> str:
        """Replaces `tip` with a commit that has no parent, so that what is left out leaves the ancestry too."""
        size = check_size(list(map(len, content.values())))
        for name, data in content.items():
            Path(self.scratch, name).write_bytes(data)
        paths = os.fsencode("".join(f"{self.scratch}/{name}\n" for name in content))
        blobs = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", given=paths).decode().split()
        listing = "".join(f"100644 blob {blob}\t{name}\n" for blob, name in zip(blobs, content, strict=True))
        tree = self._git("mktree", given=listing.encode()).decode().strip()
        commit = self._git("commit-tree", "-m", "warmstart push", tree).decode().strip()
        self._push(workstream_id, commit, tip, size)
        return commit

    def delete(self, workstream_id: str, tip: str) -> None:
        self._push(workstream_id, "", tip, 0)

    def committer(self) -> str:
        """The name and the address that git puts on our commit."""
        return self._git("var", "GIT_COMMITTER_IDENT").decode(errors="replace").rpartition(">")[0] + ">"

    def _push(self, workstream_id: str, commit: str, tip: str, size: int) -> None:
        """The pre-push hook sees our ref, but runs in an empty work tree, so it can check or change no file."""
        ref, empty = REFS + workstream_id, tempfile.mkdtemp(dir=self.scratch)
        hooks = os.path.join(self.checkout.root, os.fsdecode(self._git("rev-parse", "--git-path", "hooks")).strip())
        env = {
            "GIT_DIR": self.checkout.git_dir,
            "GIT_WORK_TREE": empty,
            "GIT_INDEX_FILE": f"{self.scratch}/index",
            # Whatever a hook writes must go to the repository's own objects.
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": _listed(self._objects["GIT_OBJECT_DIRECTORY"]),
            **_NO_FILES_TO_CHECK,
        }
        args = ["-c", f"core.hooksPath={hooks}", "push", "--quiet", "--porcelain", "--no-follow-tags"]
        args += ["--recurse-submodules=no", f"--force-with-lease={ref}:{tip}"]
        if not self.runs_hooks:
            args.append("--no-verify")
        timeout = _patience() + size // _SLOWEST_BYTES_PER_SECOND
        done = self._run([*args, "--", self.url, f"{commit}:{ref}"], "push", b"", env, empty, timeout)
        printed = _lines(done.stdout + done.stderr)
        self.said = [line for line in printed if not re.match(r"To \S|Done$|[ *+=-]\t", line)][-_LINES_SHOWN:]
        if not done.returncode:
            return
        refusal = next((line for line in printed if line.startswith("!\t")), "")
        if "(stale info)" in refusal or (refusal and self.tips(workstream_id).get(workstream_id, "") != tip):
            raise RefMovedError(f"somebody else changed it on {self.name} just now", "Try again.")
        ways_on = [_SHARE_A_FILE] if commit else []
        if not refusal and self.runs_hooks and os.access(f"{hooks}/pre-push", os.X_OK):
            ways_on.insert(0, "If your pre-push hook failed for lack of the project's files, add --no-verify")
        raise WarmstartError(f"the push to {self} failed:", *self.said, *ways_on)

    def _git(self, *args: str, given: bytes = b"") -> bytes:
        timeout = LONG_TIMEOUT if args[0] == "fetch" else _patience()
        done = self._run(list(args), args[0], given, self._objects, self.checkout.root, timeout)
        if done.returncode:
            said = _lines(done.stderr)[-_LINES_SHOWN:]
            is_huge = args[0] == "fetch" and any("signal 25" in line or "too large" in line for line in said)
            problem = f"the remote sent over {MOST_DOWNLOADED >> 20} MiB" if is_huge else f"git {args[0]} failed:"
            raise WarmstartError(problem, *said, _SHARE_A_FILE)
        return done.stdout

    def _run(
        self, args: list[str], doing: str, given: bytes, env: dict[str, str], folder: str, timeout: float
    ) -> subprocess.CompletedProcess[bytes]:
        argv = ["git", *(word for setting in self.settings for word in ("-c", setting)), *args]
        limit = _limit_downloads if doing == "fetch" else None
        # Files, since the helper that keeps the password would hold a pipe open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                argv,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=errors,
                env=os.environ | env,
                preexec_fn=limit,
            )
            try:
                process.communicate(given, timeout)
            except subprocess.TimeoutExpired:
                _kill_with_children(process)
                raise WarmstartError(
                    f"git {doing} did not end in {timeout:.0f} s, and was stopped",
                    f"Check the connection, and try again. {_SHARE_A_FILE}",
                ) from None
            out.seek(0)
            errors.seek(0)
            return subprocess.CompletedProcess(argv, process.returncode, out.read(), errors.read())


def check_size(sizes: list[int]) -> int:
    """Returns their sum."""
    if sum(sizes) > MOST_BYTES or len(sizes) > MOST_FILES:
        raise WarmstartError(f"it is over the limit of {MOST_BYTES >> 20} MiB or {MOST_FILES:,} files")
    return sum(sizes)


def _patience() -> int:
    return LONG_TIMEOUT if sys.stdin and sys.stdin.isatty() else SHORT_TIMEOUT


def _lines(output: bytes) -> list[str]:
    return [line.rstrip() for line in clean(output.decode(errors="replace")).splitlines() if line.strip()]


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    """It has no process group of its own, since it must be able to ask on the terminal."""
    parent = psutil.Process(process.pid)
    for member in [parent, *parent.children(recursive=True)]:  # The parent first, or it would start another child.
        with contextlib.suppress(psutil.Error):
            member.kill()
    process.wait()


def _limit_downloads() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_DOWNLOADED, MOST_DOWNLOADED))


def _listed(path: str) -> str:
    """Quoted, since a colon would end it."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
