"""Reading large transcripts, by `extract` and at exit."""

import json
import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial

from benchmarks import history
from benchmarks.big_logs import write_log
from benchmarks.timing import OnTerminal, in_turns, ms, with_usage
from tests.support.logs import CodexLog, opencode_session
from tests.support.user import until
from warmstart.adapters.transcripts import identify

CLIS = ("claude", "codex")
LIMIT = 0.3
JSON_LOOP = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def against_json(user, cli, megabytes, rounds):
    write_log(cli, log := user.home / "big.jsonl", megabytes)
    peaks = []

    def ours():
        seconds, _, peak = with_usage(user, ["warmstart", "extract", log])
        peaks.append(peak)
        return seconds

    times = in_turns(rounds, json=lambda: with_usage(user, [sys.executable, "-c", JSON_LOOP, log])[0], ours=ours)
    result = f"{times['ours'] / times['json']:.2f}×, {max(peaks):.0f} MB"
    yield f"`extract`, {megabytes:,} MB from {cli}", result, f"a `json.loads` loop, {ms(times['json'])}"
    if megabytes == 200 and (continues := shutil.which("continues")):
        yield _continues(user, cli, log, continues, times["json"])


def _continues(user, cli, log, program, baseline):
    user.env["PATH"] += f":{os.path.dirname(shutil.which('node'))}"
    session = identify(str(log)).session
    usual = user.past(cli, session=session).path
    os.replace(log, usual)
    user.run(program, "rebuild")
    seconds, _, peak = min(with_usage(user, [program, "dump", cli, user.home / "dump"]) for _ in range(3))
    os.unlink(usual)
    return "`continues dump`, the same file", f"{seconds / baseline:.2f}×, {peak:.0f} MB", "the same loop"


def extract(user):
    for cli in CLIS:
        yield from against_json(user, cli, 200, rounds=7)


def extract_huge(user):
    for cli in CLIS:
        yield from against_json(user, cli, 2000, rounds=1)


def exit_to_prompt(user):
    """A Codex session that resumes a log, adds a turn, and ends."""
    history.replace_cli(user, "codex", "echo '<started>'; read -r _; echo '<ending>'")

    def session(log):
        terminal = OnTerminal(user, ["codex", "resume", log.session])
        terminal.until(b"<started>")
        log.turn("Add one more test.").close()
        time.sleep(1.5)
        os.write(terminal.master, b"\r")
        ending = terminal.until(b"<ending>")
        prompt = terminal.end() - ending
        until(lambda: not user.stored("launches/*.jsonl"))
        return prompt, time.perf_counter() - terminal.start - ending

    for megabytes in (2, 200):
        user.project = user.repository(f"project-{megabytes}")
        log = CodexLog.new(user.home, user.project)
        os.makedirs(os.path.dirname(log.path), exist_ok=True)
        write_log("codex", user.home / "big.jsonl", megabytes)
        os.replace(user.home / "big.jsonl", log.path)
        first, later = session(log), sorted(session(log) for _ in range(5))[2]
        result = f"{first[0] / LIMIT:.2f}× at first, {later[0] / LIMIT:.2f}× when resumed"
        yield f"From exit to prompt, {megabytes} MB log", result, f"the limit, {ms(LIMIT)}"
    yield "The whole capture of that log, when resumed", f"{later[1] / first[1]:.2f}×", f"its first, {ms(first[1])}"


def from_a_database(user):
    """One recorded OpenCode session, alone and among 1 GB of others."""
    small, large = (opencode_session(user.home / f"{name}/opencode.db", "auth-refactor") for name in ("small", "large"))
    with closing(sqlite3.connect(large.rpartition("#")[0])) as database, database:
        data = json.dumps({"type": "text", "text": "word " * 800})
        for number in range(250_000):
            ids = (f"msg_{number // 5}", f"ses_{number // 500}")
            database.execute("INSERT OR IGNORE INTO message VALUES (?, ?, 0, 0, '{}')", ids)
            database.execute("INSERT INTO part VALUES (?, ?, ?, 0, 0, ?)", (f"prt_{number}", *ids, data))

    def capture(address):
        user.agent("rm", "work", "--yes", status=None)
        return with_usage(user, ["agent", "import", address, "--as", "work"]).seconds

    times = in_turns(11, small=partial(capture, small), large=partial(capture, large))
    what = f"A capture from an OpenCode database of {os.path.getsize(large.rpartition('#')[0]) / 1e9:.1f} GB"
    yield what, f"{times['large'] / times['small']:.2f}×", f"from a small one, {ms(times['small'])}"


def long_pastes(user):
    """The second is stored whole, and the third is past the limit of a line."""

    def capture(lines):
        log = "".join(f"Could not resolve host node{number}, giving up now.\n" for number in range(lines))
        return with_usage(user, ["agent", "import", user.past("claude", f"Why?\n\n{log}").path]).cpu

    times = in_turns(5, short=partial(capture, 4000), long=partial(capture, 40_000), cut=partial(capture, 200_000))
    result = ", ".join(f"{times[name] / times['short']:.1f}×" for name in ("long", "cut"))
    yield "CPU for a paste of 2 MB, and of 10 MB", result, f"one of 0.2 MB, {ms(times['short'])}"
