"""The reports, on a terminal, where they cost most."""

from functools import partial

from benchmarks import history
from benchmarks.timing import BARE_PYTHON, OnTerminal, in_turns, ms

COMMANDS = {"status": ["status"], "list": ["list"], "--help": ["--help"], "show": ["show", "work-100"]}


def reports(user):
    def timed(argv):
        return OnTerminal(user, argv).end()

    history.add_workstreams(user, 200)
    measures = {name: partial(timed, ["agent", *args]) for name, args in COMMANDS.items()}
    times = in_turns(21, python=partial(timed, BARE_PYTHON), **measures)
    result = ", ".join(f"`{name}` {times[name] / times['python']:.1f}×" for name in COMMANDS)
    yield "Reports on a terminal, 200 workstreams", result, f"bare Python, {ms(times['python'])}"
