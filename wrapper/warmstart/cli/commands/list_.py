import os
from collections import Counter
from typing import Any

import click

from warmstart.briefing.overview import Work, survey
from warmstart.cli import output, scope, work_view
from warmstart.cli.screen import Screen, short_path
from warmstart.errors import WarmstartError, describe
from warmstart.messages import count
from warmstart.store import sessions
from warmstart.store.project import Project, all_projects

MOST_OPEN = 12
MOST_OPEN_OF_EACH_PROJECT = 5


@click.command("list")
@click.option("--finished", "is_whole", is_flag=True, help="Also list finished and older work.")
@click.option("--all", "everywhere", is_flag=True, help="In every project on this machine.")
@output.json_option
def list_workstreams(is_whole: bool, everywhere: bool, as_json: bool) -> None:
    """List the open work, each with its goal and what is left.

    Work is open while something is uncommitted, asked, failing or left to do, and running while a session is at work
    on it. The other commands use the current one by default. The JSON has every workstream.
    """
    if everywhere:
        scope.ensure_person("list other projects")
    here = scope.open_project()
    current = scope.default_workstream(here)
    current_id = current.id if current else ""
    surveys = [(here, survey(here)), *(_other_surveys(here) if everywhere else [])]
    surveys = [(project, works) for project, works in surveys if works]
    if as_json:
        output.as_json([row for project, works in surveys for row in _rows(project, works, current_id)])
        return
    screen = Screen(here.home)
    if not surveys:
        _show_nothing_yet(screen, here, everywhere)
    elif everywhere:
        for project, works in surveys:
            is_gone = not os.path.isdir(project.checkout.root)
            screen.heading(short_path(project.checkout.root) + (" (this folder is gone)" if is_gone else ""))
            _show(screen, works, current_id, is_whole, MOST_OPEN_OF_EACH_PROJECT, "")
        if not is_whole and any(_rest(works, MOST_OPEN_OF_EACH_PROJECT) for _, works in surveys):
            screen.gap()
            screen.say("To list the rest too:", "agent list --all --finished")
    else:
        screen.heading(f"Work in {short_path(here.checkout.root)}")
        _show(screen, surveys[0][1], current_id, is_whole, MOST_OPEN, "agent list --finished")
    screen.show()


def _other_surveys(here: Project) -> list[tuple[Project, list[Work]]]:
    """The latest first. A project that cannot be read hides no other."""
    found = []
    for project in all_projects(here.home):
        try:
            if project.id != here.id and (works := survey(scope.caught_up(project))):
                found.append((project, works))
        except (OSError, WarmstartError) as error:
            output.note(f"Left out {project.checkout.root}: {describe(error)}")
    return sorted(found, key=lambda pair: -pair[1][0].workstream.active)


def _show(screen: Screen, works: list[Work], current_id: str, is_whole: bool, most: int, way_to_rest: str) -> None:
    open_work = [work for work in works if work.standing.is_open]
    finished = [work for work in works if not work.standing.is_open]
    for work in [*open_work, *finished] if is_whole else open_work[:most]:
        work_view.show_work(screen, work, work.workstream.id == current_id)
    if not is_whole and (rest := _rest(works, most)):
        screen.say(rest + (":" if way_to_rest else "."), way_to_rest, depth=1)


def _rest(works: list[Work], most: int) -> str:
    """What a list of the first `most` open ones leaves out, if anything."""
    still_open = sum(work.standing.is_open for work in works)
    finished = len(works) - still_open
    if not still_open:
        return f"Nothing is open. {count(finished, 'workstream')} finished"
    parts = [f"{still_open - most:,} more open"] if still_open > most else []
    if finished:
        parts.append(f"{finished:,} finished")
    return f"And {', and '.join(parts)}" if parts else ""


def _show_nothing_yet(screen: Screen, here: Project, everywhere: bool) -> None:
    place = "any project" if everywhere else short_path(here.checkout.root)
    screen.say(f"There is no work yet in {place}. It begins with your next session.")
    screen.say("To bring in past sessions:", "agent import --all" if everywhere else "agent import")
    if not everywhere and not here.checkout.common_dir:
        screen.say("To see the work in your projects:", "agent list --all")


def _rows(project: Project, works: list[Work], current_id: str) -> list[dict[str, Any]]:
    session_counts = Counter(sessions.owners(project.folder).values())
    return [
        {
            **work_view.as_json(work),
            "sessions": session_counts[work.workstream.id],
            "current": work.workstream.id == current_id,
            "open": work.is_running,
            "project": project.checkout.root,
        }
        for work in works
    ]
