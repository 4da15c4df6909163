"""A project's place in the store."""

from __future__ import annotations

import os

from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.settings import Settings
from warmstart.store.erased import Erased
from warmstart.system import files
from warmstart.system.checkout import Checkout
from warmstart.system.lock import PATIENCE, Lock

ID_FILE = "warmstart-id"


class Project:
    """A project as seen from one of its checkouts. Nothing is written until `create`."""

    def __init__(self, home: Home, directory: str | None = None, known_id: str = "") -> None:
        self.home = home
        self.checkout = Checkout(directory or working_directory())
        self.settings = Settings(home, *self.checkout.places)
        self.id = known_id or project_id(self.checkout)
        self._about = files.read(f"{self.folder}/project.json", {"root": str})
        self.erased = Erased(self.folder)
        self.checkout.branch = self.erased.scrubbed(self.checkout.branch)

    @property
    def folder(self) -> str:
        return f"{self.home.projects}/{self.id}"

    def create(self) -> None:
        if self.checkout.common_dir:
            # A folder that had sessions before `git init` keeps them.
            self.id = _claim_id(self.checkout, self.id if self._about else files.new_id())
        if not self._about or self._about["root"] != self.checkout.root:
            self._about = {"root": self.checkout.root}
            files.write(f"{self.folder}/project.json", self._about, durable=False)

    def ensure_on(self) -> None:
        if not self.settings.enabled:
            fix = f"To turn it on, change `enabled` in {self.home.settings_file}"
            raise WarmstartError(f"warmstart is turned off for {self.checkout.directory}", fix)

    def checkout_at(self, directory: str) -> Checkout | None:
        """None unless the directory is there, and belongs to this project."""
        if not os.path.isdir(directory) or project_id(checkout := Checkout(directory)) != self.id:
            return None
        checkout.branch = self.erased.scrubbed(checkout.branch)
        return checkout

    def lock(self, patience: float = PATIENCE) -> Lock:
        return Lock(self.folder, patience)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise WarmstartError("the working directory has been deleted", "Change to one that exists.") from None


def all_projects(home: Home) -> list[Project]:
    """Each project, seen from the checkout where it was last used."""
    ids = filter(files.is_id, files.stems(home.projects))
    about = {name: files.read(f"{home.projects}/{name}/project.json", {"root": str}) for name in ids}
    return [Project(home, found["root"], name) for name, found in about.items() if found]


def project_id(checkout: Checkout) -> str:
    """The id in git's common directory, which survives a move and spans worktrees; else one made from the path."""
    if checkout.common_dir:
        try:
            with open(f"{checkout.common_dir}/{ID_FILE}", "rb") as file:
                if files.is_id(kept := file.read(64).decode(errors="replace").strip()):
                    return kept
        except OSError:
            pass
    import hashlib

    return hashlib.sha256(os.fsencode(checkout.common_dir.removesuffix("/.git") or checkout.root)).hexdigest()[:16]


def _claim_id(checkout: Checkout, wanted: str) -> str:
    """Link, not rename: of several first launches at once, one must win and the others must see its id."""
    path = f"{checkout.common_dir}/{ID_FILE}"
    if not os.path.exists(path):
        proposal = f"{path}.{files.new_id()}"
        try:
            files.write_bytes(proposal, f"{wanted}\n".encode(), mode=0o644)
            try:
                os.link(proposal, path)
            finally:
                files.remove(proposal)
        except OSError:
            pass  # Somebody was first, or the repository is read-only and its path must do.
    return project_id(checkout)
