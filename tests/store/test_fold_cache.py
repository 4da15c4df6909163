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
from warmstart.store import sessions
from warmstart.store.project import Project
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.workstreams import Workstream

ORIGIN = Origin("gone", "CLI", "", ROOT, "dev", False)

PROJECT = Project(Home("/nonexistent", "/nonexistent"), "/")


@pytest.fixture
def workstream(tmp_path):
    return Workstream(str(tmp_path), "0" * 16)


def save(workstream, key, events):
    sessions.save(workstream, key, StoredSession(ORIGIN, extend(Record(), events), Cursor()))


def from_the_start(workstream):
    stored = {key: sessions.load(workstream, key) for key in workstream.session_keys()}
    return fold(session.for_fold(key) for key, session in stored.items() if session)


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_sessions_growing_forking_and_vanishing(workstream, seed):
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
            folding.files.remove(sessions.path_of(workstream, "s2"))

        assert folding.folded(PROJECT, workstream, random.choice([hour(99), hour(step / 3)]))[0] == from_the_start(
            workstream
        )


def aged(workstream, count):
    for n in range(count):
        save(workstream, f"s{n}", timed(turns(Random(n), 3, ASKS), n))
    return folding.folded(PROJECT, workstream)[0]


def test_a_capture_reads_only_the_last_sessions(workstream, monkeypatch):
    aged(workstream, 40)
    save(workstream, "new", timed(turns(Random(0), 3, ASKS), 40))
    read, load = [], sessions.load
    monkeypatch.setattr(sessions, "load", lambda workstream, key: read.append(key) or load(workstream, key))

    state, _ = folding.folded(PROJECT, workstream)

    assert sorted(read) == ["new", "s39"]
    assert state == from_the_start(workstream)
    assert len(workstream.session_keys()) == 41 > len(workstream.sessions)


def test_the_state_stops_growing(workstream, tmp_path):
    young, old = aged(workstream, 40), aged(Workstream(str(tmp_path), "1" * 16), 120)

    assert len(msgspec.json.encode(old)) < 1.5 * len(msgspec.json.encode(young))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-99], lambda data: data.replace(b"signer", b"singer"), lambda _: b"\xff[" * 99],
)
def test_a_damaged_cache_is_rebuilt(workstream, tmp_path, damage):
    before = aged(workstream, 5)
    (path,) = tmp_path.rglob("fold.json")
    path.write_bytes(damage(path.read_bytes()))

    assert folding.folded(PROJECT, workstream)[0] == before
