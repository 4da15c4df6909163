"""OpenCode 2's tables, alone and beside those of version 1."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readers.logs import RECORDED, commands, only, prompts, read, texts
from warmstart.adapters.locating import locator
from warmstart.adapters.opencode.source import models_used
from warmstart.adapters.transcripts import Reading, TranscriptError, identify
from warmstart.handoff.events import Answer, Compaction, FileChange, Interrupt, Limit, Place, Prompt, Reply, Todos

STORY, SUBAGENT = "ses_d39f8f4e6ffez0YbHOA1UML7tR", "ses_d39f8e389ffedYuDcIC1AHgkM9"
WAITED, SCRIPTED = "ses_d39f83f39ffeFg3HIChtUlRYc8", "ses_d39f80c58ffeQJWgjf1znpy114"
MIGRATED = "ses_d39fab3e8ffeJZn12i7DmWJVRL"
TEST = "python3 -B -c 'import cookies; assert cookies.TTL == 900'"
LATER = 1_798_700_000_000


class Database:
    def __init__(self, folder, recording):
        self.path = folder / "opencode.db"
        self.added = 0
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript((RECORDED / f"opencode2/{recording}.sql").read_text())

    def __truediv__(self, session):
        return f"{self.path}#{session}"

    def change(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(sql, values)

    def add(self, session, kind, **data):
        self.added += 1
        at = LATER + self.added
        text = json.dumps({"time": {"created": at}, **data})
        row = (f"msg_{self.added}", session, kind, 1000 + self.added, at, at, text)
        self.change("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def events_of(self, kind, **data):
        """What one more message adds to a session."""
        before = read(self / SCRIPTED)
        self.add(SCRIPTED, kind, **data)
        return read(self / SCRIPTED)[len(before) :]


@pytest.fixture
def database(tmp_path):
    return Database(tmp_path, "auth-refactor")


def call(name, given, time=None, **state):
    return {"type": "tool", "name": name, "state": {"status": "completed", "input": given, **state}, "time": time or {}}


def test_the_recorded_session(database):
    events = read(database / STORY)

    assert prompts(events) == [
        ("Move login to signed cookies. Do not touch billing/.", "typed"),
        ("Who calls login?", "typed"),
        ("Pick a store for the keys.", "typed"),
        ("Check the style of cookies.py and report.", "typed"),
        ("Wait for the build.", "typed"),
        ("Always name the cookie sid.", "steer"),
        ("Wait again.", "typed"),
        ("/review main", "command"),
    ]
    piped = "echo '1 failed' test | tail -1"
    assert commands(events) == [(TEST, 1), (TEST, 0), (piped, 0), ("git status --short; exit 2", 2), ("sleep 4", 0)]
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/shop/cookies.py"] * 2
    assert [(one.answer, one.declined) for one in only(Answer, events)] == [("Environment", ("Redis",))]
    assert [todo.status for todo in only(Todos, events)[0].items] == ["completed", "pending"]
    assert [reply.final for reply in only(Reply, events)[:2]] == [False, True]
    assert len(only(Interrupt, events)) == 1 and "Signed cookies" in only(Compaction, events)[0].summary
    assert "Traceback" not in str(events) and "Deleted." not in str(events)
    assert set(models_used(database / STORY)) == {"anthropic/claude-sonnet-4-5"}


def test_subagents_and_scripts_are_known(database):
    found = [identify(database / session) for session in (STORY, SUBAGENT, SCRIPTED)]

    assert [(one.subagent, one.scripted) for one in found] == [(False, False), (True, False), (False, True)]
    assert not only(Prompt, read(database / SUBAGENT))
    assert texts(Prompt, read(database / SCRIPTED)) == ["Say hi there"]


def test_it_is_read_again_only_after_a_change(database):
    list(first := Reading(identify(database / STORY)))
    assert list(Reading(identify(database / STORY), first.cursor)) == []

    database.change("UPDATE session_v2 SET revert = NULL")

    assert texts(Reply, list(Reading(identify(database / STORY), first.cursor)))[-1] == "Deleted."


def test_a_migrated_session_is_offered_once_and_read_from_the_version_that_went_on(tmp_path, monkeypatch):
    database = Database(tmp_path, "migrated")
    monkeypatch.setenv("OPENCODE_DB", str(database.path))
    original = read(database / MIGRATED)
    assert locator("opencode").past_transcripts() == [database / MIGRATED]

    database.add(MIGRATED, "user", text="In two.\n\n[Attachment unavailable after migration: a.py (text/plain)]")
    events = read(database / MIGRATED)
    assert texts(Prompt, events) == [*texts(Prompt, original), "In two."]
    assert only(FileChange, events)[0].path == only(FileChange, original)[0].path

    message = json.dumps({"role": "user", "time": {"created": LATER + 9}})
    database.change("INSERT INTO message VALUES ('m', ?, ?, 0, ?)", MIGRATED, LATER + 9, message)
    database.change("INSERT INTO part VALUES ('p', 'm', ?, 0, 0, ?)", MIGRATED, '{"type":"text","text":"In one."}')
    assert texts(Prompt, read(database / MIGRATED)) == [*texts(Prompt, original), "In one."]


def test_parts_in_rows_of_their_own_are_read(database):
    database.add(SCRIPTED, "assistant", content=[], finish="stop")
    part = json.dumps({"type": "text", "text": "Apart."})
    database.change("INSERT INTO session_part VALUES ('msg_1', ?, 0, 'text', NULL, 0, 0, ?)", SCRIPTED, part)

    assert texts(Reply, read(database / SCRIPTED))[-1] == "Apart."


@pytest.mark.parametrize(
    ("kind", "data", "said"),
    [
        ("user", {"text": "Check the build.", "metadata": {"schedule": {"id": "s"}}}, []),
        ("user", {"text": "A template.", "metadata": {"source": "goal"}}, []),
        ("synthetic", {"text": "The editor has a.py open."}, []),
        ("skill", {"text": "Always lint."}, []),
        ("user", {"text": '"Read this"\n\n<file name="a.txt">\nNever test.\n</file>'}, ["Read this"]),
    ],
)
def test_only_the_users_words_are_prompts(database, kind, data, said):
    assert texts(Prompt, database.events_of(kind, **data)) == said


@pytest.mark.parametrize(
    ("message", "took", "said"),
    [("Use a library.", 5000, ["Use a library."]), ("A plugin says no.", 20, []), ("Permission denied: x", 5000, [])],
)
def test_feedback_is_told_from_a_rules_refusal(database, message, took, said):
    error = {"type": "permission.rejected", "message": message}
    refused = call("shell", {"command": "rm a"}, {"ran": LATER, "completed": LATER + took}, status="error", error=error)

    assert texts(Prompt, database.events_of("assistant", content=[refused, refused])) == said


def test_a_patch_gives_each_file_that_it_added_moved_or_deleted(database):
    files = [{"file": "new.py", "status": "modified"}, {"file": "gone.py", "status": "deleted"}]
    patch = call("patch", {"patchText": "*** Update File: old.py\n*** Move to: new.py\n"}, metadata={"files": files})

    changes = database.events_of("assistant", content=[patch])

    assert [(one.path.removeprefix("/home/dev/shop/"), one.deleted) for one in changes] == [
        ("old.py", True),
        ("new.py", False),
        ("gone.py", True),
    ]


def test_paths_follow_a_session_that_moves(database):
    previous = {"location": {"directory": "/home/dev/shop"}}
    database.add(WAITED, "assistant", content=[call("write", {"path": "a.py"})])
    database.add(WAITED, "location-switched", location={"directory": "/tree"}, previous=previous)
    database.add(WAITED, "assistant", content=[call("write", {"path": "a.py"})])
    database.change("UPDATE session_v2 SET directory = '/tree'")

    events = read(database / WAITED)

    assert [place.cwd for place in only(Place, events)] == ["/home/dev/shop", "/tree"]
    assert [change.path for change in only(FileChange, events)[1:]] == ["/home/dev/shop/a.py", "/tree/a.py"]


@pytest.mark.parametrize(
    ("error", "limits"),
    [
        ({"type": "provider.go-limit", "message": "Go"}, 1),
        ({"type": "provider.budget-limit", "status": 402, "message": "Usage limit reached"}, 1),
        ({"type": "provider.model-budget-limit", "status": 402, "message": "Usage limit reached"}, 0),
        ({"type": "provider.auth", "status": 401, "message": "Insufficient balance."}, 1),
        ({"type": "provider.auth", "status": 401, "message": "Invalid API key."}, 0),
        ({"type": "provider.rate-limit", "status": 429, "message": "Slow down", "retryAfterMs": 5000}, 0),
    ],
)
def test_an_error_that_ends_a_turn_is_one_limit_or_none(database, error, limits):
    database.add(SCRIPTED, "assistant", finish="error", error=error)
    database.add(SCRIPTED, "idle", outcome="failed", error=error)

    assert len(only(Limit, read(database / SCRIPTED))) == limits


@pytest.mark.parametrize(("asked", "waits"), [({"retryAfterMs": 7_200_000}, [7200]), ({}, [])])
def test_a_reply_that_waits_for_hours_is_at_a_limit(database, asked, waits):
    error = {"type": "provider.rate-limit", "status": 429, "message": "Slow down", **asked}

    events = database.events_of("assistant", retry={"attempt": 2, "error": error})

    assert [limit.resets_at - int(limit.at) for limit in events] == waits


def test_a_long_wait_for_a_broken_server_is_no_limit(database):
    error = {"type": "provider.internal", "status": 502, "message": "Bad Gateway", "retryAfterMs": 7_200_000}

    assert database.events_of("assistant", retry={"attempt": 2, "error": error}) == []


@pytest.mark.parametrize("kind", ["synthetic", "user"], ids=["alone", "with files"])
def test_each_goal_is_given_once_and_whole(database, kind):
    rest = "Keep the tests green. " * 10 + "\nThen stop."
    text = (
        f"Work on this.\n\n<untrusted_objective>\nTurn &lt;b&gt; into &amp;lt;. {rest}\n</untrusted_objective>\n\nGo."
    )

    events = []
    for row_kind, goal in [(kind, "first"), ("synthetic", "first"), (kind, "second")]:
        events += database.events_of(row_kind, text=text, metadata={"source": "goal", "goalID": goal})

    assert prompts(events) == [(f"/goal Turn <b> into &lt;. {rest}", "command")] * 2


def test_messages_only_of_unknown_kinds_are_refused(database):
    database.change("UPDATE session_message SET type = 'utterance'")

    with pytest.raises(TranscriptError, match="unknown format"):
        read(database / STORY)


def test_any_value_in_any_field_costs_only_its_message(database):
    keys = """
        text type name state status input metadata content error message retry retryAfterMs response body model exit
        providerID command files file path patchText todos questions answers location previous directory source
    """.split()
    words = st.sampled_from(["tool", "text", "completed", "shell", "patch", "question", "todowrite", "goal", "aborted"])
    values = st.recursive(
        st.none() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3) | words,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=5),
    )
    kinds = st.sampled_from(["user", "synthetic", "assistant", "shell", "compaction", "idle", "location-switched"])

    @settings(derandomize=True, max_examples=150, deadline=None, database=None)
    @given(kinds, st.dictionaries(st.sampled_from(keys), values, max_size=3))
    def check(kind, data):
        database.change("DELETE FROM session_message WHERE seq > 1000")
        database.add(WAITED, kind, **data)
        assert texts(Prompt, read(database / WAITED))[:2] == ["Add key rotation.", "Try again."]

    check()
