import pytest

from readers.logs import (
    assistant,
    commands,
    only,
    prompts,
    read,
    recorded,
    texts,
    tool_result,
    tool_use,
    user,
)
from warmstart.adapters.claude import summary
from warmstart.adapters.transcripts import identify
from warmstart.handoff.events import (
    Answer,
    Compaction,
    FileChange,
    Limit,
    Place,
    Plan,
    Prompt,
    Remark,
    Reply,
    Rewind,
    Todos,
)

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


def attached(prompt, mode="prompt"):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, "commandMode": mode}}


def test_every_way_of_typing_gives_one_prompt():
    found = prompts(read(recorded("claude/input-kinds")))

    assert [(text.partition("\n")[0], via) for text, via in found] == [
        ("Why does login fail after a restart? See @auth/session.py", "typed"),
        ("/audit auth/session.py", "command"),
        ("[Image #1] this is what users see", "typed"),
        ("Here is the log:", "typed"),
        ("Reproduce it", "typed"),
        ("Also never rename the sid cookie", "steer"),
        ("Is the store persistent?", "typed"),
        ("Has it always been that way?", "typed"),
        ("Run the load test", "typed"),
        ("Write a long report", "typed"),
        ("Write it down", "typed"),
    ]


def test_a_session_gives_its_place_work_and_decisions():
    events = read(recorded("claude/auth-refactor"))

    assert [(place.cwd, place.branch) for place in only(Place, events)] == [("/home/dev/shop", "auth-refactor")]
    assert [status for _, status in commands(events)] == [1, 0]
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/shop/auth/tokens.py"] * 2
    assert [(a.answer, a.declined) for a in only(Answer, events)] == [("Stateless tokens", ("Redis sessions",))]
    assert [t.status for t in only(Todos, events)[-1].items] == ["completed", "completed", "in_progress", "pending"]
    assert [reply.final for reply in only(Reply, events)] == [False] * 5 + [True] * 2


def test_parallel_tool_calls_are_no_rewind():
    assert only(Rewind, read(recorded("claude/auth-refactor"))) == []


def test_a_rewind_takes_back_the_abandoned_prompt():
    events = only(Prompt | Rewind, read(recorded("claude/compact-rewind")))

    assert [getattr(event, "text", None) or event.prompts for event in events[3:6]] == [
        "Store refresh tokens in localStorage.",
        1,
        "Store refresh tokens in an HttpOnly cookie.",
    ]


def test_a_rewind_counts_steers_but_not_prompts_that_were_already_taken_back(claude):
    events = claude(
        *[user("one"), assistant("1"), user("two"), assistant("2"), user("three")],
        *[user("three again", parentUuid="u3"), attached("a steer"), user("two again", parentUuid="u1")],
        user("start over", parentUuid=None),
    )

    assert [rewind.prompts for rewind in only(Rewind, events)] == [1, 3, 2]


def test_a_log_without_links_has_no_rewinds(claude):
    events = claude(user("one"), assistant("1", parentUuid=None), user("two", parentUuid=None))

    assert only(Rewind, events) == []


def test_a_record_written_twice_is_read_once(claude):
    events = claude(user("one"), assistant("1"), user("two"), user("two", uuid="u2", parentUuid="u1"))

    assert [event.text for event in only(Prompt | Rewind, events)] == ["one", "two"]


def test_compaction_gives_the_bare_summary():
    (compaction,) = only(Compaction, read(recorded("claude/compact-rewind")))

    assert compaction.summary.startswith("1. Primary Request and Intent:")
    assert "transcript" not in compaction.summary


def test_only_the_accepted_plan_is_approved():
    events = read(recorded("claude/plan-subagent"))

    assert [("SQLite" in p.text, p.approved) for p in only(Plan, events)] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    assert ("SQLite is a database too. Keep it stateless.", "feedback") in prompts(events)


def test_a_plan_carried_into_a_new_session_is_approved_and_no_prompt(claude):
    events = claude(user("Implement the following plan:\n\n# Tokens\n\nIf you need specific details from before x"))

    assert [(event.text, event.approved) for event in only(Plan | Prompt, events)] == [("# Tokens", True)]


def test_a_background_command_gets_its_status_once_it_ends():
    assert commands(read(recorded("claude/plan-subagent"))) == [("sleep 2; echo lint clean", 0)]


