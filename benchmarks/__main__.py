"""Measures what the wrapper costs. Each figure is a ratio of medians, from runs that alternate with their baseline."""

import argparse
import contextlib
import platform
import tempfile
from pathlib import Path

from benchmarks import age, capture, clear, commands, erase, launch, quota, relay, search
from tests.support.user import User

BENCHMARKS = {
    "launch": launch.with_history,
    "launch-clis": launch.with_more_clis,
    "launch-git": launch.in_repositories,
    "launch-options": launch.with_options,
    "clear": clear.to_briefing,
    "age": age.captures,
    "erase": erase.among_many_sessions,
    "bypass": launch.bypassed,
    "extract": capture.extract,
    "extract-2gb": capture.extract_huge,
    "exit": capture.exit_to_prompt,
    "database": capture.from_a_database,
    "paste": capture.long_pastes,
    "quota": quota.exit_and_switch,
    "relay": relay.keys_and_idling,
    "search": search.among_many_sessions,
    "commands": commands.reports,
}


def main():
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)}; by default all")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark named {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    print(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    print("| What | Result | Baseline |\n|---|---|---|")
    for name in names:
        with (
            tempfile.TemporaryDirectory() as scratch,
            contextlib.closing(User(Path(scratch, "home").resolve())) as user,
        ):
            for row in BENCHMARKS[name](user.set_up()):
                print("|", " | ".join(row), "|", flush=True)


main()
