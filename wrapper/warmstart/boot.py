"""What the shims run, as `python -I -S boot.py IMPORT_PATH DATA CONFIG LC_CTYPE ROLE …`.

With no arguments it only shows that Python works. It imports nothing of ours outside a `try`, so that even a
half-deleted installation starts the real CLI.
"""

import os
import sys


def start_without_us(problem: BaseException, real: str, args: list[str]) -> None:
    import signal

    if os.isatty(2):
        print(f"warmstart: broken ({problem}), so starting without it. Run install.sh again.", file=sys.stderr)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(real, [real, *args])


def main(import_path: str, data: str, config: str, ctype: str, role: str, *rest: str) -> None:
    sys.path += import_path.split(os.pathsep)
    # In the C locale, Python has changed this variable. The shim sends "x" and its value, or "" if it was unset.
    if ctype:
        os.environ["LC_CTYPE"] = ctype[1:]
    else:
        os.environ.pop("LC_CTYPE", None)
    try:
        from warmstart.home import Home

        if role == "cli":
            from warmstart.launcher.run import main as run
        elif role == "hook":
            import gc

            gc.disable()  # The CLI is waiting, and we end in a moment.
            from warmstart.running.hook_line import main as run
        else:
            from warmstart.cli.main import run
        home = Home(data, config)
    except Exception as problem:
        if role == "cli":
            start_without_us(problem, rest[1], list(rest[3:]))
        raise
    run(home, list(rest))


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        print("ready")
