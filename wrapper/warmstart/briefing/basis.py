"""All that a plan is made from, in a form that the launcher can check quickly."""

import os
import time
from pathlib import Path
from typing import Any

from warmstart import adapters
from warmstart.briefing import layers, modes, other_work
from warmstart.capture import apps
from warmstart.home import PACKAGE, Home
from warmstart.launcher import files, journal, prepared
from warmstart.settings import NAMES
from warmstart.store import hook_history, identity, recent
from warmstart.store.project import Project
from warmstart.system import git, textfiles

_VARIABLES = ("HOME", "TZ", "GIT_DIR", "GIT_WORK_TREE", "WARMSTART_HOME", journal.VARIABLE)


def of_settings(home: Home) -> dict[str, Any]:
    """Enough for a folder in which we are turned off. It does not name the folder."""
    variables = [*_VARIABLES, *adapters.session_variables(), *(f"WARMSTART_{name.upper()}" for name in NAMES)]
    return {
        "since": time.time(),
        "until": time.time() + recent.STALE_SECONDS,
        "variables": {name: os.environ.get(name) for name in variables},
        "stamps": _stamps([home.settings_file, f"{PACKAGE}/launcher/start.py"]),
        "no_files": {},
        "git_question": [],
    }


def of_project(project: Project, cli: str) -> dict[str, Any]:
    """To be taken before the plan is made, so that a change in between makes it fail the check."""
    home = project.home
    checkout = project.checkout
    paths = [f"{home.bin}/agent", f"{home.data}/instincts.json", hook_history.path_of(home, adapters.load(cli))]
    paths += [f"{project.folder}/{name}" for name in (recent.FILE, "project.json", "below.json")]
    paths += adapters.instruction_files(checkout.root)
    paths += _sources_in(home.config, checkout.root, is_repository=False)
    paths += _sources_in(checkout.root, checkout.root, is_repository=True)
    paths += modes.files_in(PACKAGE).values()
    # A repository can appear in any folder above.
    paths += [f"{folder}/.git/HEAD" for folder in (checkout.directory, *Path(checkout.directory).parents)]
    if checkout.git_dir:
        paths += [f"{checkout.git_dir}/HEAD", f"{checkout.git_dir}/reftable/tables.list"]
    if checkout.common_dir:
        # The other work tells which of its branches have been deleted.
        branches = {card.branch for card in project.recent.cards[: other_work.MOST_LOOKED_AT + 1]} - {
            "",
            checkout.label,
        }
        names = [identity.ID_FILE, "config", "packed-refs", *(f"refs/heads/{branch}" for branch in sorted(branches))]
        paths += [f"{checkout.common_dir}/{name}" for name in names]
    basis = of_settings(home)
    basis["stamps"] |= _stamps(paths)
    basis["no_files"] = {f"{project.folder}/launches": journal.SUFFIX, f"{project.folder}/stale": ""}
    return basis


def of_apps(project: Project) -> dict[str, int]:
    return _stamps(apps.watched_paths(project))


def of_git(project: Project, is_large: bool) -> dict[str, Any]:
    """For a plan whose text says what git shows."""
    if not project.checkout.git_dir:
        return {}
    question = [project.checkout.root, *(("rev-parse", "HEAD") if is_large else git.STATUS)]
    return {"git_question": question, "git_checksum": prepared.git_checksum(question)}


def _sources_in(folder: str, root: str, is_repository: bool) -> list[str]:
    """The files that a folder gives to a briefing, and the folders in which more could appear."""
    paths = [folder, f"{folder}/contexts", *modes.files_in(folder).values()]
    paths += [path for found in layers.offered(folder, root, is_repository).values() for path in found]
    if rules := textfiles.entries(folder).get(layers.RULES):
        paths += [rules, *filter(os.path.isdir, textfiles.entries(rules).values())]
    return paths


def _stamps(paths: list[str]) -> dict[str, int]:
    return {path: files.stamp(path) for path in paths}
