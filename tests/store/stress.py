"""Kills warmstart at random moments, launches it many times at once, and checks that nothing was lost.

.venv/bin/python -m tests.store.stress [--kills 1000] [--migrations 40] [--launches 32] [--seed 1]
"""

import argparse
import contextlib
import json
import random
import re
import shutil
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.store.earlier import plant
from tests.support.user import User, until
from warmstart.launcher.files import FORMAT

CLIS = ("claude", "codex")
PROMPT = re.compile(r"Add part (\d+)\.")
KILLS_PER_WORKSTREAM = 25


def strike(user, chance):
    """SIGKILL all of the user's processes at once, or one of them. Returns whether there was any."""
    victims = user.processes()
    if victims and chance.random() < 0.25:
        victims = [chance.choice(victims)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in victims:
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)
    return bool(victims)


def kill_one(user, number, chance):
    """During a start, which also catches up with earlier kills; during a session; or during the capture at exit."""
    cli, moment = chance.choice(CLIS), chance.choice(["start", "session", "exit", "exit", "read"])
    if moment == "read":
        terminal = user.spawn("agent show")
    else:
        terminal = user.spawn(f"agent --new {cli}" if number % KILLS_PER_WORKSTREAM == 0 else cli)
    if moment in ("session", "exit"):
        terminal.ready().say(f"Add part {number}.", edit=f"part{number % 7}.py")
    if moment == "exit":
        terminal.order("exit", 0)
    time.sleep(chance.uniform(0, 0.02 if moment == "session" else 0.3))
    struck = strike(user, chance)
    terminal.child.ptyproc.fileobj.close()
    until(lambda: not user.processes())
    terminal.child.isalive()
    user.terminals.clear()
    return struck


def kill_a_migration(user, chance):
    """Each time on a fresh copy of an old store. Returns whether the kill fell inside the migration."""
    shutil.rmtree(user.data / "store", ignore_errors=True)
    plant(user, chance.choice(["format-1", "format-2"]))
    terminal = user.spawn("agent list")
    while not user.stored("stale/migration") and terminal.child.isalive():
        time.sleep(0.001)
    time.sleep(chance.uniform(0, 0.03))
    strike(user, chance)
    until(lambda: not user.processes())
    was_inside = bool(user.stored("stale/migration"))
    assert sorted(row["sessions"] for row in user.json("list")) == [1, 2]
    assert user.json("show", "auth-refactor")["version"] == 6 and not list(user.data.rglob("*.damaged-*"))
    return was_inside


def launch_together(user, first_number, launches):
    user.project = user.repository("busy")
    terminals = [user.spawn(CLIS[number % 2]) for number in range(launches)]
    for number, terminal in enumerate(terminals, first_number):
        terminal.ready().say(f"Add part {number}.", edit="shared.py")
    for terminal in terminals:
        terminal.order("exit", 0)
    assert [terminal.end() for terminal in terminals] == [0] * launches
    until(lambda: not user.processes())
    assert [row["sessions"] for row in user.json("list")] == [launches]


def verify(user):
    """Each message that reached a transcript is in exactly one record. Returns how many there are."""
    for row in user.json("list", "--all"):
        assert user.agent("show", row["name"], cwd=row["project"]).startswith("# Handoff")
    logs = [*user.home.glob(".claude/projects/*/*.jsonl"), *user.home.glob(".codex/sessions/**/*.jsonl")]
    # The first line or two of a log hold the briefing, which quotes earlier sessions.
    lines = (line for log in logs for line in log.read_text().splitlines() if "warmstart-briefing" not in line)
    said = Counter(number for line in lines for number in PROMPT.findall(line))
    records = user.stored("workstreams/*/history/*.md")
    kept = Counter(number for record in records for number in PROMPT.findall(record.read_text()))
    assert kept == said, f"lost {said - kept}, doubled {kept - said}"
    for path in (user.data / "store").rglob("*.json"):
        assert json.loads(path.read_text())["format"] <= FORMAT
    assert set(user.sql("PRAGMA integrity_check")) == {("ok",)} and not user.sql("PRAGMA foreign_key_check")
    assert len(user.sql("SELECT key FROM sessions")) == len(records) and not user.stored("stale/*")
    assert not list(user.data.rglob("*.damaged-*")) and not user.stored("launches/*.jsonl")
    assert not (user.data / "errors.log").exists(), (user.data / "errors.log").read_text()
    assert not user.processes()
    return len(said)


def stress(user, kills, launches, seed):
    chance, number, struck = random.Random(seed), 0, 0
    while struck < kills:
        struck += kill_one(user, number, chance)
        number += 1
    launch_together(user, number, launches)
    return verify(user)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("--kills", 1000), ("--migrations", 40), ("--launches", 32), ("--seed", 1)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(User(Path(scratch, "home").resolve())) as user:
        sessions = stress(user.set_up(), options.kills, options.launches, options.seed)
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(User(Path(scratch, "home").resolve())) as user:
        chance = random.Random(options.seed)
        user.set_up()
        inside = sum(kill_a_migration(user, chance) for _ in range(options.migrations))
    print(f"{options.migrations} old stores, {inside} of them killed inside the migration: each opened whole.")
    print(f"{options.kills} kills, {options.launches} launches at once: all {sessions} sessions kept, each once.")


if __name__ == "__main__":
    main()
