"""Runs a session whose launch cannot be recorded, since the store is read-only or its disk is full."""

import tempfile
from typing import Any, NoReturn

from warmstart.errors import describe
from warmstart.home import Home
from warmstart.launcher import files, prepared
from warmstart.launcher.program import become
from warmstart.launcher.request import Request
from warmstart.launcher.start import Start
from warmstart.launcher.terminal import signals
from warmstart.launcher.terminal.direct import Direct
from warmstart.messages import say

UNRECORDED = "{}; this session has its handoff, but will not be saved. To bring it in later:  agent import"


def run_unrecorded(home: Home, request: Request, order: dict[str, Any], problem: OSError) -> NoReturn:
    """The briefing goes in a temporary folder. The hook cannot give it, since that needs the launch's journal."""
    try:
        temporary = tempfile.TemporaryDirectory(prefix="warmstart-", ignore_cleanup_errors=True)
    except OSError:
        raise problem from None
    with temporary as folder:
        start = Start(home, request, prepared.new_plan(home, order | {"files_folder": folder, "takes_hook": False}))
        try:
            start.write_files()
            say(home.as_installed(UNRECORDED.format(describe(problem))))
            runner = Direct(lambda: become(request.real, start.command.args, start.command.env, request.args))
            status = runner.wait(lambda: None)
        finally:
            files.remove_with_folders(list(start.files))
    signals.end_like(status)
