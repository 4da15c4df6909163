"""Fills a scratch user's store and log folders."""

import json
import os
import shutil
import time

from benchmarks.big_logs import write_log
from tests.support.user import write_script
from warmstart.store.recent import Recent


def add_workstreams(user, count):
    """Copies of one with a session of 2 MB, each on its own branch. The original, "current", is on this one."""
    if not user.stored("workstreams"):
        write_log("claude", user.home / "session.jsonl", 2)
        user.agent("import", user.home / "session.jsonl", "--as", "current")
        user.turn_clock(json.loads(user.stored("workstreams/*/workstream.json")[0].read_text())["active"] - time.time())
    folders = user.stored("workstreams/*")
    original = next(folder for folder in folders if '"current"' in (folder / "workstream.json").read_text())
    about = json.loads((original / "workstream.json").read_text())
    for number in range(len(folders), count):
        copy = shutil.copytree(original, original.with_name(os.urandom(8).hex()))
        name, active = f"work-{number}", about["active"] - 60 * number
        own = {"name": name, "branch": name, "active": active, "branches": {name: active}}
        (copy / "workstream.json").write_text(json.dumps(about | own))
    Recent(str(original.parent.parent), rebuild=True).save(time.time())


def add_transcripts(user, count):
    for number in range(count):
        at = time.time() - 86400 - 600 * number
        os.utime(user.past(("claude", "codex")[number % 2], at=at).path, (at, at))


def replace_cli(user, cli, body):
    """A shell script, installed as npm installs a CLI."""
    script = write_script(
        user.home / f"package/{cli}.js", f'#!/bin/sh\n[ "$1" = --help ] && exec echo --no-daemon\n{body}\n'
    )
    (user.real / cli).unlink(missing_ok=True)
    (user.real / cli).symlink_to(script)
