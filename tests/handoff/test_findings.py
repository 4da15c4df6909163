"""A review's findings, and what becomes of each."""

from functools import partial

import pytest

from handoff.conversations import (
    after,
    agent,
    chores,
    handoff,
    section,
    session,
    started,
    wrote,
)
from warmstart.handoff import events

FOUND = [
    "Digests are compared with `==`. That leaks timing.",
    "Expired cookies pass.",
    "The key is logged.",
    "No test covers logout.",
]
REVIEW = "I read the diff.\n\n" + "\n".join(f"{n}. {text}" for n, text in enumerate(FOUND, 1)) + "\n\nThat is all."
NUMBERED = [f"{n}. {text}" for n, text in enumerate(FOUND, 1)]


def reviewed(*lines, review=REVIEW):
    return handoff(started(), session(1, "Look at the diff.", agent(review), mode="review"), session(2, *lines))


def test_findings_arrive_whole_numbered_and_once():
    result = reviewed()

    assert result.of_kind("finding") == NUMBERED
    assert result.text.count("Expired cookies") == 1
    assert section(result, "Goal") == "Move login to signed cookies."
    assert "Open review findings: 1, 2, 3, 4." in section(result, "Next")


@pytest.mark.parametrize(
    "review",
    [
        "### 1. Weak digest\n\nIt leaks timing.\n\n### 2. No expiry\n\nOld ones pass.\n\nThat is all.",
        "1. Weak digest\n   It leaks timing.\n2. No expiry. Old ones pass.\n\nIn short:\n\n1. Digest\n2. Expiry",
        "- Weak digest. It leaks timing.\n- No expiry. Old ones pass.\n\nThat is all.",
    ],
)
def test_a_review_in_any_layout(review):
    first, second = reviewed(review=review).of_kind("finding")

    assert first.startswith("1. Weak digest") and first.endswith("It leaks timing.")
    assert second.startswith("2. No expiry") and second.endswith("Old ones pass.")


def test_a_review_that_was_asked_for_in_words_or_that_the_cli_logged():
    assert after("Review the diff.", agent(REVIEW)).of_kind("finding") == NUMBERED
    assert after("/review", *(partial(events.Finding, text=text) for text in FOUND)).of_kind("finding") == NUMBERED
    assert after("Address the review.", wrote("a.py"), agent(REVIEW)).of_kind("finding") == []
    assert after("Add a review form. Steps first.", agent(REVIEW)).of_kind("finding") == []


@pytest.mark.parametrize(
    "order", ["fix 1 and 3, leave 4 for later", "Fix 1, 3. Postpone 4.", "修复 1 和 3，4 以后再说"]
)
def test_findings_are_done_open_or_put_off(order):
    result = reviewed(order, wrote("a.py"), agent("Both are in."), *chores(4))

    assert result.of_kind("finding") == [
        NUMBERED[1],
        f"4. (put off by the user) {FOUND[3]}",
        "Done, at the user's request: 1, 3.",
    ]
    assert "Open review findings: 2." in section(result, "Next")
    assert section(result, "Rules") == "Do not touch billing/."


@pytest.mark.parametrize(
    ("lines", "still_open"),
    [
        (["fix 1-3", wrote("a.py"), agent("Done.")], "4"),
        (["fix 1 and skip 2", wrote("a.py"), agent("Done.")], "3, 4"),
        (["Fix all of the cookie findings", wrote("a.py"), agent("Done.")], ""),
        (["Fix all except 3.", wrote("a.py"), agent("Done.")], "3"),
        (["fix all but 3", wrote("a.py"), agent("Done.")], "3"),
        (["除了3都修一下", wrote("a.py"), agent("Done.")], "3"),
        (["fix 1", wrote("a.py"), agent("Done."), "revert that"], "1, 2, 3, 4"),
        (["fix 1 and 2", wrote("a.py"), agent("I couldn't fix 2: the fixture is broken.")], "2, 3, 4"),
        (["yes", wrote("a.py"), agent("Done.")], ""),
        (["fix 1 and 2", wrote("a.py"), agent("1 is in, but I could not fix 2.")], "2, 3, 4"),
        (["fix 1", wrote("a.py"), events.Limit], "1, 2, 3, 4"),
        (["fix 1", agent("Which way do you prefer?")], "1, 2, 3, 4"),
        (["should we skip 2?", agent("No.")], "1, 2, 3, 4"),
        (["Fix the cookie colour.", wrote("a.py"), agent("Done."), "yes", wrote("a.py"), agent("Done.")], "1, 2, 3, 4"),
    ],
)
def test_which_stay_open(lines, still_open):
    found = [text for text in reviewed(*lines).of_kind("next") if "review" in text]

    assert [text.partition(": ")[2].partition(".")[0] for text in found] == [still_open] * bool(still_open)


def test_findings_that_nobody_took_up_age_with_the_code():
    assert "check which still hold" in section(reviewed(*chores(1)), "Next")
    assert reviewed(*chores(3)).of_kind("finding") == []


def test_an_order_about_the_findings_is_no_aside():
    assert "Agent: As you say." in section(reviewed("skip 2 and 4", agent("As you say.")), "Where it stopped")


def test_another_review_loses_no_open_finding():
    result = reviewed("fix 1", wrote("a.py"), agent("Done."), "Review the README.", agent("1. It is too long."))

    assert result.of_kind("progress") == [f"From an earlier review: {text}" for text in FOUND[1:]]
