"""Deletes all that warmstart has written. WARMSTART_HOME can be any folder, so only our own names in it go."""

import contextlib
import os
import shutil
from pathlib import Path

from warmstart import adapters
from warmstart.capture import portable
from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.launcher import files
from warmstart.store import identity, launches
from warmstart.store.project import all_projects

_FILES = """
    lock instincts.json instincts.json.damaged-* errors.log errors.log.1 startup-files.json summaries-offered
    import-offered
""".split()
_FOR_EACH_CLI = ("hooks/{}.json", "last-launches/{}.json", "limits/{}.json", "limits/{}", "refused/{}")


def ensure_idle(home: Home) -> None:
    for name in files.stems(home.projects):
        if files.is_id(name) and (running := launches.running(f"{home.projects}/{name}")):
            raise WarmstartError(f"a session is still running in {running[0].header.directory}", "Quit it first.")


def purge(home: Home) -> list[str]:
    """Returns those of our folders that still hold something, such as the user's own instruction files."""
    for project in all_projects(home):
        with contextlib.suppress(OSError):
            for workstream_id in files.stems(f"{project.folder}/workstreams"):
                portable.remove_state_file(project, workstream_id)
            if identity.kept_id(project.checkout.common_dir) == project.id:
                files.remove(f"{project.checkout.common_dir}/{identity.ID_FILE}")
    files.remove(home.settings_file)
    for path in _our_paths(home):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for folder in (
        *(f"{home.data}/{os.path.dirname(name)}" for name in _FOR_EACH_CLI),
        home.projects,
        home.data,
        home.config,
    ):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    return [folder for folder in dict.fromkeys([home.data, home.config]) if os.path.isdir(folder)]


def _our_paths(home: Home) -> list[Path]:
    data = Path(home.data)
    paths = [path for pattern in _FILES for path in data.glob(pattern)]
    paths += [Path(home.projects, name) for name in files.stems(home.projects) if files.is_id(name)]
    paths += [data / name.format(cli) for name in _FOR_EACH_CLI for cli in adapters.names()]
    # The environments that install.sh made.
    return paths + [command.parent.parent for command in data.glob("python-??????/bin/warmstart")]
