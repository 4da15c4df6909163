"""Several people, each with a clone of one remote."""

import pytest

from support.user import User


class Colleague(User):
    is_below_pty = True

    @property
    def origin(self):
        return self.home.parent / "origin.git"

    def on_remote(self, remote=None):
        """All that can be reached from our refs, their ancestry included."""
        return self.run("sh", "-c", "git log -p --glob=refs/warmstart/ | cat", cwd=remote or self.origin).stdout

    def push(self, *args):
        """Returns all that it printed."""
        done = self.run("agent", "push", "--yes", *args)
        return done.stdout + done.stderr

    def pull(self, *args):
        return self.agent("pull", "--yes", *args)

    def rules(self, name="auth"):
        return [line[2:] for line in self.agent("show", name).partition("## Rules\n")[2].split("\n\n")[0].splitlines()]

    def plant_ref(self, workstream_id, entries):
        """Entries are a mode, a name and a text each. Returns the commit."""

        def git(*args, given=""):
            return self.run("git", *args, cwd=self.origin, stdin=given).stdout.strip()

        blobs = [(mode, git("hash-object", "-w", "--stdin", given=text), name) for mode, name, text in entries]
        tree = git("mktree", given="".join(f"{mode} blob {blob}\t{name}\n" for mode, blob, name in blobs))
        git("update-ref", f"refs/warmstart/{workstream_id}", commit := git("commit-tree", "-m", "x", tree))
        return commit


@pytest.fixture
def people(tmp_path, installation):
    made = [Colleague((tmp_path / name).resolve()) for name in ("ana", "ben", "cy")]
    made[0].run("git", "clone", "-q", "--bare", ".", tmp_path / "origin.git")
    for person in made:
        person.share(installation)
        person.git("config", "user.name", person.home.name)
        person.git("remote", "add", "origin", tmp_path / "origin.git")
    yield made
    for person in made:
        person.close()
