"""The refs under refs/warmstart/ on one of the repository's remotes. Git does the transport and the credentials.

Objects go to a folder of our own, so no ref, object or file of the repository changes.
"""

import os
import resource
import subprocess
from pathlib import Path

from warmstart.errors import WarmstartError, unknown
from warmstart.system import files
from warmstart.system.checkout import Checkout
from warmstart.text.redact import clean

REFS = "refs/warmstart/"
MOST_BYTES, MOST_FILES = 64 << 20, 10_000
MOST_DOWNLOADED = 512 << 20
TIMEOUT = 300
_SETTINGS = """
    fetch.unpackLimit=1 fetch.writeCommitGraph=false gc.auto=0 maintenance.auto=false http.lowSpeedLimit=1
    http.lowSpeedTime=30
""".split()


class Remote:
    def __init__(self, checkout: Checkout, name: str, scratch: str, for_pushing: bool) -> None:
        if not checkout.git_dir:
            raise WarmstartError(f"{checkout.root} is not a git repository", "To share a file instead:  agent export")
        self.root, self.scratch, self.env = checkout.root, scratch, {}
        if not (known := self._git("remote").decode().split()):
            raise WarmstartError("this repository has no remote", "Add one:  git remote add origin URL")
        if name and name not in known:
            raise unknown("remote", name, known)
        upstream = self._git("config", "--default=", f"branch.{checkout.branch}.remote").decode().strip()
        self.name = next(one for one in (name, upstream, "origin", known[0]) if one in known)
        # By address, since by name git would also update the refs that track it.
        self.url = os.fsdecode(self._git("remote", "get-url", *["--push"] * for_pushing, "--", self.name)).strip()
        os.mkdir(objects := f"{scratch}/objects")
        self.env = {
            "GIT_OBJECT_DIRECTORY": objects,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": _listed(f"{checkout.common_dir}/objects"),
        }

    def __str__(self) -> str:
        return f"{self.name} ({clean(self.url)})"

    def tips(self, workstream_id: str = "*") -> dict[str, str]:
        """Each workstream's commit, by its id."""
        listed = self._git("ls-remote", "--refs", "--", self.url, REFS + workstream_id).decode(errors="replace")
        pairs = (line.split("\t")[::-1] for line in listed.splitlines())
        return {ref.removeprefix(REFS): commit for ref, commit in pairs if files.is_id(ref.removeprefix(REFS))}

    def fetch(self, workstream_ids: list[str]) -> None:
        options = "--quiet --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune --refmap= --stdin".split()
        self._git("fetch", *options, "--", self.url, given="".join(f"{REFS}{one}\n" for one in workstream_ids).encode())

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

    def write(self, workstream_id: str, content: dict[str, bytes], parent: str) -> None:
        """Never forced, so it fails if the ref has moved on from `parent`."""
        check_size(list(map(len, content.values())))
        for name, data in content.items():
            Path(self.scratch, name).write_bytes(data)
        paths = os.fsencode("".join(f"{self.scratch}/{name}\n" for name in content))
        blobs = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", given=paths).decode().split()
        listing = "".join(f"100644 blob {blob}\t{name}\n" for blob, name in zip(blobs, content, strict=True))
        tree = self._git("mktree", given=listing.encode()).decode().strip()
        commit = self._git("commit-tree", "-m", "warmstart push", *["-p", parent] * bool(parent), tree).decode().strip()
        self._push(f"{commit}:{REFS}{workstream_id}")

    def delete(self, workstream_id: str) -> None:
        self._push(f":{REFS}{workstream_id}")

    def _push(self, refspec: str) -> None:
        """The repository's own hooks run, and whatever they write must go to its own objects."""
        env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": _listed(self.env["GIT_OBJECT_DIRECTORY"])}
        self._git("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", self.url, refspec, env=env)

    def _git(self, *args: str, given: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        argv = ["git", "-C", self.root, *(word for setting in _SETTINGS for word in ("-c", setting)), *args]
        limit = _limit_downloads if args[0] == "fetch" else None
        try:
            done = subprocess.run(
                argv,
                input=given,
                capture_output=True,
                env=os.environ | (env or self.env),
                timeout=TIMEOUT,
                preexec_fn=limit,
            )
        except subprocess.TimeoutExpired:
            raise WarmstartError(f"git {args[0]} did not end in {TIMEOUT} s", "Check the connection.") from None
        if done.returncode:
            said = clean(done.stderr.decode(errors="replace")).strip().splitlines()[-8:]
            is_huge = limit and any("signal 25" in line or "too large" in line for line in said)
            raise WarmstartError(
                f"the remote sent over {MOST_DOWNLOADED >> 20} MiB" if is_huge else f"git {args[0]} failed:", *said
            )
        return done.stdout


def check_size(sizes: list[int]) -> None:
    if sum(sizes) > MOST_BYTES or len(sizes) > MOST_FILES:
        raise WarmstartError(f"it is over the limit of {MOST_BYTES >> 20} MiB or {MOST_FILES:,} files")


def _limit_downloads() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_DOWNLOADED, MOST_DOWNLOADED))


def _listed(path: str) -> str:
    """Quoted, since a colon would end it."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
