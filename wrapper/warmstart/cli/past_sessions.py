"""Offers and brings in the sessions that ran before warmstart, for `agent import` and for setup."""

import sys
import time
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click

from warmstart.actions import amend
from warmstart.capture import past
from warmstart.capture.past import PastSession
from warmstart.cli import output, scope
from warmstart.cli.screen import short_path
from warmstart.errors import WarmstartError, describe
from warmstart.home import Home
from warmstart.messages import age, count
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream

T = TypeVar("T")
MOST_OFFERED = 20
MOST_PROJECTS_NAMED = 8


def of_project(project: Project) -> list[PastSession]:
    paths = past.candidates(output.note, project.checkout.root)
    return past.in_project(project, past.identified(with_progress(paths, "Looking")), MOST_OFFERED)


def of_all_projects(home: Home) -> list[tuple[Project, list[PastSession]]]:
    """The project with the latest session first. Nothing is stored."""
    paths = past.candidates(output.note, "/")
    found = []
    for project, transcripts in past.by_project(home, past.identified(with_progress(paths, "Looking"))):
        try:
            if offered := past.in_project(project, transcripts, MOST_OFFERED):
                found.append((project, offered))
        except (OSError, WarmstartError) as error:
            output.note(f"Left out {project.checkout.root}: {describe(error)}")
    return sorted(found, key=lambda pair: -pair[1][-1].transcript.started)


def describe_all(found: list[tuple[Project, list[PastSession]]]) -> str:
    total = sum(len(offered) for _, offered in found)
    lines = [
        f"Found {count(total, 'past session')} in {count(len(found), 'project')} (at most {MOST_OFFERED} of each):"
    ]
    lines += [
        f"{len(offered):4}  {short_path(project.checkout.root)}" for project, offered in found[:MOST_PROJECTS_NAMED]
    ]
    if len(found) > MOST_PROJECTS_NAMED:
        lines.append(f"      and {len(found) - MOST_PROJECTS_NAMED:,} more")
    return "\n".join(lines)


def bring_in(offered: list[tuple[Project, list[PastSession]]], name: str = "") -> list[Workstream]:
    """Into the workstream of that name, or else into one for each branch."""
    targets: dict[tuple[str, str], Workstream] = {}
    for project, session in with_progress([(project, one) for project, many in offered for one in many], "Importing"):
        branch = session.branch if project.checkout.common_dir and session.branch != "HEAD" else ""
        key = project.checkout.root, name or branch or project.checkout.label
        try:
            workstream = targets.get(key) or amend.named_or_begun(project, name, "" if name else branch)
            if adopted := amend.adopt(project, workstream, session.transcript):
                targets[key] = adopted
        except (OSError, WarmstartError) as error:
            output.note(f"Skipped: {describe(error)}")
    return list(targets.values())


def bring_in_all(found: list[tuple[Project, list[PastSession]]]) -> list[Workstream]:
    done = bring_in([(scope.caught_up(project), offered) for project, offered in found])
    output.note(f"Imported into {count(len(done), 'workstream')}. To see them:  agent list --all")
    return done


def print_offered(offered: list[PastSession], as_json: bool) -> None:
    if as_json:
        output.as_json(list(map(_as_json, offered)))
    elif offered:
        rows = [
            [str(number), age(time.time() - s.transcript.started), s.transcript.cli, s.branch or "-", s.opening]
            for number, s in enumerate(offered, 1)
        ]
        output.table(["#", "started", "cli", "branch", "first message"], rows, optional=["branch"])


def _as_json(session: PastSession) -> dict[str, str]:
    log = session.transcript
    return {
        "cli": log.cli,
        "session": log.session,
        "path": log.path,
        "branch": session.branch,
        "opening": session.opening,
    }


def chosen(answer: str, offered: list[T]) -> list[T]:
    words = answer.lower().replace(",", " ").split()
    if words in (["all"], ["a"], ["y"], ["yes"]):
        return offered
    if words in (["none"], ["n"], ["no"]):
        return []
    numbers = [str(number) for number in range(1, len(offered) + 1)]
    if not set(words) <= set(numbers):
        raise click.BadParameter(f"There {'is' if len(offered) == 1 else 'are'} {count(len(offered), 'session')}.")
    return [session for number, session in zip(numbers, offered, strict=True) if number in words]


def with_progress(items: Sequence[T], doing: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.progress import track

    return track(items, doing, console=output.console(stderr=True), transient=True)
