"""Which CLI can go on with the work when one is at its usage limit."""

import time

from warmstart import adapters
from warmstart.adapters.routes import route_of
from warmstart.launcher import ways
from warmstart.launcher.request import Request
from warmstart.store import limits
from warmstart.store.project import Project


def candidates(project: Project) -> list[str]:
    """Those that can be briefed here, in the user's order. A CLI that `clis` leaves out is never chosen for them."""
    known = adapters.names()
    wanted = project.settings.clis.replace(",", " ").split() or known
    return [cli for cli in wanted if cli in known and _can_be_briefed(project, cli)]


def _can_be_briefed(project: Project, cli: str) -> bool:
    if not (program := adapters.installed(project.home, cli)):
        return False
    request = Request(cli, program.path)
    return ways.ANY not in request.refused(project.home) and request.invocation(project.home).takes_message


def reset_time(project: Project, cli: str) -> float | None:
    """For the account that a launch here would use. None if it is not at a limit, and 0 if the time is unknown."""
    home = project.home
    if not limits.has_any(home, cli):
        return None
    route = route_of(cli, [], project.checkout.directory, home.data)
    return limits.reset_time(
        home, cli, limits.account_key(adapters.load(cli).logs_folder(), route.digests), time.time()
    )


def successor(project: Project, current: str) -> str:
    """Empty if there is none."""
    return next((cli for cli in candidates(project) if cli != current and reset_time(project, cli) is None), "")


def why_none(project: Project, current: str) -> str:
    if not (others := [cli for cli in candidates(project) if cli != current]):
        return "No other CLI is installed, named in `clis` and able to take the handoff here."
    limited = (cli for cli in (current, *others) if reset_time(project, cli) is not None)
    resets = (f"{cli}{until(project, cli) or ' (no reset time given)'}" for cli in limited)
    return f"No CLI is free: {', '.join(resets)}."


def until(project: Project, cli: str) -> str:
    return until_moment(reset_time(project, cli))


def until_moment(moment: float | None) -> str:
    """Such as " until 17:30", if that is known."""
    if not moment:
        return ""
    is_today = time.localtime(moment)[:3] == time.localtime()[:3]
    return time.strftime(" until %H:%M" if is_today else " until %a %d %b %H:%M", time.localtime(moment))
