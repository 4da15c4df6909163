import json

import pytest
import zstandard

from readers.logs import (
    call,
    codex_log,
    commands,
    event,
    item,
    message,
    only,
    output,
    prompts,
    read,
    recorded,
    response,
    texts,
)
from warmstart.adapters.transcripts import identify
from warmstart.handoff.events import (
    Answer,
    Compaction,
    FileChange,
    Finding,
    Limit,
    Plan,
    Prompt,
    Remark,
    Reply,
    Rewind,
    Todos,
)

LEGACY = recorded("codex/0.130.0-tui/*")
BASE = recorded("codex/0.177.3-tui/*975f70")
BACKTRACKED = recorded("codex/0.177.3-tui/*_*")
RUNNING = "Chunk ID: a1\nWall time: 1.0 seconds\nProcess running with session ID 77\nOutput:\n"
EXITED = "Chunk ID: a2\nWall time: 1.0 seconds\nProcess exited with code 3\nOutput:\nProcess exited with code 0\n"


def story(events):
    return [(type(event), event.text) for event in only(Prompt | Reply, events) if "pandas" not in event.text]


def script(source, call_id="c1"):
    return response("custom_tool_call", name="exec", call_id=call_id, input=source)


def printed(result):
    return [
        {"type": "input_text", "text": text}
        for text in ["Script completed\nOutput:\n", json.dumps(result, separators=(",", ":"))]
    ]


def test_both_formats_tell_the_same_story():
    legacy, paginated = read(LEGACY), read(BACKTRACKED)

    assert story(legacy) == story(paginated)
    assert len(story(legacy)) == 15
    assert sorted(commands(legacy)) == sorted(commands(paginated))
    assert [status for _, status in commands(legacy)] == [0, 0, 1, 0, 0, 0]
    assert [todos.items for todos in only(Todos, legacy)] == [todos.items for todos in only(Todos, paginated)]
    assert ("Also keep the row order exactly as it is.", "steer") in prompts(paginated)
    assert only(Compaction, paginated)[0].summary.startswith("Goal: build_report under 50 ms.")


def test_a_rollback_takes_back_its_turn():
    events = only(Prompt | Rewind, read(LEGACY))

    assert (events[-3].text, events[-2].prompts) == ("Rewrite the export with pandas.", 1)


def test_a_backtracked_file_is_the_same_session_without_the_dropped_turn():
    assert identify(str(BACKTRACKED)).session == identify(str(BASE)).session == "01a2ac3e-662f-7923-aad5-0d6025975f70"
    assert "pandas" in str(read(BASE))
    assert "pandas" not in str(read(BACKTRACKED))


@pytest.mark.parametrize("place", ["sessions/2026/12/24/{}", "archived_sessions/{}", "archived_sessions/{}.zst"])
def test_a_base_is_found_wherever_codex_has_put_it(saved, place):
    content = BASE.read_bytes()
    saved(zstandard.compress(content) if place.endswith("zst") else content, place.format(BASE.name))

    assert read(saved(BACKTRACKED.read_bytes(), f"sessions/2026/12/25/{BACKTRACKED.name}")) == read(BACKTRACKED)


def test_a_file_whose_base_is_gone_gives_its_own_turns(saved):
    assert texts(Prompt, read(saved(BACKTRACKED.read_bytes()))) == [
        "Leave the export for tomorrow and use $changelog now."
    ]


def test_a_fork_has_a_new_id_and_all_that_its_chain_of_bases_kept(saved):
    saved(BASE.read_bytes(), BASE.name)
    saved(BACKTRACKED.read_bytes(), BACKTRACKED.name)
    link = {"thread_id": BACKTRACKED.stem[-36:], "end_ordinal_exclusive": 1000}
    fork = saved(codex_log(event("user_message", message="Try polars."), id="fork", history_base=link))

    assert identify(str(fork)).session == "fork"
    assert texts(Prompt, read(fork)) == [*texts(Prompt, read(BACKTRACKED)), "Try polars."]


def test_bases_that_name_each_other_are_read_once(saved):
    for name, other in ["ab", "ba"]:
        link = {"thread_id": other, "end_ordinal_exclusive": 9}
        path = saved(codex_log(event("user_message", message=name), history_base=link), f"rollout-{name}.jsonl")

    assert texts(Prompt, read(path)) == ["a", "b"]


