"""Three machines work, edit, push and pull in any order. The remote is a dictionary, so that many orders are tried."""

from random import Random

import pytest

from handoff.test_properties import ASKS, RULES
from support.logs import ClaudeLog
from warmstart.actions import amend
from warmstart.adapters.transcripts import identify
from warmstart.capture.current import published
from warmstart.errors import WarmstartError
from warmstart.handoff.state.edits import Edit
from warmstart.home import Home
from warmstart.sharing import transfer
from warmstart.sharing.incoming import Arrival
from warmstart.sharing.outgoing import Outgoing
from warmstart.sharing.remote import RefMovedError
from warmstart.store import workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction

ID = "0" * 16


class Remote:
    name = url = identity = "origin"

    def __init__(self):
        self.commits = []

    def tips(self, _=""):
        return {ID: str(len(self.commits))} if self.commits else {}

    def fetch(self, _):
        pass

    def read(self, tip):
        return self.commits[int(tip) - 1]

    def write(self, _, content, tip):
        if int(tip or 0) != len(self.commits):
            raise RefMovedError("it moved")
        self.commits.append(content)
        return str(len(self.commits))


class Machine:
    def __init__(self, folder, remote, random):
        (folder / "shop").mkdir(parents=True)
        self.folder, self.remote, self.random, self.log = folder, remote, random, None
        self.has_history = random.random() < 0.5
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
        handoff = published(self.project, self.workstream)
        transfer.push(self.remote, Outgoing(self.project, self.workstream, handoff, self.folder.name, self.has_history))
        amend.mark_shared(self.project, self.workstream)

    def pull(self):
        for key, bundle in transfer.offered(self.remote):
            if (arrival := Arrival(self.project, key, bundle, self.folder.name)).has_news:
                with transaction(self.project):
                    arrival.store(self.remote.identity)

    def own_rules(self):
        return [text for kind, text in self.lines() if kind == "rule"]

    def lines(self):
        items = published(self.project, self.workstream)["items"]
        return [(one["kind"], one["text"]) for one in items if one["section"] != "Environment"]


@pytest.mark.parametrize("seed", [*range(12), 19])
def test_in_any_order_nobody_loses_a_rule_and_the_remote_comes_to_rest(tmp_path, monkeypatch, seed):
    monkeypatch.delenv("WARMSTART_HOME", raising=False)
    random, remote = Random(seed), Remote()
    machines = [Machine(tmp_path / name, remote, random) for name in ("ana", "ben", "cyd")]
    machines[0].work()
    machines[0].push()
    for machine in machines:
        machine.pull()
    for _ in range(30):
        machine, step = random.choice(machines), random.choice("work work note drop undo push push pull pull".split())
        before = machine.own_rules()
        getattr(machine, step)()
        assert step not in ("push", "pull") or machine.own_rules() == before

    for step in ("push", "pull") * 3:
        for machine in random.sample(machines, 3):
            getattr(machine, step)()

    at_rest = len(remote.commits), [machine.lines() for machine in machines]
    for machine in machines:
        machine.push()
        machine.pull()
    assert (len(remote.commits), [machine.lines() for machine in machines]) == at_rest
