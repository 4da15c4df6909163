"""Fills a scratch user's store and log folders."""

import os
import shutil
import time

from benchmarks.big_logs import write_log
from tests.support.user import write_script
from warmstart.home import Home
from warmstart.launcher import files
from warmstart.store import handoffs, names, sessions, versions, workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream
from warmstart.store.workstreams import Stop


def project_of(user, directory=None):
    return Project(Home(str(user.data), str(user.data)), str(directory or user.project))


def add_workstreams(user, count):
    """Copies of one with a session of 2 MB, each on its own branch. The original, "current", is on this one."""
    if not workstreams.load_all(project_of(user).folder):
        write_log("claude", user.home / "session.jsonl", 2)
        user.agent("import", user.home / "session.jsonl", "--as", "current")
        user.turn_clock(names.find(project_of(user), "current").active - time.time())
        user.agent("show")
    project = project_of(user)
    original = names.find(project, "current")
    (key,) = sessions.keys(original)
    stored, version = sessions.load(project.folder, key), versions.load(original, original.version)
    with transaction(project):
        for number in range(len(workstreams.load_all(project.folder)), count):
            copy = Workstream(project.folder, files.new_id(), name=f"work-{number}", named=True)
            workstreams.add(copy)
            sessions.save(copy, f"claude-{copy.id}", stored)
            workstreams.add_stop(
                copy, f"claude-{copy.id}", Stop(original.active - 60 * number, copy.name, cli="claude")
            )
            versions.add(copy, version)
            shutil.copytree(original.folder, copy.folder)
            os.rename(f"{copy.history_folder}/{key}.md", f"{copy.history_folder}/claude-{copy.id}.md")
            handoffs.write_current(workstreams.reloaded(copy), handoffs.read_current(original))


def add_transcripts(user, count):
    for number in range(count):
        at = time.time() - 86400 - 600 * number
        os.utime(user.past(("claude", "codex")[number % 2], at=at).path, (at, at))


def replace_cli(user, cli, body, package="package"):
    """A shell script, installed as npm installs a CLI."""
    script = write_script(
        user.home / f"{package}/{cli}.js", f'#!/bin/sh\n[ "$1" = --help ] && exec echo --no-daemon\n{body}\n'
    )
    (user.real / cli).unlink(missing_ok=True)
    (user.real / cli).symlink_to(script)
