"""Three machines work, edit, push and pull in any order. The remote is a dictionary, so that many orders are tried."""

from random import Random

import pytest

from handoff.test_properties import ASKS, RULES
from support.logs import ClaudeLog
from warmstart.adapters.transcripts import identify
from warmstart.capture import amend
from warmstart.capture.current import published
from warmstart.errors import WarmstartError
from warmstart.handoff.state.edits import Edit
from warmstart.home import Home
from warmstart.sharing import transfer
from warmstart.sharing.incoming import Arrival
from warmstart.sharing.outgoing import bundle_of
from warmstart.store import workstreams
from warmstart.store.project import Project

ID = "0" * 16


class Remote:
    name = "origin"

    def __init__(self):
        self.commits = []

    def tips(self, _=""):
        return {ID: str(len(self.commits))} if self.commits else {}

    def fetch(self, _):
        pass

    def read(self, tip):
        return self.commits[int(tip) - 1]

    def write(self, _, content, parent):
        assert int(parent or 0) == len(self.commits)
        self.commits.append(content)


class Machine:
    def __init__(self, folder, remote, random):
        (folder / "shop").mkdir(parents=True)
        self.folder, self.remote, self.random, self.log = folder, remote, random, None
        self.project = Project(Home(str(folder / "data"), str(folder / "data")), str(folder / "shop"))

    @property
    def workstream(self):
        return workstreams.load(self.project.folder, ID) or amend.begin(self.project, "auth", chosen_id=ID)

    def work(self):
        if not self.log or self.random.random() < 0.5:
            self.log = ClaudeLog.new(self.folder, self.folder / "shop")
        self.log.turn(self.random.choice(ASKS + RULES), edit=self.random.choice("abc")).close()
        amend.adopt(self.project, self.workstream, identify(self.log.path))

    def note(self):
        amend.apply(self.project, self.workstream, "note", [Edit(0, "add", "rule", self.random.choice(RULES))])

    def drop(self):
        kind, text = self.random.choice(self.lines() or [("rule", "x")])
        amend.apply(self.project, self.workstream, "note", [Edit(0, "drop", kind, text)])

    def undo(self):
        try:
            amend.undo(self.project, self.workstream, "person")
        except WarmstartError as error:
            assert "no edit" in str(error)

    def push(self):
        transfer.push(self.project, self.remote, ID, bundle_of(self.project, self.workstream, self.folder.name))

    def pull(self):
        for key, bundle in transfer.offered(self.remote):
            Arrival(self.project, key, bundle, self.folder.name).store()

    def lines(self):
        items = published(self.project, self.workstream)["items"]
        return [(one["kind"], one["text"]) for one in items if one["section"] != "Environment"]


@pytest.mark.parametrize("seed", range(12))
def test_three_machines_end_with_the_same_handoff(tmp_path, monkeypatch, seed):
    monkeypatch.delenv("WARMSTART_HOME", raising=False)
    random, remote = Random(seed), Remote()
    machines = [Machine(tmp_path / name, remote, random) for name in ("ana", "ben", "cyd")]
    for machine in machines:
        machine.work()
    for _ in range(30):
        getattr(random.choice(machines), random.choice("work work note drop undo push push pull pull".split()))()

    for step in ("push", "pull"):
        for machine in random.sample(machines, 3):
            getattr(machine, step)()

    first, *others = (machine.lines() for machine in machines)
    assert first and others == [first, first]
    before = len(remote.commits)
    for machine in machines:
        machine.push()
    assert len(remote.commits) == before
