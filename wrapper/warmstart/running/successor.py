"""Which CLI can go on with the work when one is at its usage limit."""

import time

from warmstart import adapters
from warmstart.launcher.program import find
from warmstart.store import limits
from warmstart.store.project import Project


def candidates(project: Project) -> list[str]:
    """The installed ones, in the user's order. A CLI that `clis` leaves out is never chosen for them."""
    known = adapters.names()
    wanted = project.settings.clis.replace(",", " ").split() or known
    return [cli for cli in wanted if cli in known and find(cli)]


def successor(project: Project, current: str) -> str:
    """Empty if there is none."""
    free = (cli for cli in candidates(project) if limits.reset_time(project.home, cli, time.time()) is None)
    return next((cli for cli in free if cli != current), "")


def why_none(project: Project, current: str) -> str:
    if not (others := [cli for cli in candidates(project) if cli != current]):
        return "No other CLI is installed, or named in `clis`."
    limited = (cli for cli in (current, *others) if limits.reset_time(project.home, cli, time.time()) is not None)
    resets = (f"{cli}{until(project, cli) or ' (no reset time given)'}" for cli in limited)
    return f"No CLI is free: {', '.join(resets)}."


def until(project: Project, cli: str) -> str:
    """Such as " until 17:30", if that is known."""
    if not (moment := limits.reset_time(project.home, cli, time.time())):
        return ""
    is_today = time.localtime(moment)[:3] == time.localtime()[:3]
    return time.strftime(" until %H:%M" if is_today else " until %a %d %b %H:%M", time.localtime(moment))
