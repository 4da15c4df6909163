"""Which workstream, CLI and mode a launch gets."""

from __future__ import annotations

from warmstart import adapters
from warmstart.briefing import modes
from warmstart.errors import UsageError, WarmstartError
from warmstart.store import handoffs, launches
from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launch.request import Request
    from warmstart.store.launches import Launch
    from warmstart.store.project import Project
    from warmstart.store.workstream import Workstream


def workstream_for(request: Request, project: Project, now: float) -> Workstream | None:
    if request.resume is None and request.new is None:
        return _continued(project, now)
    from warmstart.store import names

    if request.new:
        request.new = names.checked(request.new)
        names.ensure_free_among(_all_workstreams(project), request.new)
    return names.find_among(_all_workstreams(project), project, request.resume) if request.resume else None


def _continued(project: Project, now: float) -> Workstream | None:
    chosen = project.prepared.continued_on(project.checkout.label, project.checkout.head, now)
    if not chosen:
        return None
    if found := handoffs.workstream_of(project.folder, chosen):
        return found
    from warmstart.store import workstreams

    return workstreams.load(project.folder, chosen)


def _all_workstreams(project: Project) -> list[Workstream]:
    """If the database cannot be read, the current handoffs still tell of them."""
    from warmstart.store import workstreams

    try:
        return workstreams.load_all(project.folder)
    except (OSError, WarmstartError):
        found = (handoffs.workstream_of(project.folder, name) for name in files.stems(f"{project.folder}/workstreams"))
        return list(filter(None, found))


def cli_for(workstream: Workstream | None) -> str:
    """The last one used, then the default; but one that is installed before one that is not."""
    from warmstart.adapters.program import find

    known = adapters.names()
    choices = [name for name in (workstream.cli if workstream else "", adapters.DEFAULT, *known) if name in known]
    return next((name for name in choices if find(name)), choices[0])


def mode_for(request: Request, setting: str, workstream: Workstream | None, available: modes.Modes) -> tuple[str, str]:
    """The mode, and a warning if the setting had to be passed over."""
    if request.mode:
        return available.checked(request.mode), ""
    last = workstream.mode if workstream else ""
    # After a review, a plain launch returns to dev mode.
    if last not in available.paths or (last == modes.REVIEW and request.is_bare):
        last = modes.DEFAULT
    try:
        return available.checked(setting or last), ""
    except UsageError as error:
        if not request.is_bare:
            raise
        return last, f"{error.problem} Using {last}; the modes are {', '.join(sorted(available.paths))}."


def open_elsewhere(project: Project, workstream: Workstream | None) -> list[Launch]:
    """Live launches on the same workstream, or, where there is none yet, about to start it."""
    wanted, branch = workstream.id if workstream else "", project.checkout.label
    return [
        launch
        for launch in launches.running(project.folder)
        if (launch.workstream == wanted if launch.workstream else launch.header["branch"] == branch)
    ]
