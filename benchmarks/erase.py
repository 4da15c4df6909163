"""What it costs to erase a word that one of 1,000 sessions holds."""

import time
from itertools import count

from benchmarks.age import grow
from benchmarks.history import add_workstreams
from benchmarks.timing import BARE_PYTHON, in_turns, ms, piped

SESSIONS = 1000


def among_many_sessions(user):
    add_workstreams(user, SESSIONS)
    yield _erasing(user, "current", f"in {SESSIONS:,} workstreams")
    grow(user, "long", SESSIONS)
    user.project = user.home / "long"
    yield _erasing(user, "long", "in one workstream")


def _erasing(user, name, spread):
    numbers = count()

    def erase():
        word = f"Zorblax{next(numbers)}"
        log = user.past("claude", f"Send the invoice to {word}.", at=time.time())
        user.agent("import", log.path, "--as", name)
        return piped(user, ["agent", "erase", word, "--yes"])

    times = in_turns(1, erase=erase, bare=lambda: min(piped(user, BARE_PYTHON) for _ in range(20)))
    result = f"{times['erase'] / times['bare']:,.0f}×"
    return f"`erase` among {SESSIONS:,} sessions, {spread}", result, f"bare Python, {ms(times['bare'])}"
