"""A review's findings, and what is quoted after them."""

from functools import partial

import pytest

from handoff.conversations import (
    after,
    agent,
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


def tidying(count):
    """Exchanges that change files, and cite no finding."""
    return ["Carry on.", wrote("auth/cookies.py"), agent("Another part is in place.")] * count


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
def test_the_findings_are_followed_by_what_the_user_said_and_the_agent_answered(order):
    result = reviewed(order, wrote("a.py"), agent("Both are in."), *tidying(20))

    assert result.of_kind("finding") == NUMBERED
    assert f"{NUMBERED[-1]}\nUser: {order}\nAgent: Both are in." in section(result, "Progress")
    assert section(result, "Rules") == "Do not touch billing/."


@pytest.mark.parametrize(
    "lines",
    [
        ["fix 1-3", wrote("a.py"), agent("Done.")],
        ["Sort out whichever of those matter.", wrote("a.py"), agent("Done.")],
        ["arregla el primero", agent("Hecho.")],
        ["fix 1", wrote("a.py"), events.Limit],
        ["should we skip 2?", agent("No.")],
    ],
)
def test_no_finding_is_called_open_or_closed_once_something_has_followed(lines):
    result = reviewed(*lines)

    assert result.of_kind("finding") == NUMBERED
    assert "Open review findings" not in result.text and "since the review" in section(result, "Next")
    assert lines[0] in result.text


def test_a_later_message_about_a_finding_stays_with_the_findings():
    result = reviewed("fix 1", wrote("a.py"), agent("Done."), *tidying(2), "skip 4", agent("Skipped."), *tidying(20))

    assert "User: skip 4\nAgent: Skipped." in section(result, "Progress")


def test_findings_that_nobody_took_up_age_with_the_code():
    assert "check which findings still hold" in section(reviewed(*tidying(1)), "Next")
    assert reviewed(*tidying(3)).of_kind("finding") == []


def test_findings_never_outlast_the_answer_to_them():
    assert reviewed("fix 1", wrote("a.py"), agent("Done."), *tidying(60)).of_kind("finding") == []


def test_an_order_about_the_findings_is_no_aside():
    assert "Agent: As you say." in section(reviewed("skip 2 and 4", agent("As you say.")), "Where it stopped")


def test_another_review_loses_no_finding():
    result = reviewed("fix 1", wrote("a.py"), agent("Done."), "Review the README.", agent("1. It is too long."))

    assert result.of_kind("progress") == [f"From an earlier review: {text}" for text in NUMBERED]
    assert f"{NUMBERED[-1]}\nUser: fix 1\n" in section(result, "Progress")
