"""The project and the workstream that a command is about."""

import contextlib
import os
import sys
import time
from typing import Literal

import click

from warmstart.adapters.transcripts import Transcript
from warmstart.capture import apps
from warmstart.capture.catch_up import catch_up
from warmstart.cli import completion, output
from warmstart.errors import OnlyAPersonError, UsageError, WarmstartError, describe
from warmstart.home import Home
from warmstart.messages import inert
from warmstart.store import database, launches, names, nesting, notices, workstreams
from warmstart.store.identity import project_id
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream
from warmstart.system import documents
from warmstart.system.checkout import locate

name_argument = click.argument("name", required=False, default="", shell_complete=completion.names)
remote_option = click.option(
    "--remote", "remote_name", default="", metavar="REMOTE", help="By default, the one that `git push` would use."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def home() -> Home:
    found: Home = click.get_current_context().obj
    return found


def open_project() -> Project:
    project = nesting.ensure_in_reach(Project(home()))
    if project.settings.problems:
        raise UsageError(*project.settings.problems)
    return caught_up(project)


def caught_up(project: Project) -> Project:
    try:
        database.is_damaged(project.folder)  # If it is, that leaves a mark, and catching up restores it.
        with contextlib.suppress(OSError):  # A sandbox can write nothing.
            project.note_move()
        apps.pick_up(project)
        catch_up(project, progress=_UpgradeProgress())
    except documents.NewerFormatError:
        raise
    except (OSError, WarmstartError) as error:
        output.note(f"The latest session is not included yet: {describe(error)}")
    for line in notices.take(project.folder):
        output.note(f"warmstart: {line}")
    return project


class _UpgradeProgress:
    """A line each second, after the first."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._last >= 1:
            self._last = time.monotonic()
            output.note(f"Upgrading the store: {done:,} of {total:,} workstreams")


def author() -> Literal["person", "model"]:
    """Inside a session, the agent's commands cannot be told from the user's."""
    return "model" if nesting.is_inside_a_session() else "person"


def ensure_person(deed: str) -> None:
    if author() != "person":
        raise OnlyAPersonError(deed)


def ensure_transcript_in_reach(transcript: "Transcript") -> None:
    if not nesting.is_inside_a_session():
        return
    launch = launches.enclosing()
    own = os.path.basename(launch.project_folder) if launch else project_id(home(), locate("."))
    if not os.path.isabs(transcript.cwd) or project_id(home(), locate(transcript.cwd)) != own:
        raise OnlyAPersonError("read a session of another project")


def confirm(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise WarmstartError("there is no terminal to ask on, so nothing has changed", "To go ahead, add --yes")
    if not yes and not click.confirm(inert(question), err=True):
        sys.exit(1)


def default_workstream(project: Project) -> Workstream | None:
    """That of the session in which the command runs; else the branch's latest, however old."""
    launch = launches.enclosing()
    if (
        launch
        and launch.path.startswith(project.folder)
        and (own := workstreams.load(project.folder, launch.workstream))
    ):
        return own
    branch = project.checkout.label
    if continued := workstreams.load(project.folder, project.continued(time.time())[0]):
        return continued
    on_branch = (found for found in workstreams.load_all(project.folder) if branch in found.branches and not found.done)
    return max(on_branch, key=lambda found: found.branches[branch], default=None)


def workstream(project: Project, name: str) -> Workstream:
    if found := names.find(project, name) if name else default_workstream(project):
        found.mark_opened()
        return found
    if known := [found.name for found in workstreams.load_all(project.folder)]:
        raise UsageError(
            f"no workstream is under way on {project.checkout.label or 'this folder'}",
            f"Name one of these: {', '.join(known[:12])}",
        )
    raise nothing_yet(project)


def nothing_yet(project: Project) -> WarmstartError:
    return WarmstartError(
        f"no workstream yet in {project.checkout.root}",
        "One begins with your next session here.",
        "To bring in past sessions:  agent import",
    )
