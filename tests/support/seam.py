"""Runs the product inside the test's own process, below the shims and the PTY. That is some twenty times as quick."""

import contextlib
import gc
import importlib
import io
import json
import os
import pkgutil
import shlex
import subprocess
import sys
import time
from functools import cache
from unittest import mock

import warmstart
from warmstart.briefing import keeping
from warmstart.capture.preload import preload
from warmstart.cli import launching, main
from warmstart.home import Home
from warmstart.launcher import journal, prepared
from warmstart.launcher.git_process import forget_silences
from warmstart.launcher.program import find
from warmstart.launcher.request import Request
from warmstart.launcher.start import Start
from warmstart.running import hook
from warmstart.running.ending import save_launch
from warmstart.running.watcher import note_beginning
from warmstart.store import launches, notices
from warmstart.store.project import project_of_launch

from .stand_in import StandIn, briefing_in


@cache
def load_everything():
    """So that a background job, which is a fork, need not."""
    for module in pkgutil.walk_packages(warmstart.__path__, "warmstart."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    list(preload("claude"))


@contextlib.contextmanager
def acting_as(env, cwd):
    load_everything()
    forget_silences()
    with mock.patch.dict(os.environ, env, clear=True), contextlib.chdir(cwd):
        time.tzset()
        try:
            yield Home("", "")
        finally:
            gc.enable()
            gc.unfreeze()
    time.tzset()


def run_command(argv, env, cwd, stdin):
    """An `agent` command without a terminal, as `subprocess.run` would give it."""
    streams = [io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", "replace") for text in (stdin, "", "")]
    status = 0
    with acting_as(env, cwd) as home, mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]):
        try:
            main.run(home, argv)
        except SystemExit as end:
            status = int(end.code or 0)
    for stream in streams:
        stream.seek(0)
    return subprocess.CompletedProcess(argv, status, streams[1].read(), streams[2].read())


class HookedInPlace(StandIn):
    # Longer than the product's, so that a busy machine fails no test.
    patience = 20

    def call(self, command, payload, env):
        is_layers = "layers.sh" in command
        if is_layers and not os.path.exists(layers_path()):
            return ""
        said = []
        with mock.patch.dict(os.environ, env):
            words = [self.cli, "layers"] if is_layers else [self.cli]
            hook.answer(Home("", ""), words, payload, time.monotonic() + self.patience, said.append)
        return "".join(said)


def layers_path():
    launch = launches.enclosing()
    return journal.briefing_path(launch.project_folder, f"{launch.id}-layers")


class Sitting:
    """A launch and its stand-in CLI, with the methods of a `Terminal`. `screen` has the lines that we print."""

    def __init__(self, command, cwd, env):
        self.screen = ""
        name, *args = shlex.split(command)
        with acting_as(env, cwd) as self.home:
            if name == "agent":
                request = launching.request_from(self.home, args)
                request.real = find(request.cli)
            else:
                cli, _, mode = name.partition("-")
                request = Request(cli, find(cli), mode, args)
            order = request.order(self.home, request.invocation(self.home))
            plan = prepared.kept_plan(self.home, order) or json.loads(keeping.answer(self.home, order))
            assert not plan["passes_through"], "only a launch on a terminal can pass through"
            start = Start(self.home, request, plan)
            self._lock = start.record()
            self._journal = start.journal
            self._say(*self._notices(plan["project_folder"]), *start.warnings, "" if plan["is_quiet"] else start.line)
            launch = launches.load(start.journal)
            self._project = project_of_launch(self.home, launch)
            note_beginning(self._project, launch, request.args)
        self._env = env | start.command.env | {journal.VARIABLE: start.journal}
        self._outer = env, cwd
        with acting_as(self._env, cwd):
            self._cli = HookedInPlace(request.cli, start.command.args)
            self._cli.begin()
            self._cwd = os.getcwd()

    @property
    def seen(self):
        return self._cli.seen

    @property
    def log(self):
        return self._cli.log

    @property
    def briefing(self):
        return briefing_in(self.seen)

    def order(self, name, *values, **options):
        with acting_as(self._env, self._cwd):
            getattr(self._cli, name)(*values, **options)
            self._cwd = os.getcwd()
        return self

    def say(self, prompt, **turn):
        return self.order("say", prompt, **turn)

    def quit(self):
        env, cwd = self._outer
        lines = [""]
        with acting_as(env, cwd if os.path.isdir(cwd) else "/"):
            save_launch(self._project, launches.load(self._journal), lines.append)
            self._say(lines[-1], *self._notices(self._project.folder))
        return self.kill_everything()

    def kill_everything(self):
        if self._lock is not None:
            self._cli.log.close()
            os.close(self._lock)
            self._lock = None
        return self

    def _say(self, *lines):
        self.screen += "".join(f"warmstart: {self.home.as_installed(line)}\n" for line in lines if line)

    def _notices(self, folder):
        with mock.patch("os.isatty", return_value=True):
            return notices.take(folder)
