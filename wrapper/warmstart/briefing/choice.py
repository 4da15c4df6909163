"""Which project, workstream, CLI and mode a launch gets."""

import os
import time
from math import inf

from msgspec import Struct

from warmstart import adapters
from warmstart.briefing import modes
from warmstart.briefing.opening import open_project
from warmstart.briefing.order import Order
from warmstart.errors import UsageError, WarmstartError
from warmstart.home import Home
from warmstart.launcher import files, journal
from warmstart.store import handoffs, names, recent, workstreams
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream, session_key


class Choice(Struct, frozen=True):
    project: Project
    workstream: Workstream | None
    until: float = inf
    """From then on the workstream is too old to be chosen."""


def choose(project: Project, order: Order) -> Choice:
    chosen = _in_project(project, order)
    if chosen.workstream or project.checkout.common_dir or order.new is not None or journal.enclosing():
        return chosen
    # Whoever starts in the folder above their repositories expects to go on where they were.
    if os.path.isdir(below := project.last_work_below):
        inner, _ = open_project(project.home, below)
        if inner.settings.enabled and (inside := continued(inner)).workstream:
            return inside
    return chosen


def continued(project: Project) -> Choice:
    """The latest work in this folder, on this branch."""
    now = time.time()
    workstream_id, until = project.continued(now + project.recent.clock_shift(now))
    return Choice(project, workstream_by_id(project, workstream_id), until)


def reason(project: Project, chosen: Choice) -> str:
    """Why a plain launch in `project` gets that workstream, or none."""
    checkout = project.checkout
    place = "on this branch" if checkout.branch else "in this folder"
    if chosen.project.id != project.id:
        return f"it is the latest work in {chosen.project.checkout.root}, below this folder"
    if chosen.workstream:
        if checkout.label in chosen.workstream.branches or list(chosen.workstream.branches) == [""]:
            return f"it is the latest work {place}"
        return f"it stopped on this commit, on {chosen.workstream.branch}, in the last two hours"
    times = [card.branches[checkout.label] for card in project.recent.cards if checkout.label in card.branches]
    if not times:
        return f"there is no work to go on with {place}"
    if time.time() - max(times) > recent.STALE_SECONDS:
        return f"the last work {place} is over 7 days old"
    return "the work so far was in other packages"


def workstream_by_id(project: Project, workstream_id: str) -> Workstream | None:
    if not workstream_id:
        return None
    return handoffs.workstream_of(project.folder, workstream_id) or workstreams.load(project.folder, workstream_id)


def cli_for(home: Home, workstream: Workstream | None) -> str:
    """The last one used, then the default; but one that is installed before one that is not."""
    known = adapters.names()
    choices = [name for name in (workstream.cli if workstream else "", adapters.DEFAULT, *known) if name in known]
    return next((name for name in choices if adapters.installed(home, name)), choices[0])


def mode_for(order: Order, setting: str, workstream: Workstream | None, available: modes.Modes) -> tuple[str, str]:
    """The mode, and a warning if the setting had to be passed over."""
    if order.mode:
        return available.checked(order.mode), ""
    last = workstream.mode if workstream else ""
    # After a review, a plain launch returns to dev mode.
    if last not in available.paths or (last == modes.REVIEW and order.is_bare):
        last = modes.DEFAULT
    try:
        return available.checked(setting or last), ""
    except UsageError as error:
        if not order.is_bare:
            raise
        return last, f"{error.problem} Using {last}; the modes are {', '.join(sorted(available.paths))}."


def starts_apart(order: Order) -> bool:
    return order.new is not None or (order.new_worktree and not order.is_deliberate)


def _in_project(project: Project, order: Order) -> Choice:
    if order.new:
        names.ensure_free_among(_all_workstreams(project), names.checked(order.new))
    if starts_apart(order):
        return Choice(project, None)
    if order.resume:
        return Choice(project, names.find_among(_all_workstreams(project), project, order.resume))
    if order.session and not order.is_deliberate and adapters.load(order.cli).briefs_resumed:
        return Choice(project, workstreams.owner_of(project.folder, session_key(order.cli, order.session)))
    return continued(project)


def _all_workstreams(project: Project) -> list[Workstream]:
    """If the database cannot be read, the current handoffs still tell of them."""
    try:
        return workstreams.load_all(project.folder)
    except (OSError, WarmstartError):
        found = (handoffs.workstream_of(project.folder, name) for name in files.stems(f"{project.folder}/workstreams"))
        return list(filter(None, found))
