import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from readers.logs import as_lines, commands, only, prompts, read, recorded, texts
from support.logs import opencode_session
from warmstart.adapters.opencode import database
from warmstart.adapters.transcripts import Reading, TranscriptError, identify
from warmstart.handoff.events import Answer, Compaction, FileChange, Interrupt, Limit, Prompt, Reply, Todos
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend

TEST = "python3 -B -c \"import cookies; assert cookies.sign('a') != 'a'\""
OPENING = [
    "Move login to signed cookies. Do not touch billing/.",
    "Who calls login?",
    "Pick a store for the keys.",
    "Use a library.",
    "Read @auth.py again.",
]
HTTP_ONLY, SID = "Use an HttpOnly cookie instead.", "Always name the cookie sid."


@pytest.fixture
def session(tmp_path):
    return opencode_session(tmp_path / "a b#c/opencode.db", "auth-refactor")


def change(address, script):
    with closing(sqlite3.connect(address.rpartition("#")[0])) as connection:
        connection.executescript(script)


def assert_the_shared_story(events):
    assert commands(events)[:4] == [(TEST, 1), (TEST, 0), ("git status --short", None), ("sleep 4", 0)]
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/shop/cookies.py"] * 2
    assert [(one.answer, one.declined) for one in only(Answer, events)] == [("Environment", ("Redis",))]
    assert len(only(Compaction, events)) == len(only(Interrupt, events)) == 1
    first = extend(Record(), events).prompts[0]
    assert [step.kind for step in first.of_kind("narration", "conclusion")] == ["narration", "conclusion"]
    assert "Traceback" not in str(events) and "Find every caller" not in str(events)


def test_opencodes_recorded_session(session):
    events = read(session)

    assert_the_shared_story(events)
    later = ["Check the style of cookies.py and report.", "Wait for the build.", SID, "Wait again.", HTTP_ONLY]
    assert texts(Prompt, events) == OPENING + later and dict(prompts(events))[SID] == "steer"
    assert [todo.status for todo in only(Todos, events)[-1].items] == ["completed", "completed", "pending"]
    assert texts(Reply, events)[-1] == "The cookie is HttpOnly." and commands(events)[4:] == [("sleep 30", None)]


def test_geminis_recorded_session():
    events = read(recorded("gemini/*983c4878"))

    assert_the_shared_story(events)
    later = ["/lint cookies.py", "Wait for the build.", SID, HTTP_ONLY, "Never log the cookie value."]
    assert [turn.text for turn in extend(Record(), events).prompts] == OPENING + later


def test_subagents_give_no_prompts(session):
    for address in (str(recorded("gemini/*/*")), session.replace("df9c2ffe4C5UDn88TnSnJI", "dca89ffepbmbJAvk9OGP4x")):
        assert identify(address).subagent and not only(Prompt, read(address))


def test_a_redo_and_a_row_changed_in_place_are_read_again(session):
    list(first := Reading(identify(session)))
    change(session, "UPDATE session SET revert = NULL")
    second = Reading(identify(session), first.cursor)
    assert texts(Prompt, list(second))[-1] == "Delete the tests."

    change(session, "UPDATE part SET data = replace(data, 'Deleted.', 'Gone.'), time_updated = time_updated + 1")

    third = Reading(identify(session), second.cursor)
    assert third.restarted and texts(Reply, list(third))[-1] == "Gone."


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("ALTER TABLE session RENAME TO session_v2", "unknown format"),
        ("UPDATE message SET data = '{}'", "unknown format"),
        ("DELETE FROM session", "no session"),
        ("lock", "locked"),
        ("damage", "not a database"),
    ],
)
def test_a_database_that_cannot_be_read_is_refused_and_left_as_it_was(session, monkeypatch, fault, cause):
    path = Path(session.rpartition("#")[0])
    monkeypatch.setattr(database, "LOCK_PATIENCE", 0)
    with closing(sqlite3.connect(path)) as other:
        if fault == "damage":
            path.write_bytes(b"x" * 5000)
        elif fault != "lock":
            change(session, fault)
        before = path.read_bytes()
        if fault == "lock":
            other.execute("BEGIN EXCLUSIVE")

        with pytest.raises(TranscriptError, match=cause):
            read(session)

    assert path.read_bytes() == before


LAST_REPLY = "The cookie is HttpOnly."
ITS_PART = f"WHERE data LIKE '%{LAST_REPLY}%'"
ITS_MESSAGE = f"WHERE id IN (SELECT message_id FROM part {ITS_PART})"


