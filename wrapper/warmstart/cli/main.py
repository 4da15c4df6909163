"""The entry to `agent` and `warmstart`: a command goes to click, and anything else is a launch, which does not."""

from __future__ import annotations

import os
import sys

from warmstart import adapters
from warmstart.cli.commands import COMMANDS
from warmstart.errors import UsageError, WarmstartError, describe, explain, unknown
from warmstart.home import Home, default_home
from warmstart.messages import inert

COMPLETION_VARIABLE = "_WARMSTART_COMPLETE"
IN_A_SANDBOX = (
    "\n  This session's sandbox lets nothing be written there. Run the command in another terminal."
    "\n  An agent can end its reply with a line instead:  Handoff: KIND: TEXT"
)


def main() -> None:
    """The console script."""
    run(default_home(), ["warmstart", *sys.argv[1:]])


def run(home: Home, words: list[str]) -> None:
    """`words` begins with the name under which we were called."""
    name, *args = words
    if args[:1] == ["help"]:
        args = [*args[1:2], "--help"]
    try:
        if COMPLETION_VARIABLE in os.environ or (args and args[0] in (*COMMANDS, "-h", "--help", "--version")):
            from warmstart.cli.app import app

            app(args, prog_name=name, obj=home, complete_var=COMPLETION_VARIABLE)
        _launch(home, args)
    except (WarmstartError, OSError) as error:
        print(f"{name}: {inert(home.as_installed(explain(error) + _sandbox_advice(error)))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except Exception as error:
        from warmstart.system.errorlog import log_error

        log_error(home, f"running {args[0] if args and args[0] in COMMANDS else name}", error)
        print(f"{name}: {describe(error)}. The details are in {inert(home.error_log)}", file=sys.stderr)
        sys.exit(1)


def _sandbox_advice(error: Exception) -> str:
    import errno

    from warmstart.store.launches import VARIABLE

    is_refused = isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return IN_A_SANDBOX if is_refused and VARIABLE in os.environ else ""


def _launch(home: Home, args: list[str]) -> None:
    from warmstart.launch import request, run

    if args and args[0].isascii() and args[0].isalpha() and args[0] not in adapters.names():
        error = unknown("command", args[0], [*COMMANDS, *adapters.names()])
        raise UsageError(str(error), f"To send it as a prompt:  agent -- {args[0]}")
    wanted = request.parse(args)
    if wanted.resume == "" and wanted.cli and _has_workstream(home, wanted.cli):
        position = args.index(wanted.cli)
        wanted = request.parse([*args[:position], f"--resume={wanted.cli}", *args[position + 1 :]])
    if wanted.resume == "" and not run.is_bypassed():
        from warmstart.cli.picker import pick_workstream
        from warmstart.launch.opening import open_project

        wanted.resume = pick_workstream(open_project(home)).name
    if wanted.dry_run:
        from warmstart.cli.dry_run import describe_launch

        describe_launch(home, wanted)
    else:
        run.launch(home, wanted)


def _has_workstream(home: Home, name: str) -> bool:
    """One can have been named like a CLI before that was installed."""
    from warmstart.store import names, workstreams
    from warmstart.store.project import Project

    return bool(names.lookup(workstreams.load_all(Project(home).folder), name))
