"""The exit when a summary follows it, and the switch at a usage limit."""

import json
import statistics
import time
from functools import partial

from benchmarks.timing import in_turns, ms
from tests.support.user import TASK, until


def exit_and_switch(user):
    def exit_time(refine):
        session = user.start("claude", WARMSTART_REFINE=refine).say(TASK, edit="a.py").order("sleep", 1.5)
        start = time.perf_counter()
        session.quit()
        elapsed = time.perf_counter() - start
        until(lambda: not user.processes())
        return elapsed

    def switch_time():
        session = user.start("codex", WARMSTART_ON_LIMIT="ask").say(TASK, edit="a.py").order("sleep", 1.5)
        start = time.perf_counter()
        session.say("Add key rotation.", limit=True).expect("[y/N]", "y").ready()
        elapsed = time.perf_counter() - start
        session.quit()
        until(lambda: not user.processes())
        return elapsed

    user.write(user.home / "model", f"sleep 0.5; echo '{json.dumps({'structured_output': {'goal': 'Sign it.'}})}'")
    times = in_turns(11, off=partial(exit_time, "off"), auto=partial(exit_time, "auto"))
    yield (
        'From exit to prompt, with `refine = "auto"`',
        f"{times['auto'] / times['off']:.2f}×",
        f"without, {ms(times['off'])}",
    )
    elapsed = statistics.median(switch_time() for _ in range(7))
    yield "From a limit's record to the next CLI's start", f"{elapsed / 2:.2f}×", "the limit, 2 s"
