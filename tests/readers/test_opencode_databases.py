"""Finding and opening OpenCode's databases, and the limits in those of version 1."""

import json
import sqlite3
from contextlib import closing

import pytest

from readers.logs import only, read
from support.logs import opencode_session
from warmstart.adapters.jsonl.logfile import LockedTranscriptError
from warmstart.adapters.locating import Trail, locator
from warmstart.adapters.opencode import database
from warmstart.adapters.transcripts import TranscriptError
from warmstart.handoff.events import Interrupt, Limit
from warmstart.home import Home


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("OPENCODE_DB", raising=False)
    monkeypatch.delenv("WARMSTART_HOME", raising=False)
    return tmp_path / "opencode"


def run(path, sql, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql, values).fetchall()


def test_each_channels_sessions_are_found_once_and_bound(folder, capfd):
    usual = opencode_session(folder / "opencode.db", "usage-limit")
    stable = opencode_session(folder / "opencode-stable.db", "auth-refactor")
    opencode_session(folder / "opencode-copy.db", "auth-refactor")
    run(folder / "opencode-stable.db", "UPDATE session SET title = 'Written last'")
    (folder / "opencode-torn.db").write_bytes(b"x" * 5000)
    reported = [address.rpartition("#")[2] for address in (usual, stable)]

    assert sorted(locator("opencode").past_transcripts()) == sorted([usual, stable])
    assert "opencode-torn.db: file is not a database" in capfd.readouterr().err
    assert locator("opencode").transcripts(Trail("id", f"{folder}/opencode.db", "/", 0, reported)) == [usual, stable]


def test_a_database_that_the_user_named_is_the_only_one(folder, monkeypatch):
    mine = opencode_session(folder / "mine.db", "usage-limit")
    opencode_session(folder / "opencode-stable.db", "auth-refactor")
    monkeypatch.setenv("OPENCODE_DB", "mine.db")

    assert locator("opencode").past_transcripts() == [mine]


def test_a_resting_database_is_read_by_apples_sqlite_and_nothing_is_written(folder, monkeypatch):
    address = opencode_session(path := folder / "opencode.db", "usage-limit")
    run(path, "PRAGMA journal_mode = WAL")
    before, connect = path.read_bytes(), sqlite3.connect

    def connect_as_apples(name, *args, **options):
        if "immutable=1" not in name and not (folder / "opencode.db-shm").exists():
            raise sqlite3.OperationalError("unable to open database file")
        return connect(name, *args, **options)

    monkeypatch.setattr(sqlite3, "connect", connect_as_apples)

    assert isinstance(read(address)[-1], Limit)
    assert list(folder.iterdir()) == [path] and path.read_bytes() == before


def test_what_is_only_in_the_write_ahead_log_is_read(folder):
    address = opencode_session(path := folder / "opencode.db", "usage-limit")
    with closing(sqlite3.connect(path)) as running:
        running.executescript("PRAGMA journal_mode = WAL; UPDATE session SET title = 'In the log'")

        assert "In the log" in str(read(address))


def test_a_resting_database_that_wakes_while_it_is_read_is_left_for_later(folder):
    opencode_session(path := folder / "opencode.db", "usage-limit")
    run(path, "PRAGMA journal_mode = WAL")

    with pytest.raises(LockedTranscriptError, match="changed"), database.opened(str(path)):
        run(path, "UPDATE session SET title = zeroblob(100000)")


def test_a_locked_database_is_read_once_it_is_free(folder, monkeypatch):
    address = opencode_session(path := folder / "opencode.db", "usage-limit")
    monkeypatch.setattr(database, "LOCK_PATIENCE", 0)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(LockedTranscriptError, match="locked"):
            read(address)

    assert isinstance(read(address)[-1], Limit)


def test_a_torn_database_and_one_of_an_unknown_version_name_the_cause(folder):
    address = opencode_session(path := folder / "opencode.db", "auth-refactor")
    whole = path.read_bytes()
    run(path, "ALTER TABLE session RENAME TO session_v3")
    with pytest.raises(TranscriptError, match="unknown format"):
        locator("opencode").past_transcripts()

    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(TranscriptError, match="malformed"):
        read(address)


def ending_with(folder, **fields):
    """The address of a session whose last reply has these fields, and that reply's id and start."""
    address = opencode_session(path := folder / "opencode.db", "usage-limit")
    ((reply, created),) = run(path, "SELECT id, time_created FROM message ORDER BY time_created DESC LIMIT 1")
    data = json.dumps({"role": "assistant", "time": {"created": created}, **fields})
    run(path, "UPDATE message SET data = ? WHERE id = ?", data, reply)
    return address, reply, created


@pytest.mark.parametrize(
    ("details", "resets"),
    [
        ({"statusCode": 401, "message": "Insufficient balance. Top up."}, [None]),
        ({"statusCode": 400, "message": "Bad Request", "responseBody": '{"code":"insufficient_quota"}'}, [None]),
        ({"statusCode": 429, "responseHeaders": {"retry-after": "Tue, 01 Jan 2030 00:00:00 GMT"}}, [1893456000]),
        ({"statusCode": 401, "message": "Invalid API key."}, []),
        ({"statusCode": 429, "message": "Limit of 30,000 tokens per minute."}, []),
    ],
)
def test_a_spent_balance_is_a_limit_and_a_bad_key_or_a_throttle_is_none(folder, details, resets):
    address, _, _ = ending_with(folder, error={"name": "APIError", "data": details})

    assert [limit.resets_at for limit in only(Limit, read(address))] == resets


@pytest.mark.parametrize(
    ("fields", "seconds", "kinds"),
    [
        ({}, 7200, [Limit]),
        ({"error": {"name": "MessageAbortedError"}}, 7200, [Limit]),
        ({"error": {"name": "MessageAbortedError"}}, 90, [Interrupt]),
        ({"finish": "stop"}, 7200, []),
    ],
)
def test_a_long_wait_that_the_plugin_noted_is_a_limit_unless_the_reply_came(folder, fields, seconds, kinds):
    address, reply, created = ending_with(folder, **fields)
    (waits := folder.parent / "ours/integrations/opencode/waits").mkdir(parents=True)
    Home(str(folder.parent / "ours"), "")
    before = locator("opencode").revision(address)
    wait = {"reply": reply, "at": created + 50, "until": created + 50 + seconds * 1000}
    (waits / address.rpartition("#")[2]).write_text(f"torn\n{json.dumps(wait)}\n")

    stops = only(Limit | Interrupt, read(address))

    assert list(map(type, stops)) == kinds and locator("opencode").revision(address) != before
    assert all(limit.resets_at == wait["until"] // 1000 for limit in only(Limit, stops))
