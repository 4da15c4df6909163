"""Is warmstart in place, and did it work last time?"""

import os
import platform
import shlex
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from warmstart import adapters
from warmstart.actions.summarising import attempts_of
from warmstart.doctor.clis import VERSION_TIMEOUT, check_launches, check_programs
from warmstart.doctor.finding import Finding
from warmstart.doctor.shell import check_shell
from warmstart.home import Home
from warmstart.messages import age, count
from warmstart.store import launches, workstreams
from warmstart.store.project import Project
from warmstart.system import documents, errorlog, subprocesses

ERROR_DAYS = 7


def check_installation(home: Home) -> Iterator[Finding]:
    yield Finding("version", "ok", f"warmstart {version('warmstart')}, Python {platform.python_version()}")
    missing = [name for name in ("warmstart", *adapters.offered(home)) if not os.access(f"{home.bin}/{name}", os.X_OK)]
    if missing:
        yield Finding("shims", "problem", f"{home.bin} lacks {', '.join(missing)}", "Run: warmstart setup")
    elif subprocesses.output_of([f"{home.bin}/warmstart", "--version"], VERSION_TIMEOUT) is None:
        yield Finding(
            "shims", "problem", "their Python does not start, so they only pass through", "Run: warmstart setup"
        )
    else:
        yield Finding("shims", "ok", home.bin)
        yield from check_shell(home)
    yield from check_programs(home)
    yield _permissions(home)
    yield from _leftovers(home)


def check_project(project: Project) -> Iterator[Finding]:
    for problem in project.settings.problems:
        yield Finding("settings", "problem", problem, "Correct it, or remove it to get the default.")
    if not project.settings.enabled or os.environ.get("WARMSTART"):
        fix = f"Unset WARMSTART and WARMSTART_ENABLED, and look for `enabled` in {project.home.settings_file}."
        yield Finding("settings", "note", "warmstart may be turned off here", fix)
    yield from check_launches(project)
    yield from _summaries(project)
    if unknown := set(project.settings.clis.replace(",", " ").split()).difference(adapters.names()):
        yield Finding("settings", "problem", f"`clis` names {min(unknown)}", f"Use: {', '.join(adapters.names())}")
    if stuck := [launch for launch in launches.pending(project.folder) if not launch.is_live()]:
        fix = f"Free some disk space, and see {project.home.error_log}. Each command tries again."
        yield Finding("last capture", "problem", f"{count(len(stuck), 'session')} could not be saved yet", fix)
    elif known := workstreams.load_all(project.folder):
        yield Finding(
            "last capture", "ok", f"{known[0].name} v{known[0].version}, {age(time.time() - known[0].active)}"
        )
    else:
        yield Finding("last capture", "note", "none in this project yet", "To bring in past sessions: agent import")


def _summaries(project: Project) -> Iterator[Finding]:
    latest = workstreams.load_all(project.folder)[:5]
    attempts = [attempt for workstream in latest for attempt, _ in attempts_of(workstream)]
    if failed := max((tried for tried in attempts if tried.problem), key=lambda tried: tried.at, default=None):
        detail = f"the last failure, {age(time.time() - failed.at)}: {failed.problem}"
        yield Finding("summaries", "note", detail, "The handoff stands without it. To try again: agent refine")


def _permissions(home: Home) -> Finding:
    store = Path(home.projects)
    paths = [store, *store.rglob("*")] if store.exists() else []
    quoted = shlex.quote(home.projects)
    if closed := [
        path for path in (Path(home.data), *paths) if path.exists() and not os.access(path, os.R_OK | os.W_OK)
    ]:
        return Finding(
            "permissions", "problem", f"cannot write {closed[0]}", f"Run: chmod -R u+rwX {shlex.quote(home.data)}"
        )
    if exposed := [path for path in paths if path.exists() and path.stat().st_mode & 0o077]:
        return Finding("permissions", "problem", f"others can read {exposed[0]}", f"Run: chmod -R go-rwx {quoted}")
    return Finding("permissions", "ok", "only you can read the store")


def _leftovers(home: Home) -> Iterator[Finding]:
    if damaged := sorted(Path(home.projects).rglob(f"*{documents.DAMAGED}*")):
        detail = f"{count(len(damaged), 'damaged file')} set aside, such as {damaged[0]}"
        yield Finding(
            "store", "note", detail, "What could be rebuilt has been. Delete them once the handoff looks right."
        )
    since = time.strftime("%Y-%m-%d", time.localtime(time.time() - ERROR_DAYS * 86400))
    if errors := [line for line in errorlog.summaries(home.error_log) if line >= since]:
        detail = f"{count(len(errors), 'error')} this week, the last: {errors[-1]}"
        yield Finding("error log", "note", detail, f"Read {home.error_log}, and delete it when you are done.")
