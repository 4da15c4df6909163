"""Which CLIs are installed, how each is briefed, and how its last launch went."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import msgspec

from warmstart import adapters
from warmstart.briefing.delivery import delivery_for
from warmstart.briefing.order import Order
from warmstart.doctor.finding import Finding
from warmstart.errors import WarmstartError, describe
from warmstart.home import Home
from warmstart.launcher import files, journal, ways
from warmstart.launcher.program import Program, find
from warmstart.launcher.request import Request
from warmstart.launcher.spec import Injection
from warmstart.messages import age
from warmstart.store import hook_history, last_launch
from warmstart.store.project import Project
from warmstart.system import subprocesses

VERSION_TIMEOUT = 10
ASK_AGAIN = "To try again: agent setup --ask-again"
_CAPTURES = {
    "saved": ("captured", ""),
    "no session": ("no session of it was found", "If you did send a message: agent import"),
    "unreadable": (
        "not captured, since its log could not be read",
        "It is tried again when the log or warmstart changes.",
    ),
}


def check_programs(home: Home) -> Iterator[Finding]:
    found = {cli: adapters.installed(home, cli) for cli in adapters.names()}
    with ThreadPoolExecutor() as pool:  # Each takes up to a second.
        versions = dict(zip(found, pool.map(_version_of, found.values()), strict=True))
    for cli, program in found.items():
        spec = adapters.load(cli)
        fix = f"Install it: {spec.install_hint}"
        if program and versions[cli] is None:
            yield Finding(cli, "problem", f"{program.path} --version fails", fix)
        elif program:
            yield Finding(cli, "ok", f"{versions[cli]} at {program.path}")
        elif other := find(cli):
            yield Finding(cli, "ok", f"{other} is not {spec.title}, so it is left alone")
        elif not spec.is_optional:
            yield Finding(cli, "note" if any(found.values()) else "problem", "not installed, or not on PATH", fix)


def check_launches(project: Project) -> Iterator[Finding]:
    for cli in adapters.names():
        if program := adapters.installed(project.home, cli):
            try:
                yield _next_launch(project, Request(cli, program.path))
            except (OSError, WarmstartError) as error:
                yield Finding(f"{cli} briefing", "problem", f"none: {describe(error)}", "Correct that file.")
            yield _last_launch(project.home, cli)


def _version_of(program: Program | None) -> str | None:
    said = subprocesses.output_of([program.path, "--version"], VERSION_TIMEOUT) if program else None
    return None if said is None else said.strip().partition("\n")[0][:60]


def _next_launch(project: Project, request: Request) -> Finding:
    home = project.home
    check = f"{request.cli} briefing"
    spec = request.spec(home)
    refused = request.refused(home)
    if ways.ANY in refused:
        return Finding(check, "note", "none, since it refused what we add", ASK_AGAIN)
    order = msgspec.convert(request.order(home, request.invocation(home)), Order)
    way = delivery_for(project, order, has_handoff=True).way or "none"
    path = journal.briefing_path(project.folder, files.new_id())
    sample = Injection("A briefing", "", path, home.integration(request.cli), git_dir=project.checkout.git_dir)
    command = spec.inject([], request.program(home), sample)
    if not command.is_briefed:
        return Finding(check, "note", "none here", command.warning)
    if refused:
        return Finding(check, "note", f"{way}, since it refused our {' and '.join(refused)}", ASK_AGAIN)
    if spec.hook == "adds_if_approved" and hook_history.state(home, spec) == hook_history.OFF:
        return Finding(check, "note", f"{way}, since our hook was declined or cannot run", ASK_AGAIN)
    return Finding(check, "ok", way)


def _last_launch(home: Home, cli: str) -> Finding:
    check = f"{cli} last launch"
    if not (last := last_launch.load(home, cli)):
        return Finding(check, "ok", "none yet")
    capture, fix = _CAPTURES[last.capture]
    detail = f"{age(time.time() - last.at)}, {f'briefed {last.way}' if last.way else 'not briefed'}, {capture}"
    return Finding(check, "ok" if last.way and last.capture == "saved" else "note", detail, fix)
