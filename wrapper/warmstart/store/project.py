"""A project's place in the store."""

from __future__ import annotations

import os

from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.settings import Settings
from warmstart.store import layout, prepared
from warmstart.store.erased import Erased
from warmstart.store.identity import claim_id, kept_id, project_id
from warmstart.system import files
from warmstart.system.checkout import Checkout
from warmstart.system.lock import PATIENCE, Lock


class Project:
    """A project as seen from one of its checkouts. Nothing is written until `create`."""

    def __init__(self, home: Home, directory: str | None = None, known_id: str = "") -> None:
        self.home = home
        self.checkout = Checkout(directory or working_directory())
        self.settings = Settings(home, *self.checkout.places)
        self.id = known_id or project_id(home, self.checkout)
        self._about = files.read(f"{self.folder}/project.json", {"root": str})
        self.read_prepared()

    def read_prepared(self) -> None:
        self.prepared = prepared.read(self.folder)
        self.erased = Erased(self.prepared.erasures)
        self.checkout.branch = self.erased.scrubbed(self.checkout.branch)

    @property
    def folder(self) -> str:
        return f"{self.home.projects}/{self.id}"

    def create(self) -> None:
        if self.checkout.common_dir:
            # A folder that had sessions before `git init` keeps them.
            self.id = claim_id(self.home, self.checkout, self.id if self._about else files.new_id())
        about = {"root": self.checkout.root, "git": self.checkout.common_dir}
        about["claimed"] = self.id if kept_id(self.checkout.common_dir) == self.id else ""
        if not self._about or any(self._about.get(key) != value for key, value in about.items()):
            self._about = about
            files.write(f"{self.folder}/project.json", about, durable=False)

    def needs_upkeep(self) -> bool:
        """Whether its store must be upgraded or restored, or a derived file written again."""
        if layout.stale(self.folder) or layout.lacks_database(self.folder):
            return True
        return not self.prepared.document and os.path.exists(f"{self.folder}/{layout.DATABASE}")

    def ensure_on(self) -> None:
        if not self.settings.enabled:
            fix = f"To turn it on, change `enabled` in {self.home.settings_file}"
            raise WarmstartError(f"warmstart is turned off for {self.checkout.directory}", fix)

    def checkout_at(self, directory: str) -> Checkout | None:
        """None unless the directory is there, and belongs to this project."""
        if not os.path.isdir(directory) or project_id(self.home, checkout := Checkout(directory)) != self.id:
            return None
        checkout.branch = self.erased.scrubbed(checkout.branch)
        return checkout

    @property
    def last_work_below(self) -> str:
        """The repository inside this one's folder in which a session that was started here last worked."""
        return str((files.read(f"{self.folder}/below.json", {"root": str}) or {"root": ""})["root"])

    def note_work_below(self, root: str) -> None:
        files.write(f"{self.folder}/below.json", {"root": root}, durable=False)

    def lock(self, patience: float = PATIENCE) -> Lock:
        return Lock(self.folder, patience)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise WarmstartError("the working directory has been deleted", "Change to one that exists.") from None


def stored_project(home: Home, known_id: str) -> Project | None:
    """Seen from the checkout where it was last used."""
    about = files.read(f"{home.projects}/{known_id}/project.json", {"root": str}) if files.is_id(known_id) else None
    return Project(home, about["root"], known_id) if about else None


def all_projects(home: Home) -> list[Project]:
    return list(filter(None, (stored_project(home, name) for name in files.stems(home.projects))))