@pytest.mark.parametrize(
    "fault",
    [
        f"UPDATE part SET data = substr(data, 1, 20) {ITS_PART}",
        f"UPDATE part SET data = x'ff00' {ITS_PART}",
        f"UPDATE message SET data = substr(data, 1, 20) {ITS_MESSAGE}",
        f"UPDATE message SET data = json_set(data, '$.time.completed', 1e300) {ITS_MESSAGE}",
        f"UPDATE message SET data = json_set(data, '$.time.created', -1e300) {ITS_MESSAGE}",
    ],
    ids=["torn part", "bytes for a part", "torn message", "time of 1e300", "time of -1e300"],
)
def test_a_damaged_row_is_counted_and_costs_only_itself(session, fault):
    whole = read(session)
    change(session, fault)

    events = list(first := Reading(identify(session)))
    list(second := Reading(identify(session), first.cursor))

    assert texts(Prompt, events) == texts(Prompt, whole)
    assert texts(Reply, events) == [text for text in texts(Reply, whole) if text != LAST_REPLY]
    assert (first.cursor.damaged, second.cursor.damaged) == (1, 1)


@pytest.mark.parametrize("time", ["1e300", "9000000000000000000", "'soon'"])
def test_a_session_with_an_impossible_start_is_read_whole(session, time):
    whole = read(session)
    change(session, f"UPDATE session SET time_created = {time}")

    reading = Reading(identify(session))

    assert (list(reading), reading.transcript.started, reading.cursor.damaged) == (whole, 0, 1)


def test_extract_says_that_it_skipped_a_row_with_a_time_of_1e300(user):
    address = opencode_session(user.home / "opencode.db", "auth-refactor")
    change(address, f"UPDATE message SET data = json_set(data, '$.time.completed', 1e300) {ITS_MESSAGE}")

    done = user.run("agent", "extract", address)

    assert "Do not touch billing/." in done.stdout and "Skipped 1 damaged line." in done.stderr


@pytest.mark.parametrize(("wait", "limits"), [(5, 0), (7200, 1)])
def test_a_short_wait_is_a_throttle(tmp_path, wait, limits):
    address = opencode_session(tmp_path / "opencode.db", "usage-limit")
    change(address, f"""UPDATE message SET data = replace(data, '"content-length"', '"retry-after":"{wait}","x"')""")

    assert [one.resets_at - int(one.at) for one in only(Limit, read(address))] == [wait] * limits


def test_a_prompt_that_an_api_error_rewinds_is_kept(tmp_path):
    records = [
        {"sessionId": "s", "projectHash": "h"},
        {"id": "1", "type": "user", "content": [{"text": "Add rotation."}]},
        {"$rewindTo": "1"},
        {"$set": {"lastUpdated": ""}},
        {"id": "2", "type": "error", "content": "[API Error: You have exhausted your daily quota on this model.]"},
    ]
    (tmp_path / "log.jsonl").write_bytes(as_lines(records))

    assert list(map(type, read(tmp_path / "log.jsonl"))) == [Prompt, Limit]


def gemini_prompts(tmp_path, *messages):
    """Each message is what was sent and, if that differs, what was shown."""
    records = [{"sessionId": "s", "projectHash": "h"}]
    for index, versions in enumerate(messages):
        parts = dict(zip(("content", "displayContent"), ([{"text": text}] for text in versions), strict=False))
        records.append({"id": str(index), "type": "user", **parts})
    (tmp_path / "log.jsonl").write_bytes(as_lines(records))
    return prompts(read(tmp_path / "log.jsonl"))


@pytest.mark.parametrize(
    "message",
    [
        ["- **Workspace Directories:**\n  - /shop\n  - /lib\n- **Directory Structure:**"],
        ["Here is the user's editor context as a JSON object. This is for your information only.\n{}"],
        ["Here is a summary of changes in the user's editor context, in JSON format.\n{}"],
        ["User has manually exited Plan Mode. Switching to Default mode."],
        ["<hook_context>Never use tabs.</hook_context>"],
        ["System: Potential loop detected."],
        ["Please continue.", "Add rotation."],
        ["The linter failed.", "Add rotation."],
    ],
)
def test_what_gemini_writes_in_the_users_name_is_no_prompt(tmp_path, message):
    assert gemini_prompts(tmp_path, ["Add rotation."], message) == [("Add rotation.", "typed")]


def test_gemini_keeps_what_the_user_repeats_or_says_mid_turn(tmp_path):
    hooked, command = ["Go on.<hook_context>x</hook_context>", "Go on."], ["Lint every file.", "/lint"]
    steering = ["User steering update:\n<user_input>\nUse SHA-256.\n</user_input>\nRe-evaluate the plan."]

    assert gemini_prompts(tmp_path, ["Go on."], ["Go on."], hooked, command, command, steering) == [
        *[("Go on.", "typed")] * 3,
        *[("/lint", "command")] * 2,
        ("Use SHA-256.", "steer"),
    ]