def test_each_message_of_a_mixed_log_comes_once_even_if_the_user_repeats_it(codex):
    asked, said = message("user", "go"), message("assistant", "Done")
    old = [event("user_message", message="go\n"), event("agent_message", message="Done")]
    new = [item("UserMessage", content=[{"text": "go"}]), item("AgentMessage", content=[{"text": "Done"}])]
    events = codex(
        *[asked, old[0], old[1], said],
        *[asked, new[0], new[1], said],
        *[asked, said],
        *[asked, old[0], new[0], said, old[1], new[1]],
        *[old[0], asked, old[1]],
    )

    assert texts(Prompt | Reply, events) == ["go", "Done"] * 5


@pytest.mark.parametrize(
    "text",
    [
        "# AGENTS.md instructions for /shop\n\nBe brief.",
        "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>",
        "<some_new_notice>Hello</some_new_notice>",
    ],
)
def test_inserted_text_is_no_prompt(codex, text):
    assert texts(Prompt, codex(message("user", text), event("user_message", message="hello"))) == ["hello"]


def test_markup_that_the_user_typed_is_a_prompt(codex):
    typed = "<div>why is this red?</div>"

    assert texts(Prompt, codex(message("user", typed), event("user_message", message=typed))) == [typed]


def test_ide_context_is_dropped(codex):
    wrapped = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it\n"

    assert texts(Prompt, codex(message("user", wrapped), event("user_message", message=wrapped))) == ["Fix it"]


def test_directives_and_citations_leave_a_reply(codex):
    reply = 'Pushed.\ue200cite\ue202turn0\ue201\n\n::git-push{cwd="/shop"}\n<oai-mem-citation>a</oai-mem-citation>'

    assert texts(Reply, codex(event("agent_message", message=reply))) == ["Pushed."]


@pytest.mark.parametrize("approval", ["Implement the plan.", "PLEASE IMPLEMENT THIS PLAN:\n# Index"])
def test_a_plan_is_proposed_once_and_then_approved(codex, approval):
    events = codex(
        event("user_message", message="Plan it"),
        item("Plan", text="# Index\n"),
        event("agent_message", message="Here it is.\n<proposed_plan>\n# Index\n</proposed_plan>"),
        event("user_message", message=approval),
    )

    assert [(plan.text, plan.approved) for plan in only(Plan, events)] == [("# Index", False), ("# Index", True)]
    assert texts(Prompt | Reply, events) == ["Plan it", "Here it is."]


def test_a_usage_limit_ends_a_log_in_which_the_failed_patch_changed_nothing():
    events = read(recorded("codex/0.177.3-exec-usage-limit/*"))

    assert isinstance(events[-1], Limit)
    assert "usage limit" not in str(events)
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/orders/report.py"] * 2
    assert [status for _, status in commands(events)] == [0, 0, 1, 0]


def test_a_subagent_gives_no_prompt_and_none_of_its_parents_history():
    child = recorded("codex/0.177.3-subagent/*3b398b")

    assert identify(str(child)).subagent
    assert [event.text for event in read(child)[1:]] == ["Only bench.py and test_report.py call build_report."]


def test_a_message_sent_in_mid_turn_is_narration():
    assert [reply.final for reply in only(Reply, read(recorded("codex/0.177.3-subagent/*3d9bdc")))] == [False, True]


ENDED = event("exec_command_end", call_id="c1", process_id="77", command=["bash", "-lc", "make"], exit_code=3)
POLL = [call("write_stdin", "c2", session_id=77), output(EXITED, "c2")]


@pytest.mark.parametrize(
    "records",
    [
        [call("exec_command", cmd="make"), output(EXITED)],
        [call("exec_command", cmd="make"), ENDED, output(EXITED)],
        [call("exec_command", cmd="make"), output(EXITED), ENDED],
        [call("exec_command", cmd="make"), output(RUNNING), *POLL],
        [call("exec_command", cmd="make"), output(RUNNING), *POLL, ENDED],
        [call("exec_command", cmd="make"), output(RUNNING), POLL[0], ENDED, POLL[1]],
        [call("shell_command", command="make"), output("Exit code: 3\nWall time: 1 seconds\nOutput:\n")],
        [call("shell", command=["bash", "-lc", "make"]), output('{"output":"","metadata":{"exit_code":3}}')],
        [
            script("text(await tools.exec_command({cmd: 'make'}))"),
            output("Script running with cell ID 5\n"),
            call("wait", "c2", cell_id="5"),
            output(printed({"chunk_id": "a", "session_id": 77}), "c2"),
            script("text(await tools.write_stdin({session_id:77}))", "c3"),
            output(printed({"chunk_id": "b", "exit_code": 3}), "c3"),
        ],
    ],
)
def test_a_command_comes_once_with_its_real_status(codex, records):
    assert commands(codex(*records)) == [("make", 3)]


