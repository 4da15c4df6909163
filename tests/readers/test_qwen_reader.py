import json

import pytest

from readers.logs import EVERY_LOG, as_lines, commands, only, prompts, read, recorded, texts
from warmstart.adapters.claude import reader as claude_reader
from warmstart.adapters.qwen import reader
from warmstart.adapters.transcripts import TranscriptError, identify
from warmstart.handoff.events import (
    Answer,
    Command,
    Compaction,
    FileChange,
    Interrupt,
    Limit,
    Plan,
    Remark,
    Reply,
    Rewind,
    Todo,
    Todos,
)

STORY = recorded("qwen/story")


@pytest.fixture
def qwen(saved):
    def events(*records):
        common = {"sessionId": "s1", "cwd": "/shop", "timestamp": "2026-03-01T10:00:00Z"}
        chain = ({**common, "uuid": f"u{n}", "parentUuid": f"u{n - 1}", **record} for n, record in enumerate(records))
        return read(saved(as_lines(chain)))

    return events


def user(*parts, **fields):
    return {"type": "user", "message": {"parts": [{"text": text} for text in parts]}, **fields}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def tool(name, given, shown, status="success"):
    call = {"functionCall": {"id": "c1", "name": name, "args": given}}
    result = {"callId": "c1", "status": status, "resultDisplay": shown}
    return [{"type": "assistant", "message": {"parts": [call]}}, {"type": "tool_result", "toolCallResult": result}]


def failure(message, status=429, minute=0, **fields):
    event = {"event.name": "qwen-code.api_error", "prompt_id": "s1########0", "status_code": status}
    record = system("ui_telemetry", uiEvent={**event, "error_message": message, **fields})
    return record | {"timestamp": f"2026-03-01T10:{minute:02}:00Z"}


def test_the_story_gives_the_users_own_words():
    events = read(STORY)

    assert prompts(events) == [
        ("Move login to signed cookies. Do not touch billing/.", "typed"),
        ("Read @notes.txt and ask me.", "typed"),
        ("/tidy the imports", "command"),
        ("Wait a little.", "typed"),
        ("Never log the cookie.", "steer"),
        ("Remove it.", "typed"),
        ("Run the slow one.", "typed"),
        ("Use pandas.", "typed"),
        ("Plan the rotation.", "typed"),
        ("Delegate.", "typed"),
        ("/goal all tests pass", "command"),
    ]
    assert [event.prompts for event in only(Rewind, events)] == [1]
    assert not [word for word in ("HOOK-TEXT", "FILE-TEXT", "TEMPLATE-TEXT", "THOUGHT") if word in str(events)]


def test_the_story_gives_what_really_happened():
    events = read(STORY)

    assert commands(events) == [
        ("test -f x || exit 3", 3),
        ("echo OUTPUT-TEXT", 0),
        ("sleep 1", 0),
        ("test -d . && sleep 4", 0),
    ]
    assert [event.path for event in only(FileChange, events)] == ["/home/dev/shop/auth.py"]
    assert only(Todos, events)[0].items == (Todo("Sign cookies", "in_progress"), Todo("Test it", "pending"))
    assert [(one.question, one.answer, one.declined) for one in only(Answer, events)] == [
        ("Which hash?", "SHA-256", ("MD5",))
    ]
    assert [(one.text, one.approved) for one in only(Plan, events)] == [
        ("1. Rotate keys.", False),
        ("1. Rotate keys.", True),
    ]
    assert [(one.text, one.final) for one in only(Reply, events)[:2]] == [
        ("I will plan it.", False),
        ("Added auth.py.", True),
    ]
    assert [one.summary for one in only(Compaction, events)] == ["Signing cookies."]
    assert len(only(Interrupt, events)) == 2 and only(Remark, events)[-1].kind == "goal_cleared"


def test_scripts_and_subagents_are_told_from_sessions():
    found = [identify(str(recorded(f"qwen/{name}"))) for name in ("story", "usage-limit", "scripted", "subagent")]

    assert [(one.scripted, one.subagent) for one in found] == [(False, False)] * 2 + [(True, False), (False, True)]
    assert found[3].session != found[0].session and not prompts(read(found[3].path))


@pytest.mark.parametrize("log", EVERY_LOG, ids=lambda log: log.stem[-16:])
def test_neither_it_nor_claude_code_claims_the_others_log(log):
    records = [json.loads(line) for line in log.read_text().split("\n") if line]
    is_qwens = log.parent.name == "qwen"

    assert bool(reader.recognise(records)) == is_qwens
    assert not (is_qwens and claude_reader.recognise(records))