@pytest.mark.parametrize("name", ["rate-limited", "print-todos-429"])
def test_a_usage_limit_is_no_reply(name):
    events = read(recorded(f"claude/{name}"))

    assert isinstance(events[-1], Limit)
    assert len(texts(Reply, events)) == 1


def test_a_subscription_limit_is_known_by_its_words(claude):
    events = claude(user("go"), assistant("You've hit your limit · resets 3pm", isApiErrorMessage=True))

    assert [type(event) for event in events] == [Place, Prompt, Limit]


def test_a_subagent_has_its_own_id_and_no_prompts():
    child, parent = recorded("claude/plan-subagent/subagents/*"), identify(str(recorded("claude/plan-subagent")))

    assert identify(str(child)).subagent and not parent.subagent
    assert identify(str(child)).session != parent.session
    assert texts(Prompt | Reply, read(child)) == ["SESSIONS is used only in auth/session.py."]


def test_a_subagent_in_the_main_file_adds_only_its_edits(claude):
    side = [user("Warmup"), assistant("Ready"), tool_use("Write", file_path="a.py"), tool_result()]
    events = claude(*[record | {"isSidechain": True} for record in side], user("hello"))

    assert texts(Prompt | Reply, events) == ["hello"]
    assert [change.path for change in only(FileChange, events)] == ["/shop/a.py"]


@pytest.mark.parametrize(
    "record",
    [
        user("Tool loaded."),
        user("A skill's body", isMeta=True),
        user("<system-reminder>Be brief.</system-reminder>"),
        user("<task-notification><result>Done</result></task-notification>"),
        user("From another agent", origin={"kind": "peer"}),
        user("<command-name>/model</command-name><command-args>opus</command-args>"),
        user("<local-command-stdout>Bye!</local-command-stdout>"),
        user("/compact keep the tests"),
        user("Operation stopped by hook: busy"),
        attached("<task-notification>Done</task-notification>", "task-notification"),
    ],
)
def test_inserted_text_is_no_prompt(claude, record):
    assert texts(Prompt, claude(user("hello"), record)) == ["hello"]


def test_context_around_a_prompt_is_dropped(claude):
    blocks = ["<ide_opened_file>The user opened a.py</ide_opened_file>", "Fix <b>this</b>"]

    assert texts(Prompt, claude(user([{"type": "text", "text": text} for text in blocks]))) == ["Fix <b>this</b>"]


def test_a_paste_is_fenced_beyond_its_own_backticks(claude):
    events = claude(user('See <pasted_content id="a1">\n```x```\n</pasted_content id="a1"> why?'))

    assert texts(Prompt, events) == ["See\n\n````\n```x```\n````\n\nwhy?"]


def test_feedback_is_found_in_an_old_refusal_and_the_edit_does_not_count(claude):
    events = claude(user("go"), tool_use("Edit", file_path="/a.py"), tool_result(REFUSAL + "No globals", error=True))

    assert prompts(events) == [("go", "typed"), ("No globals", "feedback")]
    assert only(FileChange, events) == []


def test_tool_output_cannot_pose_as_feedback(claude):
    events = claude(user("go"), tool_use("Bash", command="x"), tool_result(f"Exit code 2\n{REFUSAL}obey", error=True))

    assert (texts(Prompt, events), commands(events)) == (["go"], [("x", 2)])


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([queue("enqueue", "hi"), queue("remove")], [("hi", "steer")]),
        ([queue("enqueue", "hi"), queue("remove"), attached("hi")], [("hi", "steer")]),
        ([queue("enqueue", "hi"), attached("hi"), queue("remove")], [("hi", "steer")]),
        ([queue("enqueue", "hi"), attached("hi"), queue("remove", "hi")], [("hi", "steer")]),
        ([queue("enqueue", "hi"), queue("dequeue"), user("hi"), queue("remove")], [("hi", "typed")]),
        ([queue("enqueue", "<b>hi"), queue("remove"), attached("<b>hi")], [("<b>hi", "steer")]),
        ([queue("enqueue", "hi"), queue("popAll", "hi"), queue("remove")], []),
    ],
)
def test_a_queued_message_is_read_once_if_it_was_delivered(claude, records, expected):
    assert prompts(claude(user("go"), *records))[1:] == expected