def test_a_script_that_prints_no_status_leaves_it_unknown(codex):
    assert commands(codex(script('tools.exec_command({cmd:"make"})'), output(printed("ok")))) == [("make", None)]


def test_only_patches_that_applied_change_files(codex):
    moved = {"/shop/old.py": {"type": "update", "move_path": "/shop/new.py"}}
    events = codex(
        *[
            call("shell", command=["apply_patch", "x"]),
            output("Success. Updated the following files:\nA a.py\nD b.py\n"),
        ],
        *[call("apply_patch", "c2"), output("apply_patch verification failed", "c2")],
        event("patch_apply_end", call_id="c3", success=False, changes={"/shop/c.py": {"type": "add"}}),
        item("FileChange", id="c4", status="completed", changes=moved),
    )

    assert [(change.path, change.deleted) for change in events[1:]] == [
        ("/shop/a.py", False),
        ("/shop/b.py", True),
        ("/shop/old.py", True),
        ("/shop/new.py", False),
    ]


def test_an_answer_names_the_options_that_were_declined(codex):
    question = {"id": "db", "question": "Which store?", "options": [{"label": "Files"}, {"label": "Redis"}]}
    events = codex(call("request_user_input", questions=[question]), output('{"answers":{"db":{"answers":["Files"]}}}'))

    assert [(a.question, a.answer, a.declined) for a in only(Answer, events)] == [("Which store?", "Files", ("Redis",))]


def test_a_review_gives_findings_and_not_its_generated_prompt(codex):
    location = {"absolute_file_path": "/shop/a.py", "line_range": {"start": 7}}
    finding = {"title": "[P1] Off by one", "body": "The last row is lost.", "code_location": location}
    events = codex(
        item("EnteredReviewMode", user_facing_hint="current changes"),
        item("UserMessage", content=[{"text": "Review the current code changes and provide findings."}]),
        item("ExitedReviewMode", review_output={"findings": [finding]}),
    )

    assert prompts(events) == [("/review current changes", "command")]
    assert texts(Finding, events) == ["[P1] Off by one (/shop/a.py:7): The last row is lost."]


def test_an_inline_review_comment_is_a_finding(codex):
    events = codex(
        event("agent_message", message='One issue.\n::code-comment{title="Leak" body="Close it." file="a.py"}')
    )

    assert (texts(Reply, events), texts(Finding, events)) == (["One issue."], ["Leak (a.py): Close it."])


def test_a_thread_that_the_model_started_has_its_request(codex):
    given = "<codex_delegation>\n<input>Sort a &lt; b.</input>\n</codex_delegation>"

    assert prompts(codex(item("FunctionCallOutput", output=given))) == [("Sort a < b.", "delegation")]
    assert prompts(codex(item("FunctionCallOutput", output=f"cat says: {given}"))) == []


def test_a_title_and_a_cleared_goal(codex):
    cleared = message(
        "user", '<codex_internal_context source="user_goal">\nUser cleared the goal.\n</codex_internal_context>'
    )

    found = codex(
        event("user_message", message="Fix login."), event("thread_name_updated", thread_name="Login"), cleared
    )

    assert [(remark.kind, remark.text) for remark in only(Remark, found)] == [("title", "Login"), ("goal_cleared", "")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Generate a file named AGENTS.md that serves as a contributor guide. Do not overwrite it.", ["/init"]),
        ("<realtime_delegation><input>Use a &lt; b</input></realtime_delegation>", ["Use a < b"]),
        (
            "<realtime_delegation><source>transcript_tail_flush</source><input>It ended.</input>"
            "<transcript_delta>assistant: Drop it?\nuser: Keep it</transcript_delta></realtime_delegation>",
            ["Keep it"],
        ),
        ("<send_user_message_question_reply>[broken</send_user_message_question_reply>", []),
    ],
)
def test_only_the_users_part_of_a_wrapped_message_is_a_prompt(codex, text, expected):
    events = codex(event("user_message", message=text))

    assert texts(Prompt, events) == expected


def test_a_reply_to_a_question_in_mid_turn_is_an_answer(codex):
    reply = json.dumps([{"questionItemId": "q", "question": "Always drop it?", "answer": "No"}])
    text = f"<send_user_message_question_reply>\n{reply}\n</send_user_message_question_reply>"
    events = codex(event("user_message", message=text))

    assert [(one.question, one.answer) for one in only(Answer | Prompt, events)] == [("Always drop it?", "No")]
