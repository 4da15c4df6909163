"""The latest real request, and the task that it is part of."""

from functools import partial

import pytest

from handoff.conversations import (
    TASK,
    after,
    agent,
    handoff,
    midway,
    ran,
    remark,
    section,
    session,
    started,
    via,
    wrote,
)
from warmstart.handoff import events, markers
from warmstart.handoff.state.fold import fold

GOAL = "Move login to signed cookies."
ORDERS = "Paginate the orders endpoint with a cursor, newest invoices first."
LOG = "\n".join(f"12:00:0{n} worker.{n} could not reach the queue" for n in range(6))


def openings(*sessions):
    return [" ".join(piece.text for piece in task.opening.pieces) for task in fold(sessions).tasks]


@pytest.mark.parametrize("work", [[], [wrote("auth/keys.py")]])
@pytest.mark.parametrize(
    "message",
    [
        "Carry on.",
        "Please keep going with it.",
        "commit and push",
        "继续",
        "Never log the cookie value.",
        "The redirect still fails.",
        "You can use Redis caching.",
        "Use the standard library.",
        "Rename it.",
        f"```\n{LOG}\n```",
    ],
)
def test_what_only_continues_the_work_is_never_the_goal(message, work):
    assert section(after(message, *work, agent("Will do.")), "Goal") == GOAL


@pytest.mark.parametrize(
    "request_",
    [
        "Now add key rotation.",
        "Add pagination.",
        "加上密钥轮换。",
        "Ergänze die Rotation der Schlüssel.",
        "Can you see why logout is still broken?",
    ],
)
def test_the_latest_request_comes_first_and_then_its_task(request_):
    assert section(after(request_, wrote("keys.py"), events.Limit), "Goal") == f"{request_}\nPart of: {GOAL}"


def test_the_goal_has_no_rules_and_no_filler():
    result = after("ok great. Add key rotation.\nDo not:\n- touch vendored code\n- add packages")

    assert result.of_kind("goal") == ["Add key rotation."]


@pytest.mark.parametrize(
    "both",
    [
        "Add key rotation, and never log a key.",
        "Don't use pandas, rewrite the importer as a parser.",
        "不要用 pandas，帮我改写导入模块",
    ],
)
def test_a_request_and_a_rule_in_one_sentence_count_as_both(both):
    assert after(both).of_kind("goal", "rule") == [both, "Do not touch billing/.", both]


def test_a_paste_that_is_the_whole_message_is_the_request():
    result = handoff(session(0, "```\nAdd a CSV download.\nTotals must match the page.\nNever log addresses.\n```"))

    assert "Add a CSV download." in section(result, "Goal")
    assert section(result, "Rules") == "Never log addresses."


def test_a_few_words_about_a_paste_are_a_request():
    assert "could not reach the queue" in after(f"Why?\n\n```\n{LOG}\n```").of_kind("goal")[0]


@pytest.mark.parametrize("link", ["https://example.com/issues/12", "#12", "@notes.md"])
def test_after_a_link_the_agents_first_finding_states_the_goal(link):
    result = after(f"fix {link}", agent("The report says that logout keeps the cookie."))

    assert section(result, "Goal").startswith(f"fix {link}\nAgent: The report says that logout keeps the cookie.")


def test_the_clis_title_helps_only_a_request_that_says_little():
    title = remark("title", "Logout keeps the cookie")

    assert "Logout keeps" in section(handoff(session(0, "fix #12", title, agent("I read it."))), "Goal")
    assert "Logout keeps" not in handoff(session(0, TASK, title, agent("I read it."))).text


def test_after_a_bare_yes_the_proposal_states_the_goal():
    result = after("Go on.", agent("Want me to store the rotation keys in the keyring?"), "yes", wrote("k.py"))

    assert section(result, "Goal") == f"yes\nAgent: Want me to store the rotation keys in the keyring?\nPart of: {GOAL}"
    assert section(after("Go on.", agent("Shall I commit?"), "yes"), "Goal") == GOAL


