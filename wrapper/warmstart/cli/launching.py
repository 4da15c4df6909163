"""A launch by `agent`, which can leave the workstream and the CLI to be chosen."""

import os

from warmstart import adapters
from warmstart.briefing import choice
from warmstart.briefing.opening import open_project
from warmstart.briefing.order import Order
from warmstart.cli import launch_options
from warmstart.cli.commands import COMMANDS
from warmstart.errors import UsageError
from warmstart.home import Home
from warmstart.launcher import run
from warmstart.launcher.request import Request, is_bypassed
from warmstart.store import names, workstreams
from warmstart.store.project import Project
from warmstart.text.suggestions import unknown


def launch(home: Home, args: list[str]) -> None:
    request = request_from(home, args)
    if request.dry_run:
        from warmstart.cli.dry_run import describe_launch  # It loads click, which is slow.

        describe_launch(home, request)
    else:
        run.launch(home, request)


def request_from(home: Home, args: list[str]) -> Request:
    if args and args[0].isascii() and args[0].isalpha() and args[0] not in adapters.names():
        error = unknown("command", args[0], [*COMMANDS, *adapters.names()])
        raise UsageError(str(error), f"To send it as a prompt:  agent -- {args[0]}")
    request = launch_options.parse(home, args)
    if request.resume == "" and request.cli and _has_workstream(home, request.cli):
        position = args.index(request.cli)
        request = launch_options.parse(home, [*args[:position], f"--resume={request.cli}", *args[position + 1 :]])
    if request.resume == "" and not is_bypassed():
        from warmstart.cli.picker import pick_workstream  # prompt_toolkit is slow to import.

        request.resume = pick_workstream(open_project(home)[0]).name
    request.cli = request.cli or _last_cli(home, request)
    return request


def _last_cli(home: Home, request: Request) -> str:
    try:
        project, _ = open_project(home)
        order = Order(adapters.DEFAULT, os.getcwd(), resume=request.resume, new=request.new)
        return choice.cli_for(home, choice.choose(project, order).workstream)
    except Exception:  # The launch meets the same failure, says so, and starts the CLI anyway.
        return choice.cli_for(home, None)


def _has_workstream(home: Home, name: str) -> bool:
    """One can have been named like a CLI before that was installed."""
    return bool(names.lookup(workstreams.load_all(Project(home).folder), name))
