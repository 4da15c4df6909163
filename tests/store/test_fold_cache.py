"""The cached fold gives what a fold from the start gives, and reads only what is new."""

from random import Random

import msgspec
import pytest

from handoff.conversations import ROOT, hour, timed
from handoff.test_properties import ASKS, RULES, turns
from warmstart.adapters.transcripts import Cursor
from warmstart.capture import folding
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import fold
from warmstart.home import Home
from warmstart.store import sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream

ORIGIN = Origin("gone", "CLI", "", ROOT, "dev", False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("WARMSTART_HOME", raising=False)
    project = Project(Home(str(tmp_path), str(tmp_path)), "/")
    with transaction(project):
        yield project


@pytest.fixture
def workstream(project):
    return Workstream(project.folder, "0" * 16)


def save(workstream, key, events):
    workstreams.add(workstream)
    sessions.save(workstream, key, StoredSession(ORIGIN, extend(Record(), events), Cursor()))


def from_the_start(workstream):
    return fold(sessions.load(workstream.project_folder, key).for_fold(key) for key in sessions.keys(workstream))


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_sessions_growing_forking_and_vanishing(project, workstream, seed):
    random = Random(seed)
    logs = {
        f"s{n}": timed(turns(random, random.randint(1, 4), ASKS + RULES), n + random.random() / 500 - n % 2)
        for n in range(14)
    }
    logs["fork"] = logs["s3"][:7]
    for step in range(30):
        key = random.choice(list(logs)) if step % 3 == 0 else f"s{step // 2 % 14}"
        save(workstream, key, logs[key][: random.choice([None, random.randrange(2, 12)])])
        if step == 25:
            sessions.delete(project.folder, "s2")

        assert folding.fold_of(project, workstream, random.choice([hour(99), hour(step / 3)]))[0] == from_the_start(
            workstream
        )


def aged(project, workstream, count):
    for n in range(count):
        save(workstream, f"{workstream.id[0]}s{n}", timed(turns(Random(n), 3, ASKS), n))
    return folding.fold_of(project, workstream)[0]


def test_a_capture_reads_only_the_last_sessions(project, workstream, monkeypatch):
    aged(project, workstream, 40)
    save(workstream, "new", timed(turns(Random(0), 3, ASKS), 40))
    read, load = [], sessions.load
    monkeypatch.setattr(sessions, "load", lambda folder, key: read.append(key) or load(folder, key))

    state, _ = folding.fold_of(project, workstream)

    assert sorted(read) == ["0s39", "new"]
    assert state == from_the_start(workstream)


def test_the_state_stops_growing(project, workstream):
    young, old = aged(project, workstream, 40), aged(project, Workstream(project.folder, "1" * 16), 120)

    assert len(msgspec.json.encode(old)) < 1.5 * len(msgspec.json.encode(young))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-99], lambda data: data.replace(b"signer", b"singer"), lambda _: b"\xff[" * 99],
)
def test_a_damaged_cache_is_rebuilt(project, workstream, tmp_path, damage):
    before = aged(project, workstream, 5)
    (path,) = tmp_path.rglob("fold.json")
    path.write_bytes(damage(path.read_bytes()))

    assert folding.fold_of(project, workstream)[0] == before
