"""Shows a launch without running it."""

import os
import shlex
from typing import Any

import msgspec

from warmstart import adapters
from warmstart.briefing import choice
from warmstart.briefing.assemble import Briefing, wrapped
from warmstart.briefing.opening import open_project
from warmstart.briefing.order import Order
from warmstart.briefing.planning import Planner
from warmstart.cli import output
from warmstart.cli.token_count import counter
from warmstart.home import Home
from warmstart.launcher.program import find
from warmstart.launcher.request import Request, is_bypassed
from warmstart.launcher.start import Start
from warmstart.store import launches
from warmstart.store.project import Project


def describe_launch(home: Home, request: Request) -> None:
    cli = request.cli
    request.real = find(cli)
    invocation = request.invocation(home)
    order = msgspec.convert(request.order(home, invocation), Order)
    project, behind = open_project(home, order.directory)
    planner = Planner(choice.choose(project, order), order, behind, is_hurried=False)
    report: dict[str, Any] = {"cli": cli, "mode": planner.mode, "workstream": None, "briefing": ""}
    if invocation.kind == "other" or is_bypassed() or not project.settings.enabled:
        args = request.args
        lines = ["passed through, with nothing injected."]
    else:
        start = Start(home, request, msgspec.to_builtins(planner.plan()))
        args = start.command.args
        lines = [*start.warnings, start.filled(start.plan["line"])]
        report["workstream"] = planner.workstream.name if planner.workstream else request.new
        report["briefing"] = start.filled(planner.briefing.text)
    if not request.real:
        lines.append(f"{cli} is not installed. Install it: {adapters.load(cli).install_hint}")
    argv = [request.real or cli, *args]
    if request.json:
        output.as_json(report | {"argv": argv, "messages": lines})
        return
    short = [word if len(word) < 200 or os.path.isabs(word) else word[:60].partition("\n")[0] + "…" for word in argv]
    summary = "".join(f"warmstart: {home.as_installed(line)}\n" for line in lines)
    output.text(f"{summary}Would run: {shlex.join(short)}\n\n{report['briefing']}")


def describe_briefing(project: Project, name: str, as_json: bool) -> None:
    directory = project.checkout.directory
    chosen = choice.choose(project, Order(adapters.DEFAULT, directory, resume=name or None))
    launch = launches.enclosing()
    cli = launch.header.cli if launch else choice.cli_for(project.home, chosen.workstream)
    order = Order(cli, directory, resume=name or None, takes_hook=bool(adapters.load(cli).hook))
    plan = Planner(chosen, order, is_hurried=False)
    briefing = plan.briefing
    count, method = counter()
    parts = [
        {"kind": part.kind, "source": part.source, "tokens": count(part.text), "included": part in briefing.parts}
        for part in (*briefing.parts, *briefing.left_out)
    ]
    tokens = count(briefing.text)
    if as_json:
        totals = {"tokens": tokens, "counted_by": method}
        output.as_json({"mode": plan.mode, "parts": parts, **totals, "warnings": plan.warnings, "text": briefing.text})
        return
    output.text(briefing.text + "\n ")
    rows = [
        [str(part["kind"]), str(part["tokens"]) if part["included"] else "left out", str(part["source"])]
        for part in parts
    ]
    output.table(["part", "tokens", "source"], [*rows, _total(briefing, tokens, method, project)])
    for warning in plan.warnings:
        output.note(warning)


def _total(briefing: Briefing, tokens: int, method: str, project: Project) -> list[str]:
    generated = len(wrapped(briefing.launch_id, (part for part in briefing.parts if not part.is_own)))
    return ["all", str(tokens), f"ours: {generated:,} of {project.settings.cap:,} characters; tokens by {method}"]
