import json
import os
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warmstart.home import Home
from warmstart.system import errorlog, quick_json

REBUILDABLE = [
    "project.json",
    "recent.json",
    *(f"workstreams/*/{name}" for name in ("workstream.json", "handoff.json", "sessions/*")),
]
DAY = 86400


def content(user):
    shown = user.json("show", "auth")
    return [shown[field] for field in ("version", "goal", "rules", "progress", "stopped", "next")]


@pytest.mark.parametrize("damage", [b"", b'{"format": 1}', b"\xff[" * 2000])
@pytest.mark.parametrize("pattern", REBUILDABLE)
def test_a_damaged_file_is_set_aside_and_rebuilt(user, pattern, damage):
    user.seed("auth")
    before = content(user)
    user.stored(pattern)[0].write_bytes(damage)

    assert "billing" in user.peek("codex").briefing

    assert content(user) == before
    assert [path.read_bytes() for path in user.data.rglob("*.damaged-*")] == [damage]


def test_a_lost_record_and_transcript_leave_the_last_version(user):
    user.seed("auth")
    shutil.rmtree(user.home / ".claude")
    user.stored("workstreams/*/sessions/*")[0].write_text("")

    assert "Do not touch billing/." in user.peek("codex").briefing


def test_a_store_damaged_throughout_is_rebuilt_from_the_transcripts(user):
    user.seed("auth")
    for path in (user.data / "store").rglob("*.json"):
        path.write_text("{")

    assert "Do not touch billing/." in user.peek("codex").briefing


def test_damaged_edits_lose_only_their_own_batch(user):
    user.seed("auth")
    user.agent("note", "rule", "Never use MD5.")
    user.agent("note", "rule", "Never use SHA-1.")
    user.stored("workstreams/*/edits/*")[0].write_text("{")

    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never use SHA-1."]


@pytest.mark.parametrize("pattern", REBUILDABLE)
def test_a_newer_format_is_left_alone(user, pattern):
    user.seed("auth")
    user.stored(pattern)[0].write_text('{"format": 99}')
    before = {path: path.read_bytes() for path in (user.data / "store").rglob("*.json")}

    assert "newer warmstart" in user.refused("show", status=1)
    assert "newer warmstart" in user.peek("claude").screen

    assert {path: path.read_bytes() for path in (user.data / "store").rglob("*.json")} == before


KILL_AT_STEP = """
import os, sys
from warmstart.cli.main import main
left, replace = int(sys.argv.pop()), os.replace
def dying(*paths):
    global left
    if (left := left - 1) < 0:
        os._exit(9)
    replace(*paths)
os.replace = dying
main()
"""


def test_a_kill_before_any_write_of_a_capture_loses_nothing(user):
    user.start("agent --new auth claude").say("Add a signer. Never use MD5.", edit="a.py").kill_everything()
    shutil.copytree(user.data / "store", user.home / "before")
    for step in range(20):
        shutil.rmtree(user.data / "store")
        shutil.copytree(user.home / "before", user.data / "store")

        status = user.run(sys.executable, "-c", KILL_AT_STEP, "list", step, status=None).returncode

        assert content(user)[:3] == [1, ["Add a signer."], ["Never use MD5."]]
        assert len(user.stored("workstreams/*")) == 1 and not user.stored("launches/*.jsonl")
        if status == 0:
            break
    assert 5 < step < 19


def test_the_store_is_private(user):
    user.work("sh -c 'umask 0; exec claude'")
    user.agent("show")

    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (user.data / "store").rglob("*")}

    assert modes == {(True, 0o700), (False, 0o600)}


def test_the_error_log_is_bounded_and_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMSTART_HOME", str(tmp_path))
    home, token = Home("", ""), "ghp_" + "a1B2" * 9

    for _ in range(200):
        errorlog.log_error(home, "testing", ValueError("word " * 5000 + token))

    assert sum(map(os.path.getsize, tmp_path.iterdir())) < 2.2 * errorlog.MAX_BYTES
    assert token not in (tmp_path / "errors.log").read_text()
    assert errorlog.summaries(home)[-1].endswith("testing: internal error (ValueError)")


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.recursive(
        LEAVES | st.just("caf\udce9"), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
    )
)
def test_quick_json_agrees_with_the_standard_library(value):
    assert json.loads(quick_json.dumps(value)) == quick_json.loads(json.dumps(value).encode()) == value
