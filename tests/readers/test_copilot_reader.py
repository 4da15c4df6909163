"""Copilot CLI's logs: the recorded ones, and small ones for what a scripted API cannot bring about."""

import json

import msgspec
import pytest

from readers.logs import EVERY_LOG, TIME, as_lines, commands, only, prompts, read, recorded, texts
from warmstart.adapters.copilot.reader import recognise
from warmstart.adapters.transcripts import Cursor, Reading, TranscriptError, identify
from warmstart.handoff.events import (
    Answer,
    Command,
    Compaction,
    FileChange,
    Interrupt,
    Limit,
    Place,
    Plan,
    Reply,
    Todos,
)

STORY = recorded("copilot/auth-refactor/events")
TWO_TASKS = "INSERT INTO todos (id, title) VALUES ('a', 'Sign; then send'), ('b', 'Test')"


def event(kind, /, **data):
    return {"type": kind, "timestamp": TIME, "data": data}


def call(name, given, **outcome):
    return [
        event("tool.execution_start", toolCallId="c", toolName=name, arguments=given),
        event("tool.execution_complete", toolCallId="c", **{"success": True, **outcome}),
    ]


@pytest.fixture
def events_of(tmp_path):
    def events_of(*records, version=1):
        start = event("session.start", sessionId="s", version=version, copilotVersion="1", context={"cwd": "/shop"})
        (tmp_path / "events.jsonl").write_bytes(as_lines([start, *records]))
        return read(tmp_path / "events.jsonl")

    return events_of


def tasks(events):
    return [(task.text, task.status) for task in only(Todos, events)[-1].items]


def test_only_the_users_own_words_are_prompts():
    events = read(STORY)

    assert prompts(events)[:6] == [
        ("Move the login to signed cookies, as in @notes.txt . Do not touch billing/.", "typed"),
        ("Set the lifetime.", "typed"),
        ("Never delete auth.py.", "feedback"),
        ("/tidy auth.py", "command"),
        ("Check it.", "typed"),
        ("Never log the cookie value.", "steer"),
    ]
    assert not any(text in str(events) for text in ("SKILL-BODY", "session code", "sessions.py", "pandas", "shellId"))


def test_the_work_is_read_as_it_really_went():
    events = read(STORY)

    assert commands(events) == [
        ("test -f test_auth.py", 1),
        ("sleep 1; test -d nothing", 1),
        ("test -f auth.py", 0),
        ("test -f auth.py", 0),
    ]
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/shop/auth.py"]
    assert tasks(events) == [("Sign the cookie", "completed"), ("Write the test", "pending")]
    assert [(reply.text, reply.final) for reply in only(Reply, events)[:2]] == [
        ("I will plan first.", False),
        ("Signing is in. The test is left.", True),
    ]
    assert [(one.answer, one.declined) for one in only(Answer, events)] == [("15 minutes", ("One day",))]
    assert [plan.approved for plan in only(Plan, events)] == [False, True]
    assert isinstance(events[-1], Limit)


def test_a_compaction_an_interrupt_and_a_limit():
    events = read(recorded("copilot/usage-limit/events"))

    assert [one.summary for one in only(Compaction, events)] == ["Mock summary."]
    assert len(prompts(events)) == 4 and len(only(Interrupt, events)) == len(only(Limit, events)) == 1


def test_a_log_names_its_session_and_whether_it_was_scripted():
    story = identify(str(STORY))

    assert (story.session[:8], story.cwd, story.scripted) == ("0bc399c5", "/home/dev/shop", False)
    assert identify(str(recorded("copilot/scripted/events"))).scripted


def test_no_other_clis_log_is_claimed():
    claimed = {log for log in EVERY_LOG if recognise(map(json.loads, log.read_text().split("\n")[:-1]))}

    assert claimed == {log for log in EVERY_LOG if log.parts[-3] == "copilot"}