def test_without_a_hook_the_words_are_still_told_from_what_was_added(qwen):
    events = qwen(
        user("<system-reminder>A worktree is open.</system-reminder>\n\nFix it."),
        user("See @a.txt", "\n--- Content from referenced files ---", "FILE"),
        system("slash_command", phase="invocation", rawCommand="/review 12", sentToModel=True),
        system("slash_command", phase="result", rawCommand="/review 12"),
        user("TEMPLATE"),
        system("slash_command", phase="invocation", rawCommand="/goal pause", sentToModel=False),
        user("A timer fired.", subtype="cron"),
        user("Thanks."),
    )

    assert [text for text, _ in prompts(events)] == ["Fix it.", "See @a.txt", "/review 12", "Thanks."]


def test_a_rewind_takes_back_steers_and_commands_too(qwen):
    events = qwen(
        user("One."),
        system("slash_command", phase="invocation", rawCommand="/tidy", sentToModel=True),
        user("TEMPLATE"),
        user("Gently.", subtype="mid_turn_user_message"),
        system("rewind") | {"parentUuid": "u1"},
        system("rewind") | {"parentUuid": "unknown"},
    )

    assert [event.prompts for event in only(Rewind, events)] == [2]


def test_a_title_a_met_goal_and_a_compression_without_a_summary(qwen):
    events = qwen(
        user("Fix it."),
        system("custom_title", customTitle="Cookie work"),
        system("goal_state", cause="complete"),
        system("chat_compression", compressedHistory=[{"parts": [{"text": "Fix it."}]}]),
    )

    assert [(one.kind, one.text) for one in only(Remark, events)] == [("title", "Cookie work"), ("goal_met", "")]
    assert [one.summary for one in only(Compaction, events)] == [""]


def test_a_status_is_given_only_where_it_is_known(qwen):
    ended = {"type": "shell_result", "outcome": "completed", "exitCode": 0}
    events = qwen(
        *tool("run_shell_command", {"command": "pytest | tail"}, ended | {"output": "1 failed"}),
        *tool("run_shell_command", {"command": "slow"}, ended | {"outcome": "timed_out"}, "error"),
        *tool("run_shell_command", {"command": "blocked"}, "Blocked.", "error"),
        *tool("tool_call", {"name": "notebook_edit", "arguments": {"notebook_path": "a.ipynb"}}, "Done."),
    )

    assert [(one.text, one.status, one.passed) for one in only(Command, events)] == [
        ("pytest | tail", 0, False),
        ("slow", None, None),
    ]
    assert [one.path for one in only(FileChange, events)] == ["/shop/a.ipynb"]


@pytest.mark.parametrize(
    ("failures", "limits"),
    [
        ([failure("You have reached your usage limit.")] * 3, 1),
        ([failure("Insufficient Balance", 402)], 1),
        ([failure("429 Free allocated quota exceeded.")], 1),
        ([failure("429 week allocated quota exceeded.")], 1),
        ([failure("429 Allocated quota exceeded, please increase your quota limit.")], 0),
        ([failure("Too many requests"), failure("Too many requests", minute=1)], 0),
        ([failure("Too many requests"), failure("Too many requests", minute=3)], 1),
        ([failure("Too many requests"), user("Again."), failure("Too many requests", minute=3)], 0),
        ([failure("usage limit", subagent_id="a1")], 0),
        ([failure("usage limit", prompt_id="compress-1")], 0),
        ([failure("Internal error", 500)], 0),
    ],
)
def test_a_limit_is_told_from_a_throttle(qwen, failures, limits):
    assert len(only(Limit, qwen(user("Fix it."), *failures))) == limits


def test_messages_of_an_unknown_form_are_refused_and_a_new_kind_of_record_is_not(qwen):
    assert texts(Reply, qwen(user("Hi."), {"type": "hologram"})) == []
    with pytest.raises(TranscriptError, match="unknown format"):
        qwen(system("session_model"), {"type": "user", "message": {"blocks": ["Hi."]}})


@pytest.mark.parametrize("source", ["referenced files", "MCP resource docs:a"])
def test_a_display_text_that_is_the_whole_request_is_trimmed(qwen, source):
    parts = ["<system-reminder>One.</system-reminder>"] * 2 + ["Fix @a.", f"\n--- Content from {source} ---"]
    parts.append("A file that holds </system-reminder> and more.")

    events = qwen(user(*parts, systemPayload={"displayText": "".join(parts), "hookContext": "Hook."}))

    assert prompts(events) == [("Fix @a.", "typed")]