def test_a_first_message_that_asks_nothing_leaves_the_goal_to_the_agents_words():
    assert (
        section(handoff(session(0, "continue", agent("The importer drops rows."))), "Goal")
        == "Agent: The importer drops rows."
    )


@pytest.mark.parametrize(
    ("before", "lines", "is_new"),
    [
        ([ran("git commit -m 'Sign cookies'")], [ORDERS], True),
        ([], [ORDERS, wrote("orders.py")], True),
        ([], ["New task: paginate orders."], True),
        ([], ["Paginate orders.", agent("Handoff: goal: Orders come in pages.")], True),
        ([], [ORDERS], False),
        ([ran("git commit -m 'Sign cookies'"), agent("Ok."), "Go on.", wrote("auth/cookies.py")], [ORDERS], False),
        ([ran("git commit -m 'Sign cookies'")], [ORDERS, wrote("auth/cookies.py")], False),
        ([], ["Paginate orders.", wrote("orders.py")], False),
        ([], [via("steer", ORDERS), wrote("orders.py")], False),
        ([], ["Make signed login cookies expire after seven idle days.", wrote("expiry.py")], False),
        ([], ["Revert the cursor pagination of invoices in the orders endpoint.", wrote("orders.py")], False),
        (
            [ran("git commit -m x")],
            ["Why does the orders endpoint return the newest invoices without a cursor?"],
            False,
        ),
        (
            [ran("git commit -m x")],
            ["Can you paginate the orders endpoint with a cursor, newest invoices first?"],
            True,
        ),
    ],
)
def test_where_a_task_begins(before, lines, is_new):
    found = openings(session(0, TASK, wrote("auth/cookies.py"), *before, agent("Signing works."), *lines))

    assert len(found) == 1 + is_new


def test_a_session_that_opens_with_other_work_makes_the_old_task_a_line_of_progress():
    first = session(
        0, TASK, wrote("a.py"), ran("git commit -m 'Sign cookies'"), ran("pytest", 1), agent("Key rotation is in.")
    )
    result = handoff(first, session(1, "Paginate orders.", wrote("orders.py"), agent("They come in pages of 50.")))

    assert section(result, "Goal") == "Paginate orders."
    assert section(result, "Progress") == f"Earlier task: {GOAL} → Committed “Sign cookies”"
    assert "pytest" not in result.text and "rotation" not in result.text


@pytest.mark.parametrize("message", ["Add key rotation.", "Make that faster too."])
def test_a_session_that_takes_the_work_up_keeps_its_task(message):
    assert openings(started(), session(1, message, wrote("keys.py"), agent("It works."))) == [GOAL]


def test_a_chosen_workstream_keeps_its_task_whatever_the_words():
    assert openings(started(), session(1, "Paginate orders.", wrote("o.py"), deliberate=True)) == [GOAL]


def test_the_request_that_the_work_is_still_about_is_named():
    lines = ["Make the keyring rotate weekly.", agent("Ok."), "Fix a typo in the banner.", agent("Fixed.")]
    result = after(*lines, "Why is the keyring slow to rotate?", agent("The keyring must rotate weekly, under a lock."))

    assert result.of_kind("follows", "part") == ["Make the keyring rotate weekly.", GOAL]


def test_an_approved_plan_names_the_task():
    plan = partial(events.Plan, text="# Stateless login\n\n1. Write the signer.", approved=True)

    assert "Stateless login" in section(handoff(session(0, plan, wrote("a.py"), agent("It is in."))), "Goal")
    assert after("Plan key rotation.", plan, wrote("a.py")).of_kind("part")[-1] == "Stateless login"


def test_a_goal_command_gives_the_goal_without_its_name():
    result = after(via("command", "/goal migrated"), remark("goal_met"), agent("Done."))

    assert section(result, "Goal") == "migrated (The CLI found this goal met.)"


