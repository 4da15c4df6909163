"""The entry to `agent` and `warmstart`: a command goes to click, and anything else is a launch."""

import errno
import os
import sys

from warmstart.cli.commands import COMMANDS
from warmstart.errors import UsageError, WarmstartError, describe, explain
from warmstart.home import Home
from warmstart.launcher.journal import VARIABLE
from warmstart.messages import inert

COMPLETION_VARIABLE = "_WARMSTART_COMPLETE"
IN_A_SANDBOX = (
    "\n  This session's sandbox lets nothing be written there. Run the command in another terminal."
    "\n  An agent can end its reply with a line instead:  Handoff: KIND: TEXT"
)


def main() -> None:
    """The console script. The shims carry the folders, and so need not import platformdirs."""
    import platformdirs

    home = Home(platformdirs.user_data_dir("warmstart"), platformdirs.user_config_dir("warmstart"))
    run(home, ["warmstart", *sys.argv[1:]])


def run(home: Home, words: list[str]) -> None:
    """`words` begins with the name under which we were called."""
    name, *args = words
    if args[:1] == ["help"]:
        args = [*args[1:2], "--help"]
    elif args[1:] == ["-h"] and args[0] in COMMANDS:  # Also for the commands that take any word as text.
        args = [args[0], "--help"]
    try:
        if COMPLETION_VARIABLE in os.environ or (args and args[0] in (*COMMANDS, "-h", "--help", "--version")):
            from warmstart.cli.app import app

            app(args, prog_name=name, obj=home, complete_var=COMPLETION_VARIABLE)
        from warmstart.cli.launching import launch

        launch(home, args)
    except (WarmstartError, OSError) as error:
        print(f"{name}: {inert(home.as_installed(explain(error) + _sandbox_advice(error)))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except Exception as error:
        home.log_error(f"running {args[0] if args and args[0] in COMMANDS else name}", error)
        print(f"{name}: {describe(error)}. The details are in {inert(home.error_log)}", file=sys.stderr)
        sys.exit(1)


def _sandbox_advice(error: Exception) -> str:
    is_refused = isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return IN_A_SANDBOX if is_refused and VARIABLE in os.environ else ""
