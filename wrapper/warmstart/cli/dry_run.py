"""Shows a launch without running it."""

import os
import shlex
from typing import Any

from warmstart import adapters
from warmstart.adapters.program import Program, find
from warmstart.briefing.assemble import Briefing
from warmstart.cli import output
from warmstart.cli.token_count import counter
from warmstart.home import Home
from warmstart.launch import run
from warmstart.launch.lines import start_line
from warmstart.launch.opening import open_project
from warmstart.launch.plan import plan_for
from warmstart.launch.request import Request
from warmstart.store.project import Project


def describe_launch(home: Home, request: Request) -> None:
    def program(cli: str) -> Program:
        return Program(cli, find(cli), home.cache)

    named = adapters.load(request.cli).classify(request.args, program(request.cli)) if request.cli else None
    plan = plan_for(open_project(home, named.directory if named else ""), request, named)
    cli = plan.adapter.name
    invocation = named or plan.adapter.classify(request.args, program(cli))
    report: dict[str, Any] = {"cli": cli, "mode": plan.mode, "workstream": None, "briefing": ""}
    if invocation.kind == "other" or run.is_bypassed() or not plan.project.settings.enabled:
        args, lines = request.args, ["passed through, with nothing injected."]
    else:
        args = plan.command_line(program(cli), invocation).args
        lines = [*plan.warnings, start_line(plan, invocation)]
        report |= {
            "workstream": plan.workstream.name if plan.workstream else request.new,
            "briefing": plan.injected.text,
        }
    if not find(cli):
        lines.append(f"{cli} is not installed. Install it: {plan.adapter.install_hint}")
    argv = [find(cli) or cli, *args]
    if request.json:
        output.as_json(report | {"argv": argv, "messages": lines})
        return
    short = [word if len(word) < 200 or os.path.isabs(word) else word[:60].partition("\n")[0] + "…" for word in argv]
    summary = "".join(f"warmstart: {home.as_installed(line)}\n" for line in lines)
    output.text(f"{summary}Would run: {shlex.join(short)}\n\n{report['briefing']}")


def describe_briefing(project: Project, name: str, as_json: bool) -> None:
    request = Request()
    request.resume = name or None
    plan = plan_for(project, request)
    briefing = plan.briefing()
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
    return ["all", str(tokens), f"{len(briefing.text):,} of {project.settings.cap:,} characters; tokens by {method}"]
