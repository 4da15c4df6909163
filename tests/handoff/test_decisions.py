"""The user's choices, each with its question, and their changes of mind."""

from functools import partial

import pytest

from handoff.conversations import (
    TASK,
    after,
    agent,
    chores,
    handoff,
    midway,
    section,
    session,
    wrote,
)
from warmstart.handoff import events


@pytest.mark.parametrize(
    ("reply", "answer", "proposal"),
    [
        ("Signing works. Want me to store the keys in the keyring?", "yes", "store the keys in the keyring"),
        ("If you want, I can store the keys in the keyring.", "yes, go ahead please", "store the keys in the keyring"),
        ("We could read the keys from the keyring. Shall I do that?", "ok", "read the keys from the keyring"),
        ("Two ways:\n\nA. Keep a key file on disk\nB. Read keys from the keyring\n\nWhich?", "B", "from the keyring"),
        ("1. Keep a key file on disk\n2. Read keys from the keyring", "option 2", "from the keyring"),
        (
            "1. It is slow\n2. It is on disk\n\nOptions:\n\n1. Wait\n2. Read keys from the keyring",
            "2",
            "from the keyring",
        ),
        ("方案 A：把密钥放在文件里\n方案 B：从系统钥匙串读取密钥", "方案 B", "从系统钥匙串读取密钥"),
        ("Soll ich die Schlüssel im Schlüsselbund ablegen?", "ja", "im Schlüsselbund ablegen"),
        ("Signing works. How long should a cookie live?", "A cookie should live 7 days.", "should a cookie live?"),
    ],
)
def test_an_answer_is_joined_to_its_question(reply, answer, proposal):
    decisions = section(handoff(session(0, TASK, agent(reply), answer, agent("Noted."))), "Decisions")

    assert proposal in decisions and f"User: “{answer}”" in decisions and "on disk" not in decisions


def test_an_answer_is_not_a_new_request():
    result = after("Go on.", agent("How long should a cookie live?"), "A cookie should live 7 days.", agent("Noted."))

    assert section(result, "Goal") == "Move login to signed cookies."


@pytest.mark.parametrize(
    "lines",
    [
        ["why?"],
        ["Rename the signer."],
        ["Maybe use Redis."],
        ["Should we use Redis?"],
        ["Can you make the rotation keys last?"],
        ["The rotation keys need a lock.", wrote("a.py")],
        ["```\nUse Redis for sessions.\n```"],
        ["Use Redis, and never use Memcached."],
    ],
)
def test_what_is_no_decision(lines):
    assert section(after("Go on.", agent("Should the rotation keys live in the keyring?"), *lines), "Decisions") == ""


def test_a_yes_answers_its_own_sessions_question_or_else_the_handoffs():
    first = session(0, TASK, wrote("a.py"), agent("Want me to store the keys in the keyring?"))
    aside = session(1, "Why does the deploy crash?", agent("DB_URL is missing. Want me to add it to the helm chart?"))
    own = session(0.0001, "Go on.", wrote("b.py"), agent("So."), *[midway("")] * 9, "yes")

    assert "DB_URL is missing" in section(handoff(first, aside), "Said earlier")
    assert "helm chart" in section(handoff(first, aside, session(2, "yes do it", wrote("b.py"))), "Goal")
    assert section(handoff(session(0.002, TASK, agent("Want me to drop the legacy table?")), own), "Decisions") == ""


@pytest.mark.parametrize("answer", ["no", "not option 2", "commit", "先跑一下单元测试"])
def test_only_a_yes_makes_a_proposal_the_goal(answer):
    result = after(
        "Go on.",
        agent("1. Wait\n2. Drop the legacy invoices table\n\nShould I drop the legacy invoices table?"),
        answer,
    )

    assert "legacy" not in section(result, "Goal")
    assert ("legacy" in section(result, "Decisions")) == (answer == "no")


def test_an_answer_in_a_dialog_is_a_decision():
    answer = partial(events.Answer, question="Where should state live?", answer="In the token", declined=("Redis",))

    assert section(after(answer), "Decisions") == "“Where should state live?” User: “In the token”"


@pytest.mark.parametrize(
    ("choice", "between", "reversal"),
    [
        ("Use Redis for sessions.", 0, "Actually, use Postgres instead."),
        ("Use Redis for sessions.", 2, "Switch sessions to Postgres, because ops will not run Redis."),
        ("会话就用 Redis。", 0, "改用 Postgres。"),
    ],
)
def test_a_change_of_mind_is_quoted_after_the_choice(choice, between, reversal):
    result = after(choice, agent("Done."), *chores(between), reversal, wrote("db.py"), agent("Done."))

    assert section(result, "Decisions") == f"User: {choice}\nUser: {reversal}"
    assert section(result, "Changed") == ""


@pytest.mark.parametrize(
    "later",
    [
        "Switch sessions to Postgres?",
        "Maybe switch sessions to Postgres.",
        "Vendor SDK\nSwitch sessions to Postgres.\nCopyright Vendor Inc.",
    ],
)
def test_a_doubt_or_a_paste_is_no_change_of_mind(later):
    result = after("Use Redis for sessions.", agent("Done."), *chores(1), later)

    assert section(result, "Decisions") == "User: Use Redis for sessions."


def test_a_decision_of_the_agents_is_never_left_without_the_users_later_words():
    decided = "The export format is CSV, because spreadsheets open it."
    reversal = "Switch the export to JSON Lines."
    other_choices = [f"Use tool{number}." for number in range(30)]
    result = after("Go on.", agent(f"Handoff: decided: {decided}"), reversal, *other_choices, *chores(70), budget=400)

    assert section(result, "Decisions").startswith(f"Agent: {decided}\nUser: {reversal}")


def test_the_later_choice_is_the_goal():
    choice = "Let's use semicolons as the separator."
    reversal = "Actually, use commas instead, because it wants commas."
    result = after(choice, wrote("a.py"), agent("Done."), reversal, wrote("a.py"), agent("Done."))

    assert result.of_kind("goal") == [reversal]
