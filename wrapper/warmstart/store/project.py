"""A project's place in the store."""

import os
from pathlib import Path

from msgspec.structs import replace

from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.launcher import files
from warmstart.settings import Settings
from warmstart.store import layout, recent
from warmstart.store.erased import Erased
from warmstart.store.identity import claim_id, id_file_mark, kept_id, project_id
from warmstart.store.launches import Launch
from warmstart.system import documents
from warmstart.system.checkout import Checkout, checkout_of, locate
from warmstart.system.lock import PATIENCE, Lock
from warmstart.system.project_type import package_of


class Project:
    """A project as seen from one of its checkouts. Nothing is written until `create`."""

    def __init__(self, home: Home, directory: str | None = None, known_id: str = "") -> None:
        self.home = home
        self.checkout = checkout_of(directory or files.working_directory())
        self.settings = Settings(home, *self.checkout.places)
        self.id = known_id or project_id(home, self.checkout)
        self._about = documents.read(f"{self.folder}/project.json", {"root": str})
        self.read_recent()

    def read_recent(self) -> None:
        self.recent = recent.read(self.folder)
        self.erased = Erased(self.recent.erasures)
        self.checkout = self.as_known(self.checkout)

    def as_known(self, checkout: Checkout) -> Checkout:
        """Without erased text. If git did not answer, the checkout is taken to be where the last work there left it."""
        last = next((card for card in self.recent.cards if card.root == checkout.root), None)
        if checkout.is_unknown and last and not last.branch.startswith("("):
            checkout = replace(checkout, branch=last.branch, head=last.head)
        return replace(checkout, branch=self.erased.scrubbed(checkout.branch))

    def continued(self, now: float, checkout: Checkout | None = None) -> tuple[str, float]:
        """The id of the workstream that a session is given unless it names one, and until when that holds."""
        checkout = checkout or self.checkout
        package = package_of(checkout.directory, checkout.root)
        return self.recent.continued(checkout.label, checkout.head, checkout.root, package, now)

    @property
    def folder(self) -> str:
        return f"{self.home.projects}/{self.id}"

    def create(self) -> None:
        if self.checkout.common_dir:
            # A folder that had sessions before `git init` keeps them.
            self.id = claim_id(self.home, self.checkout, self.id if self._about else files.new_id())
        about = {"root": self.checkout.root, "git": self.checkout.common_dir}
        about["claimed"] = self.id if kept_id(self.checkout.common_dir) == self.id else ""
        about["original"] = (self._about or {}).get("original") or id_file_mark(self.checkout.common_dir)
        if not self._about or any(self._about.get(key) != value for key, value in about.items()):
            self._about = about
            documents.write(f"{self.folder}/project.json", about, durable=False)

    def note_move(self) -> None:
        """Else a copy that is made from now on would pass for the repository that has moved."""
        last = (self._about or {}).get("git")
        if last and self.checkout.common_dir and last != self.checkout.common_dir:
            self.create()

    def needs_upkeep(self) -> bool:
        """Whether its store must be upgraded or restored, or a derived file written again."""
        if layout.stale(self.folder) or layout.lacks_database(self.folder):
            return True
        return not self.recent.is_known and os.path.exists(f"{self.folder}/{layout.DATABASE}")

    def ensure_on(self) -> None:
        if not self.settings.enabled:
            fix = f"To turn it on, change `enabled` in {self.home.settings_file}"
            raise WarmstartError(f"warmstart is turned off for {self.checkout.directory}", fix)

    def checkout_at(self, directory: str) -> Checkout | None:
        """None unless the directory is there, and belongs to this project."""
        if not os.path.isdir(directory) or project_id(self.home, locate(directory)) != self.id:
            return None
        return self.as_known(checkout_of(directory))

    @property
    def last_work_below(self) -> str:
        """The repository inside this one's folder in which a session that was started here last worked."""
        return str((documents.read(f"{self.folder}/below.json", {"root": str}) or {"root": ""})["root"])

    def note_work_below(self, root: str) -> None:
        documents.write(f"{self.folder}/below.json", {"root": root}, durable=False)

    def lock(self, patience: float = PATIENCE) -> Lock:
        return Lock(self.folder, patience)


def project_of_launch(home: Home, launch: Launch) -> Project:
    """A launch in the folder above a repository can be given that repository's work, and is then seen from there."""
    header = launch.header
    directory = header.directory if Path(header.directory).is_relative_to(header.root) else header.root
    return Project(home, directory, Path(launch.project_folder).name)


def stored_project(home: Home, known_id: str) -> Project | None:
    """Seen from the checkout where it was last used."""
    about = documents.read(f"{home.projects}/{known_id}/project.json", {"root": str}) if files.is_id(known_id) else None
    return Project(home, about["root"], known_id) if about else None


def all_projects(home: Home) -> list[Project]:
    return list(filter(None, (stored_project(home, name) for name in files.stems(home.projects))))


def project_above(project: Project) -> Project | None:
    """Outside git, where each folder is a project: the nearest folder above that has work, if this one has none."""
    if project.checkout.common_dir or project.recent.cards:
        return None
    for folder in Path(project.checkout.root).parents:
        if folder == Path.home().resolve():  # Work there has no bearing on all that lies below it.
            break
        if os.path.isdir(f"{project.home.projects}/{project_id(project.home, locate(str(folder)))}"):
            above = Project(project.home, str(folder))
            if above.recent.cards and above.settings.enabled and not above.checkout.common_dir:
                return above
    return None
