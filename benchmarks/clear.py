"""From a clear to its briefing."""

import time

from benchmarks import history
from benchmarks.big_logs import write_log
from benchmarks.timing import BARE_PYTHON, OnTerminal, in_turns, ms

ROUNDS = 7


def to_briefing(user):
    """Each round is one launch, whose session has a log of 2 MB when it is cleared."""
    write_log("claude", user.home / "work.jsonl", 2)
    for workstreams in (2, 1000):
        user.project = user.repository(f"with-{workstreams}")
        history.add_workstreams(user, workstreams)
        times = in_turns(ROUNDS, python=lambda: OnTerminal(user, BARE_PYTHON).end(), clear=lambda: _clear(user))
        what = f"From a clear to its briefing, after a session of 2 MB; {workstreams:,} workstreams"
        yield what, f"{times['clear'] / times['python']:.0f}×", f"bare Python, {ms(times['python'])}"


def _clear(user):
    session = (
        user.start("claude").say("Retry the cart queue.", edit="cart.py").order("append", f"{user.home}/work.jsonl")
    )
    session.order("show", "working").order("sleep", 1.5)
    start = time.perf_counter()
    session.order("clear")
    elapsed = time.perf_counter() - start
    assert "# Handoff" in session.briefing and "still being saved" not in session.briefing
    session.quit()
    while user.processes():
        time.sleep(0.02)
    return elapsed
