from typing import Any

import click
from msgspec import Struct

from warmstart import adapters
from warmstart.briefing import choice
from warmstart.briefing.order import Order
from warmstart.briefing.overview import Work, survey
from warmstart.cli import output, scope, work_view
from warmstart.cli.screen import Screen, short_path
from warmstart.doctor.attention import Concern, concerns_of
from warmstart.errors import WarmstartError, describe
from warmstart.launcher.request import is_bypassed
from warmstart.messages import count, shell_word
from warmstart.running import successor
from warmstart.store import instinct, nesting
from warmstart.store.project import Project, project_above

MOST_OTHERS = 3
MOST_INSTINCTS = 3


class Status(Struct):
    project: Project
    concerns: list[Concern]
    instincts: list[instinct.Instinct]
    limits: dict[str, float]
    """When each CLI's limit resets, or 0 if that is unknown."""
    continued: Work | None = None
    reason: str = ""
    others: list[Work] = []
    """The other open work."""
    finished: int = 0
    is_project: bool = True


@click.command()
@output.json_option
def status(as_json: bool) -> None:
    """Say what a launch here would continue, and what else is open.

    It also lists the instincts in force, any CLI at its usage limit, and anything that needs your attention.
    """
    found = _gather(nesting.ensure_in_reach(Project(scope.home())))
    if as_json:
        output.as_json(_as_json(found))
        return
    screen = Screen(found.project.home)
    if found.is_project:
        _show_work(screen, found)
        _show_instincts(screen, found.instincts)
    else:
        _show_outside(screen, found.project)
    _show_troubles(screen, found)
    screen.show()


def _gather(project: Project) -> Status:
    found = Status(project, [], [], {})
    try:
        _gather_work(found, scope.caught_up(project))
    except (OSError, WarmstartError) as error:
        found.reason = "the store cannot be read"
        found.concerns.append(Concern(f"{describe(error)}.", "agent doctor"))
    found.concerns += concerns_of(project)
    found.instincts = instinct.injected(instinct.load_global(project.home.data) + project.recent.instincts)
    for cli in adapters.names():
        if (reset := successor.reset_time(project, cli)) is not None:
            found.limits[cli] = reset
    return found


def _gather_work(found: Status, project: Project) -> None:
    chosen = choice.choose(project, Order(adapters.DEFAULT, project.checkout.directory))
    works = survey(chosen.project)
    found.is_project = bool(works or project.checkout.common_dir)
    if project.settings.enabled and not is_bypassed():
        found.reason = choice.reason(project, chosen)
        chosen_id = chosen.workstream.id if chosen.workstream else ""
        found.continued = next((work for work in works if work.workstream.id == chosen_id), None)
    else:
        found.reason = "warmstart is turned off"
    rest = [work for work in works if work is not found.continued]
    found.others = [work for work in rest if work.standing.is_open]
    found.finished = len(rest) - len(found.others)


def _show_work(screen: Screen, found: Status) -> None:
    checkout = found.project.checkout
    branch = ""
    if checkout.git_dir:
        branch = f", on branch {checkout.branch}" if checkout.branch else ", on no branch"
    screen.say(f"Project {short_path(checkout.root)}{branch}")
    if found.continued:
        screen.heading(f"A launch continues this, since {found.reason}:")
        work_view.show_work(screen, found.continued)
        screen.say("All that the agent will be told:", "agent show --briefing", depth=1)
    else:
        screen.heading(f"A launch gets no handoff, since {found.reason}.")
        if found.others:
            screen.say("To pick up other work:", f"agent --resume {shell_word(found.others[0].workstream.name)}", 1)
        elif not (found.finished or found.concerns):
            screen.say("To bring in past sessions:", "agent import", depth=1)
    if found.others or found.finished:
        screen.heading("Other open work" if found.others else "No other work is open.")
    for work in found.others[:MOST_OTHERS]:
        screen.title(work.workstream.name, work_view.facts_of(work))
        screen.quote(work_view.left_of(work) or work.workstream.goal, depth=2)
    if len(found.others) > MOST_OTHERS:
        screen.say(f"And {len(found.others) - MOST_OTHERS:,} more:", "agent list", depth=1)
    elif found.finished:
        screen.say(f"{count(found.finished, 'workstream')} finished:", "agent list --finished", depth=1)


def _show_instincts(screen: Screen, instincts: list[instinct.Instinct]) -> None:
    if instincts:
        screen.heading("Instincts, which every session here is given")
    for one in instincts[:MOST_INSTINCTS]:
        screen.quote(f"- {one['text']}", depth=1)
    if len(instincts) > MOST_INSTINCTS:
        screen.say(f"And {len(instincts) - MOST_INSTINCTS} more:", "agent instincts", depth=1)


def _show_outside(screen: Screen, project: Project) -> None:
    screen.say(f"{short_path(project.checkout.root)} is not a project: it is outside git, and has had no session.")
    if above := project_above(project):
        screen.say("A folder above has work:", f"cd {shell_word(above.checkout.root)}")
    screen.say("To see the work in all your projects:", "agent list --all")


def _show_troubles(screen: Screen, found: Status) -> None:
    if found.limits:
        screen.heading("At a usage limit")
    for cli, reset in found.limits.items():
        until = successor.until_moment(reset) or ", with no reset time given"
        is_in_use = found.continued is not None and found.continued.workstream.cli == cli
        if is_in_use and (other := successor.successor(found.project, cli)):
            screen.say(f"{cli}{until}. To go on in {other}:", "agent switch", depth=1)
        else:
            screen.say(f"{cli}{until}", depth=1)
    if found.concerns:
        screen.heading("Needs attention")
    for concern in found.concerns:
        screen.say(concern.problem, concern.command, depth=1)


def _as_json(found: Status) -> dict[str, Any]:
    project = found.project
    return {
        "project": project.checkout.root if found.is_project else None,
        "branch": project.checkout.branch or None,
        "continues": work_view.as_json(found.continued) if found.continued else None,
        "reason": found.reason,
        "other_work": list(map(work_view.as_json, found.others)),
        "finished": found.finished,
        "instincts": [{"id": one["id"], "text": one["text"]} for one in found.instincts],
        "limits": [{"cli": cli, "until": output.iso(at) if at else None} for cli, at in found.limits.items()],
        "attention": [
            {"problem": problem, "command": project.home.as_installed(f"  {command}").strip()}
            for problem, command in found.concerns
        ],
    }