@pytest.mark.parametrize("clearing", [via("command", "/goal clear"), remark("goal_cleared")])
def test_a_cleared_goal_is_not_the_goal(clearing):
    declared = [via("command", "/goal the page is migrated"), agent("On it.")]

    assert section(after(*declared, clearing), "Goal") == GOAL
    assert section(after(*declared, "Add key rotation.", agent("Ok."), clearing), "Goal") == "Add key rotation."
    assert section(after(clearing), "Goal") == GOAL


@pytest.mark.parametrize(
    "wrapped",
    [
        f"<system_instruction>\nAlways name your branch first.\n</system_instruction>\n\n{GOAL}",
        f"<app-context>\nAlways name your branch first.\n</app-context>\n<user_request>{GOAL}</user_request>",
    ],
)
def test_an_apps_own_instructions_are_not_the_users(wrapped):
    result = handoff(session(0, wrapped, agent("Done.")))

    assert section(result, "Goal") == GOAL and "branch first" not in result.text


def test_what_another_agent_delegated_is_work_but_binds_nobody():
    result = handoff(session(0, via("delegation", f"{TASK} Use Redis."), wrote("a.py"), agent("Done.")))

    assert section(result, "Goal").startswith(f"Agent: {GOAL}")
    assert section(result, "Rules") == section(result, "Decisions") == ""


def test_a_session_that_begins_with_the_clis_summary_takes_its_goal_from_there():
    result = handoff(session(0, partial(events.Compaction, summary=TASK), wrote("a.py"), agent("Done.")))

    assert GOAL in section(result, "Goal") and section(result, "Rules") == ""


def test_a_quick_question_changes_no_goal_or_next_step_but_its_rules_count():
    lines = ["What does HTTP 418 mean? Never use emojis.", agent("It is about teapots. Want me to add a handler?")]
    result = handoff(started(), session(1, *lines))

    assert section(result, "Goal") == GOAL
    assert section(result, "Next") == "Agent: Key rotation is left."
    assert "Never use emojis." in section(result, "Rules")
    assert "(an aside) What does HTTP 418" in section(result, "Said earlier")
    assert "418" in section(handoff(session(1, *lines)), "Goal")


@pytest.mark.parametrize(
    ("lines", "options", "is_work"),
    [
        (["Explain HTTP 418.", agent("Teapots.")], {}, False),
        (["Why is HTTP 418 sent?", ran("curl localhost"), agent("Teapots.")], {}, False),
        (["Can you explain HTTP 418?", agent("Teapots.")], {"deliberate": True}, True),
        (["Why is HTTP 418 sent?", events.Limit], {}, True),
        (["Why is HTTP 418 sent?", wrote("a.py"), agent("Teapots.")], {}, True),
        (["Write a plan for HTTP 418.", agent("Teapots. " * 200)], {}, True),
        (["Explain HTTP 418.", midway("Teapots.")], {}, True),
        (["Can you deploy HTTP 418?", ran("make deploy"), agent("Teapots.")], {}, True),
        (["Can you explain HTTP 418?", agent("Teapots.")] * 3, {}, True),
    ],
)
def test_what_makes_a_short_session_work(lines, options, is_work):
    assert ("418" in section(handoff(started(), session(1, *lines, **options)), "Goal")) == is_work


def test_a_question_in_an_empty_workstream_is_its_work():
    assert "Teapots." in section(handoff(session(0, "What does HTTP 418 mean?", agent("Teapots."))), "Where it stopped")


def test_work_without_any_request_has_no_goal():
    assert section(handoff(session(0, markers.GO, wrote("a.py"), agent("Done."))), "Goal") == ""


def test_a_yes_begins_no_task():
    proposal = agent("Want me to paginate the orders endpoint?")

    assert openings(session(0, TASK, wrote("a.py"), proposal), session(1, "yes", wrote("orders.py"))) == [GOAL]
