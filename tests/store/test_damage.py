import contextlib
import json
import os
import shutil
import sqlite3
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from store.kills import RUN, killed_at_each_write
from support.user import until
from warmstart.home import Home
from warmstart.launcher import quick_json
from warmstart.system import errorlog

DERIVED = ["project.json", "recent.json", "workstreams/*/handoff.json"]
DAMAGES = {
    "emptied": lambda data: b"",
    "overwritten": lambda data: b"\xff[" * 2000,
    "cut short": lambda data: data[: len(data) // 2],
    "torn inside": lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
}


def content(user):
    shown = user.json("show", "auth")
    return [shown[field] for field in ("version", "goal", "rules", "progress", "stopped", "next")]


@pytest.fixture
def user(user):
    user.seed("auth")
    user.agent("note", "rule", "Never use MD5.")
    return user


@pytest.mark.parametrize("damage", [b"", b'{"format": "1"}'])
@pytest.mark.parametrize("pattern", DERIVED)
def test_a_damaged_derived_file_is_set_aside_and_written_again(user, pattern, damage):
    before = content(user)
    user.stored(pattern)[0].write_bytes(damage)

    assert "billing" in user.peek("codex").briefing

    assert content(user) == before
    assert [path.read_bytes() for path in user.data.rglob("*.damaged-*")] == [damage]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_database_still_briefs_and_is_restored_whole(user, damage):
    user.agent("remember", "Keep the column order.")
    user.agent("erase", "Zorblax", "-y")
    (path,) = user.stored("store.db")
    path.write_bytes(DAMAGES[damage](path.read_bytes()))

    session = user.work("agent --resume auth codex", "Add rotation. Never tell Zorblax.")

    assert "Never use MD5." in session.briefing and "column order" in session.briefing
    until(lambda: not user.processes())
    assert "was damaged" in session.screen + user.peek("claude").screen
    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never use MD5.", "Never tell [erased]."]
    assert len(user.json("log")) == 3 and len(user.stored("store.db.damaged-*")) == 1


def test_sessions_since_the_backup_come_back_from_their_transcripts(user):
    old_backup = user.stored("backup.db")[0].read_bytes()
    user.seed("auth", "Add rotation. Never pin.")
    user.seed("orders", "Paginate the orders endpoint.")
    before = content(user)
    user.stored("backup.db")[0].write_bytes(old_backup)
    user.stored("store.db")[0].unlink()

    assert content(user) == before and "Paginate" in user.agent("show", "orders")
    assert "Never pin." in [row["text"] for row in user.json("instincts")]


def tear_an_unread_page(user):
    ((page,),) = user.sql("SELECT rootpage FROM sqlite_master WHERE name = 'removed'")
    with user.stored("store.db")[0].open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def tear_an_edit(user):
    user.sql("UPDATE edits SET batch = x'00'")


@pytest.mark.parametrize("tear", [tear_an_unread_page, tear_an_edit])
def test_hidden_damage_stops_a_change_that_a_restore_would_take_back(user, tear):
    tear(user)

    assert "is damaged" in user.refused("erase", "signed cookies", "-y", status=1)

    user.agent("erase", "signed cookies", "-y")
    assert "Never use MD5." in user.agent("show") and "cookies" not in user.all_stored().lower()


def test_a_rebuild_keeps_finished_work_finished(user):
    user.agent("done")
    for path in user.stored("*.db"):
        path.write_text("damaged")

    assert [row["done"] for row in user.json("list")] == [True]


def test_a_kill_before_the_backup_is_renewed_leaves_nothing_deleted_in_it(user):
    for _ in killed_at_each_write(user, "rm", "auth", "-y"):
        assert bool(user.json("list")) == ("billing" in user.all_stored())


def test_with_every_file_damaged_the_transcripts_remain_and_the_loss_is_told(user):
    for path in (*(user.data / "store").rglob("*.json"), *user.stored("*.db")):
        path.write_text("{")

    session = user.peek("codex")

    assert "Do not touch billing/." in session.briefing
    assert "without your edits" in session.screen and "erased texts" in session.screen


def test_a_lost_record_and_transcript_leave_the_last_version(user):
    user.seed("orders", "Paginate the orders endpoint.")
    shutil.rmtree(user.home / ".claude")
    user.sql("UPDATE sessions SET content = x'7b', revision = ''")

    assert "Paginate" in user.agent("show", "orders", WARMSTART_BUDGET="1400")


@pytest.mark.on_terminal
def test_a_newer_database_is_left_alone_and_its_handoff_still_given(user):
    user.sql("PRAGMA user_version = 99")
    before = user.stored("store.db")[0].read_bytes()

    assert "newer warmstart" in user.refused("show", status=1)
    assert "billing" in user.work("claude", "Add rotation.").briefing

    until(lambda: not user.processes())
    assert user.stored("store.db")[0].read_bytes() == before and user.stored("launches/*.jsonl")


@pytest.mark.parametrize("pattern", DERIVED)
@pytest.mark.on_terminal
def test_a_newer_file_is_left_alone(user, pattern):
    user.stored(pattern)[0].write_text('{"format": 99}')

    assert "newer warmstart" in user.refused("show", status=1)
    assert "newer warmstart" in user.peek("claude").screen

    assert user.stored(pattern)[0].read_text() == '{"format": 99}'


@pytest.mark.on_terminal
def test_a_locked_database_still_briefs_and_its_session_is_saved_later(user):
    with contextlib.closing(sqlite3.connect(user.stored("store.db")[0], isolation_level=None)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")

        assert "billing" in user.work("claude", "Add rotation. Never pin.").briefing
        assert "has locked" in user.refused("list", status=1)

    until(lambda: not user.processes())
    assert "Never pin." in user.json("show")["rules"]


@pytest.mark.parametrize("cli", ["claude", "codex"])
@pytest.mark.on_terminal
def test_a_store_that_cannot_be_written_still_briefs(user, cli):
    user.write(user.stored("store.db")[0].with_name("briefings"), "")  # Permissions would not stop root.

    session = user.start(cli)

    (path,) = user.home.glob("warmstart-*/briefings/*")
    assert "Never use MD5." in path.read_text() and str(path) in "".join(session.seen["args"])
    assert "will not be saved" in session.quit(3).screen and not list(user.home.glob("warmstart-*"))


def test_without_fts5_all_is_stored_and_indexed_later(user):
    code = "from warmstart.store import passages; passages.is_supported = lambda: False\n" + RUN
    log = user.past("claude", "Paginate the orders endpoint.")

    user.run(sys.executable, "-c", code, "import", log.path, "--as", "orders")

    assert "lacks FTS5" in user.run(sys.executable, "-c", code, "search", "paginate", status=1).stderr
    assert "lacks FTS5" in user.run(sys.executable, "-c", code, "erase", "Paginate", "-y", status=1).stderr
    assert "orders" in user.agent("search", "paginate")


def test_a_kill_before_any_write_of_a_capture_loses_nothing(user):
    user.start("agent --new keys claude").say("Add a signer. Never use SHA-1.", edit="a.py").kill_everything()

    for _ in killed_at_each_write(user, "list"):
        shown = user.json("show", "keys")
        assert (shown["version"], shown["goal"], shown["rules"]) == (1, ["Add a signer."], ["Never use SHA-1."])
        assert len(user.stored("workstreams/*")) == 2 and not user.stored("launches/*.jsonl")


@pytest.mark.on_terminal
def test_the_store_is_private(user):
    user.work("sh -c 'umask 0; exec claude'")
    user.agent("show")

    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (user.data / "store").rglob("*")}

    assert modes == {(True, 0o700), (False, 0o600)}


def test_the_error_log_is_bounded_and_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMSTART_HOME", str(tmp_path))
    home, token = Home("", ""), "ghp_" + "a1B2" * 9

    for _ in range(200):
        home.log_error("testing", ValueError("word " * 5000 + token))

    assert sum(map(os.path.getsize, tmp_path.iterdir())) < 2.2 * errorlog.MAX_BYTES
    assert token not in (tmp_path / "errors.log").read_text()
    assert errorlog.summaries(home.error_log)[-1].endswith("testing: internal error (ValueError)")


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.recursive(
        LEAVES | st.just("caf\udce9"), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
    )
)
def test_quick_json_agrees_with_the_standard_library(value):
    assert json.loads(quick_json.dumps(value)) == quick_json.loads(json.dumps(value).encode()) == value