def test_reading_line_by_line_gives_the_same_events_and_a_rewind_starts_again(tmp_path):
    path = tmp_path / "events.jsonl"
    lines = STORY.read_bytes().splitlines(keepends=True)
    cursor = Cursor()
    events = []
    for count in range(1, len(lines) + 1):
        path.write_bytes(b"".join(lines[:count]))
        reading = Reading(identify(str(path)), cursor)
        events += reading
        cursor = msgspec.json.decode(msgspec.json.encode(reading.cursor), type=Cursor)
    path.write_bytes(b"".join(lines[:10]))

    assert events == read(STORY) and Reading(identify(str(path)), cursor).restarted


@pytest.mark.parametrize("value", [None, True, -1, 1e300, 10**30, "", "\ud83d", [], {}, [[]], [{"const": []}]])
def test_any_field_can_hold_anything(events_of, value):
    def variants(node):
        yield value
        if isinstance(node, dict):
            for key in node:
                yield from ({**node, key: other} for other in variants(node[key]))

    records = [json.loads(line) for line in STORY.read_text().splitlines()[1:]]
    damaged = [one for record in records for variant in variants(record) for one in (variant, record)]

    assert ("Set the lifetime.", "typed") in prompts(events_of(*damaged))


@pytest.mark.parametrize(("version", "kind"), [(2, "user.message"), (1, "person.said")])
def test_an_unknown_format_is_reported(events_of, version, kind):
    with pytest.raises(TranscriptError, match="unknown format"):
        events_of(event(kind, content="Hello."), version=version)


def test_messages_that_others_sent_in_the_users_name_are_left_out(events_of):
    events = events_of(
        event("user.message", content="Skill.", source="skill-pdf"),
        event("user.message", content="Go on.", isAutopilotContinuation=True),
        event("user.message", content="/etc/hosts is wrong.", source="user"),
    )

    assert prompts(events) == [("/etc/hosts is wrong.", "typed")]


def test_only_the_end_of_a_response_is_final(events_of):
    events = events_of(
        event("assistant.message", content="First.", chunkIndex=0, chunkCount=2),
        event("assistant.message", content="Hmm.", phase="thinking"),
        event("assistant.message", content="Second.", chunkIndex=1, chunkCount=2),
        event("session.task_complete", summary="Not yet.", success=False),
        event("session.task_complete", summary="Done.", success=True),
    )

    assert [(one.text, one.final) for one in only(Reply, events)] == [
        ("First.", False),
        ("Second.", True),
        ("Done.", True),
    ]


def test_files_are_those_that_changed_even_by_a_subagent_or_half_a_patch(events_of):
    by_subagent = [{**one, "agentId": "x"} for one in call("edit", {}, fileEdits=[{"path": "/shop/b", "kind": "edit"}])]
    events = events_of(
        *call("apply_patch", "*** Begin", success=False, fileEdits=[{"path": "/shop/a", "kind": "delete"}]),
        *by_subagent,
        event("session.context_changed", cwd="/shop/docs", branch="next"),
        *call("create", {"path": "c"}),
    )

    changes = [(one.path, one.deleted) for one in only(FileChange, events)]
    assert changes == [("/shop/a", True), ("/shop/b", False), ("/shop/docs/c", False)]
    assert only(Place, events)[-1].branch == "next"


def test_a_piped_check_has_its_verdict_and_an_unfinished_command_is_left_out(events_of):
    result = {"content": "2 failed, 1 passed\n<shellId: 0 completed with exit code 0>"}
    events = events_of(
        *call("bash", {"command": "pytest | tail"}, result=result),
        *call("bash", {"command": "serve"}, result={"content": "<command started in background with shellId: 1>"}),
    )

    assert [(one.text, one.status, one.passed) for one in only(Command, events)] == [("pytest | tail", 0, False)]


