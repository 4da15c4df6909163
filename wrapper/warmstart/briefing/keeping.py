"""Answers the launcher's orders with plans, and keeps each so that the next such launch need not wait for one."""

import contextlib
import json
from pathlib import Path
from typing import Any

import msgspec

from warmstart.briefing import basis, choice
from warmstart.briefing.choice import Choice
from warmstart.briefing.opening import open_project
from warmstart.briefing.order import Order
from warmstart.briefing.planning import Planner
from warmstart.errors import UsageError, WarmstartError
from warmstart.home import Home
from warmstart.launcher import files, journal, prepared
from warmstart.store import handoffs, nesting
from warmstart.store.project import Project, project_above
from warmstart.system import documents, git

MOST_ORDERS = 12


def answer(home: Home, fields: dict[str, Any]) -> str:
    """One line of JSON: a plan, or a refusal."""
    try:
        return json.dumps(_plan(home, fields))
    except UsageError as error:
        return json.dumps({"refusal": str(error)})


def prepare_next(project: Project) -> None:
    """Plans again for the kinds of launch that were last made in this checkout."""
    orders = sorted(Path(project.folder, "plans").glob("*.order"), key=lambda path: -files.stamp(str(path)))
    for path in orders[MOST_ORDERS:]:
        path.unlink(missing_ok=True)
        path.with_suffix(".json").unlink(missing_ok=True)
    for path in orders[:MOST_ORDERS]:
        if files.stems(f"{project.folder}/launches", journal.SUFFIX):
            return  # No plan holds while a launch is pending. The one that ends last prepares them.
        with contextlib.suppress(OSError, ValueError, WarmstartError):
            fields = json.loads(path.read_bytes())
            directory = Path(fields["directory"])
            is_here = directory.is_dir() and directory.is_relative_to(project.checkout.root)
            if is_here and not prepared.kept_plan(project.home, fields):
                _plan(project.home, fields, is_wanted_now=False)


def _plan(home: Home, fields: dict[str, Any], is_wanted_now: bool = True) -> dict[str, Any]:
    order = msgspec.convert(fields, Order)
    if order.is_bare and nesting.is_inside_a_session():
        return {"passes_through": True, "warnings": []}
    settings_basis = basis.of_settings(home)
    project, behind = open_project(home, order.directory)
    if not project.settings.enabled:
        return _turned_off(home, fields, order, settings_basis)
    try:
        project.create()
    except OSError:
        if not project.recent.cards:
            raise
    made_from = basis.of_project(project, order.cli)
    of_apps = basis.of_apps(project)
    project = Project(home, order.directory, project.id)  # Read again, now that the basis is taken.
    chosen = choice.choose(project, order)
    _reopen(chosen)
    last = handoffs.read_current(chosen.workstream) if chosen.workstream else None
    git_basis = basis.of_git(project, git.is_large(project.checkout, last.get("git") if last else None))
    planner = Planner(chosen, order, behind)
    made = planner.plan()
    if not planner.delivery.is_hook_known:  # The hook would pick up an app's sessions itself.
        made_from["stamps"] |= of_apps
    plan: dict[str, Any] = msgspec.to_builtins(made)
    is_ordinary = not (order.is_deliberate or order.session or order.files_folder or journal.enclosing())
    # Outside git a launch may tell of work above or below its folder, which the basis does not cover.
    if is_ordinary and (project.checkout.common_dir or not (project.last_work_below or project_above(project))):
        made_from["until"] = min(made_from["until"], chosen.until)
        is_sound = not (behind or made.header.shift or planner.git["problem"] in ("slow", "absent"))
        with contextlib.suppress(OSError, WarmstartError):
            if is_wanted_now:
                files.write_bytes(str(_path_in(project, fields, ".order")), json.dumps(fields).encode(), durable=False)
            if is_sound:
                # Where the hook gives the briefing, it asks git itself.
                _keep(project, fields, plan, made_from, {} if planner.delivery.is_hook_known else git_basis)
    return plan


def _turned_off(home: Home, fields: dict[str, Any], order: Order, made_from: dict[str, Any]) -> dict[str, Any]:
    if not order.is_bare:
        return {"passes_through": True, "warnings": [f"turned off for {order.directory}; starting without a handoff."]}
    plan = {"passes_through": True, "warnings": [], "basis": made_from}
    with contextlib.suppress(OSError):
        documents.write(prepared.path_of(home, fields), plan, durable=False)
    return plan


def _keep(
    project: Project, fields: dict[str, Any], plan: dict[str, Any], made_from: dict[str, Any], git_basis: dict[str, Any]
) -> None:
    """In the project's folder, where a change discards it. The launcher, which knows no project, follows a link."""
    path = _path_in(project, fields, ".json")
    with project.lock(patience=0):
        if not prepared.holds(made_from):
            return
        documents.write(str(path), plan | {"basis": made_from | git_basis}, durable=False)
    link = Path(prepared.path_of(project.home, fields))
    if link.resolve() != path.resolve():
        files.make_folder(str(link.parent))
        link.unlink(missing_ok=True)
        link.symlink_to(path)


def _path_in(project: Project, fields: dict[str, Any], suffix: str) -> Path:
    return Path(project.folder, "plans", Path(prepared.path_of(project.home, fields)).stem + suffix)


def _reopen(chosen: Choice) -> None:
    if chosen.workstream and chosen.workstream.done:
        from warmstart.actions.amend import set_done  # It loads the fold, which planning otherwise does without.

        with contextlib.suppress(OSError, WarmstartError):  # The session's capture opens it too.
            set_done(chosen.project, chosen.workstream, False)