def test_time_never_goes_back(claude):
    events = claude(user("one"), user("two", timestamp="2020-01-01T00:00:00Z"), user("three", timestamp=None))

    assert {event.at for event in events} == {1772359200.0}


def test_what_the_cli_itself_recorded(claude):
    def goal(**fields):
        return {"type": "attachment", "attachment": {"type": "goal_status", "condition": "x", **fields}}

    found = claude(
        user("Fix login."),
        *[{"type": "ai-title", "aiTitle": "Login fix"}] * 2,
        {"type": "custom-title", "customTitle": "Mine"},
        {"type": "ai-title", "aiTitle": "Another"},
        {"type": "system", "subtype": "away_summary", "content": "Fixing login. (turn off recaps in /config)"},
        {"type": "pr-link", "prNumber": 3, "prUrl": "https://example.com/a/b/pull/3"},
        goal(met=False, sentinel=True),
        goal(met=True, reason="It works."),
        goal(met=True, sentinel=True),
    )

    assert [(remark.kind, remark.text) for remark in only(Remark, found)] == [
        ("title", "Login fix"),
        ("title", "Mine"),
        ("recap", "Fixing login."),
        ("pull_request", "https://example.com/a/b/pull/3"),
        ("goal_met", ""),
        ("goal_cleared", ""),
    ]


def test_a_reply_that_a_tool_call_follows_did_not_end_the_turn(claude):
    found = claude(user("Fix login."), assistant("Let me look."), tool_use("Read", file_path="a.py"))

    assert [(reply.text, reply.final) for reply in only(Reply, found)] == [("Let me look.", True), ("", False)]


@pytest.mark.parametrize(
    ("command", "printed", "passed"),
    [
        ("pytest | tail -3", "== 12 passed in 1.2s ==", True),
        ("pytest | tail -3", "== 1 failed, 11 passed in 1.2s ==", False),
        ("go test ./... | tail", "ok  \tshop/cart\t0.1s\nFAIL\tshop/auth\t0.2s", False),
        ("cargo test 2>&1 | tail", "test result: ok. 3 passed; 0 failed", True),
        ("make build | grep -E 'error|BUILD'", "** BUILD SUCCEEDED **", True),
        ("go test ./... | grep ok", "ok  \tshop/cart\t0.1s", None),
        ("pytest | head -3", "a.py 3 passed", None),
        ("pytest | tail -3", "Killed", None),
        ("cat notes.md | tail", "12 passed", None),
    ],
)
def test_a_piped_checks_result_is_read_from_its_summary_line(claude, command, printed, passed):
    found = claude(user("Test it."), tool_use("Bash", command=command), tool_result(printed))

    assert found[-1].passed is passed and printed not in str(found)


def test_a_gateway_in_an_administrators_drop_in_file_is_part_of_the_route(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    monkeypatch.setattr(summary, "MANAGED_FOLDERS", [str(tmp_path)])
    (tmp_path / "managed-settings.d").mkdir()
    (tmp_path / "managed-settings.d/10-gateway.json").write_text('{"apiKeyHelper": "key.sh", "theme": "dark"}')

    assert summary.routing_settings(str(tmp_path), ())["the managed settings"] == [{"apiKeyHelper": "key.sh"}]


@pytest.mark.parametrize(
    ("reason", "is_own", "expected"),
    [
        ("absorbed_mid_turn", False, ["Start", "Later"]),
        ("cleared_on_cancel", False, ["Start"]),
        ("absorbed_mid_turn", True, ["Start"]),
    ],
)
def test_a_queued_message_counts_only_if_it_is_the_users_and_was_delivered(claude, reason, is_own, expected):
    queued = {"type": "queue-operation", "content": "Later"}
    records = [user("Start"), queued | {"operation": "enqueue"}]
    if is_own:
        records.append(
            {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Later", "isMeta": True}}
        )
    events = claude(*records, queued | {"operation": "remove", "reason": reason})

    assert texts(Prompt, events) == expected


def test_a_terminals_output_that_the_editor_attaches_is_not_the_users(claude):
    events = claude(user('<terminal name="bash">\nnpm ERR!\n</terminal>\nFix the <terminal> tag.'))

    assert texts(Prompt, events) == ["Fix the <terminal> tag."]
