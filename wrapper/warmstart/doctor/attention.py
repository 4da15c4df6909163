"""What keeps the next launch in a project from going well. Unlike doctor's checks, these run no other program."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from warmstart import adapters
from warmstart.briefing.parts import repository_files
from warmstart.briefing.trust import Trust
from warmstart.home import Home
from warmstart.launcher import ways
from warmstart.launcher.program import is_shim
from warmstart.launcher.request import is_bypassed
from warmstart.messages import count, shell_word
from warmstart.store import launches, unread
from warmstart.store.project import Project
from warmstart.system import documents


class Concern(NamedTuple):
    problem: str
    command: str


def concerns_of(project: Project) -> list[Concern]:
    return [*_about_settings(project), *_about_shims(project.home), *_about_store(project), *_about_trust(project)]


def _about_settings(project: Project) -> Iterator[Concern]:
    edit = f"${{EDITOR:-vi}} {shell_word(project.home.settings_file)}"
    for problem in project.settings.problems:
        yield Concern(problem, edit)
    if is_bypassed():
        yield Concern("warmstart is turned off in this shell.", "unset WARMSTART")
    if not project.settings.enabled:
        by_variable = "WARMSTART_ENABLED" in os.environ
        yield Concern("warmstart is turned off here, by `enabled`.", "unset WARMSTART_ENABLED" if by_variable else edit)


def _about_shims(home: Home) -> Iterator[Concern]:
    installed = [cli for cli in adapters.names() if adapters.installed(home, cli)]
    if missing := [cli for cli in installed if not os.path.exists(f"{home.bin}/{cli}")]:
        yield Concern(f"There is no shim for {', '.join(missing)}, and so no briefing.", "warmstart setup")
    elif passed := [cli for cli in installed if not is_shim(shutil.which(cli) or "")]:
        yield Concern(f"This shell runs {', '.join(passed)} without us. Open a new shell, or run:", "agent doctor")
    for cli in installed:
        if ways.ANY in ways.refused(home, adapters.load(cli)):
            yield Concern(f"{cli} refused what we add, so it gets no briefing.", "agent setup --ask-again")


def _about_store(project: Project) -> Iterator[Concern]:
    waiting = [launch for launch in launches.pending(project.folder) if not launch.is_live()]
    if waiting := waiting + unread.waiting(project.folder):
        yield Concern(f"{count(len(waiting), 'session')} could not be saved yet.", "agent doctor")
    if any(Path(project.folder).glob(f"*{documents.DAMAGED}*")):
        yield Concern("A damaged file of the store was set aside, and rebuilt.", "agent doctor")


def _about_trust(project: Project) -> Iterator[Concern]:
    trust = Trust(project)
    root = project.checkout.root
    if root == os.path.realpath(project.home.config):
        return
    if names := [os.path.relpath(path, root) for path in repository_files(project) if trust.text_of(path) is None]:
        listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
        yield Concern(f"The briefing leaves out {listed} until you have read and approved that.", "agent trust")