@pytest.mark.parametrize(
    ("query", "left"),
    [
        ("DELETE FROM todos WHERE id = 'b'", [("Sign; then send", "pending")]),
        (
            "INSERT INTO todo_deps VALUES ('b', 'a'); -- it's done;\n"
            "UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id LIKE 'a%';",
            [("Sign; then send", "completed"), ("Test", "pending")],
        ),
        (
            "INSERT OR REPLACE INTO todos (id, title, status) VALUES ('b', 'Test it', 'blocked')",
            [("Sign; then send", "pending"), ("Test it", "pending")],
        ),
        ("UPDATE todos SET status = 'done' WHERE id IN (SELECT id FROM results)", []),
        ("UPDATE todos SET title = hex(randomblob(8))", []),
        ("WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) INSERT INTO todos (title) SELECT x FROM n", []),
        ("DROP TABLE todos", []),
    ],
)
def test_the_task_list_follows_its_queries_or_is_given_up(events_of, query, left):
    events = events_of(*call("sql", {"query": TWO_TASKS}), *call("sql", {"query": query}))

    assert tasks(events) == left


def test_a_query_touches_no_file_and_a_failed_one_changes_nothing(events_of, tmp_path):
    events = events_of(
        *call("sql", {"query": f"ATTACH '{tmp_path}/made' AS other /* INTO todos */"}),
        *call("sql", {"query": TWO_TASKS}, success=False),
    )

    assert not only(Todos, events) and not (tmp_path / "made").exists()


def test_answers_are_given_as_the_user_saw_them(events_of):
    store = {"title": "Store", "oneOf": [{"const": "r", "title": "Redis"}, {"const": "p", "title": "Postgres"}]}
    form = {
        "responseKind": "ask_user",
        "message": "How?",
        "requestedSchema": {"properties": {"store": store, "log": {"type": "boolean"}}},
        "content": {"store": "p", "log": False},
    }
    choice = {"responseKind": "user_input", "question": "When?", "choices": ["Now", "Later"], "answer": "Later"}
    refusal = {"responseKind": "exit_plan_mode", "summary": "A plan.", "approved": False, "feedback": "Shorter."}
    events = events_of(
        event("human_response.recorded", actor="host_automation", response=choice),
        *(event("human_response.recorded", actor="human_response", response=one) for one in (form, choice, refusal)),
    )

    assert [(one.question, one.answer, one.declined) for one in only(Answer, events)] == [
        ("How? (Store)", "Postgres", ("Redis",)),
        ("How? (log)", "No", ()),
        ("When?", "Later", ("Now",)),
    ]
    assert prompts(events) == [("Shorter.", "feedback")] and not texts(Plan, events)


@pytest.mark.parametrize(
    ("kind", "code", "message", "waits"),
    [
        ("quota", "quota_exceeded", "No credits are left this month.", [None]),
        ("quota", "session_quota_exceeded", "This session has reached its spending limit.", []),
        ("rate_limit", "user_weekly_rate_limited", "It will reset on Monday.", [None]),
        ("rate_limit", "user_global_rate_limited", "Wait for it to reset in 2 hours 5 minutes or switch.", [7500]),
        ("rate_limit", "user_global_rate_limited", "Wait for it to reset in under a minute.", []),
        ("rate_limit", "user_model_rate_limited", "Wait for it to reset in 3 hours.", []),
        ("rate_limit", "rate_limited", "You've hit your rate limit.", []),
        ("rate_limit", None, "Last error: 429 Too many tokens per minute.", []),
        ("context_limit", None, "You have exceeded your limit.", []),
    ],
)
def test_only_an_accounts_usage_limit_is_one(events_of, kind, code, message, waits):
    events = events_of(event("session.error", errorType=kind, errorCode=code, message=message, statusCode=429))

    assert [one.resets_at and one.resets_at - one.at for one in only(Limit, events)] == waits


def test_its_own_request_to_continue_is_no_prompt(events_of):
    said = ["Add a signer.", "Continue the work that was interrupted."]

    assert prompts(events_of(*(event("user.message", content=text) for text in said))) == [(said[0], "typed")]
