"""What a search costs, and how much room its index takes."""

import contextlib
import shutil
import sqlite3
from functools import partial
from pathlib import Path

from benchmarks import history
from benchmarks.timing import BARE_PYTHON, OnTerminal, in_turns, ms

QUESTIONS = {"rare": ["where", "is", "Zorblax"], "common": ["why", "is", "billing", "stale"]}


def among_many_sessions(user):
    def timed(argv):
        return OnTerminal(user, argv).end()

    history.add_workstreams(user, 1)
    user.seed("rare", "Send the invoice to Zorblax.")
    for sessions in (1000, 10_000):
        history.add_workstreams(user, sessions)
        measures = {name: partial(timed, ["agent", "search", *words]) for name, words in QUESTIONS.items()}
        times = in_turns(9, python=partial(timed, BARE_PYTHON), **measures)
        rare, common = (f"{times[name] / times['python']:.1f}×" for name in QUESTIONS)
        result = f"{rare} for a word of one session, {common} for words of all"
        yield f"`search` among {sessions:,} sessions", result, f"bare Python, {ms(times['python'])}"
        whole, without = _sizes(Path(history.project_of(user).folder), user.home / "copy.db")
        yield "The store with its index", f"{whole / without:.2f}×", f"without, {without / 1e6:,.0f} MB"


def _sizes(folder, copy):
    """The index stands in the database and in its backup."""
    whole = sum(path.stat().st_size for path in folder.rglob("*"))
    shutil.copy(folder / "store.db", copy)
    with contextlib.closing(sqlite3.connect(copy, isolation_level=None)) as connection:
        connection.executescript("PRAGMA secure_delete = OFF; DROP TABLE passages")
        (index,) = connection.execute("SELECT * FROM pragma_freelist_count, pragma_page_size")
    copy.unlink()
    return whole, whole - 2 * index[0] * index[1]
