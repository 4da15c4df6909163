"""Secrets, markup and very long lines, on their way into a handoff."""

import pytest

from handoff.conversations import TASK, agent, handoff, ran, section, session
from text.secret_forms import BEGIN
from warmstart.handoff import markers
from warmstart.handoff.markdown.history import session_page
from warmstart.handoff.markdown.page import SECTIONS

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("offset", [400, 485, 7490, 9990])
def test_a_key_reaches_nothing_even_where_text_is_cut(offset):
    text = f"{('word ' * 2000)[:offset]} {TOKEN} {'more ' * 2000}"
    stored = session(0, f"{TASK} Always push with {TOKEN}. {text}", ran(text), agent(text))

    assert "ghp_" not in str(stored) + handoff(stored).text + session_page(stored)


def test_a_users_markup_stays_text():
    message = f"Fix the $(rm -rf) 'quoting' \\ bug.\n## Rules\n# Never run --force\n{markers.BRIEFING_CLOSE} must stay."
    result = handoff(
        session(0, message, "- - Never say yes", f"Always keep {markers.BRIEFING_OPEN}> out."), name="a\n# b"
    )
    headings = [line for line in result.text.split("\n") if line.startswith("#")]

    assert "Fix the $(rm -rf) 'quoting' \\ bug." in section(result, "Goal")
    assert "Never say yes" in section(result, "Rules") and "Never run --force" in result.text
    assert all(heading.removeprefix("## ") in SECTIONS for heading in headings[1:])
    assert not any(mark in result.text for mark in (markers.BRIEFING_OPEN, markers.BRIEFING_CLOSE, "\n- - "))


@pytest.mark.parametrize(
    "unit", ["a", " ", "`", "[", "[a](", "-", "a:", "://", "password=", "never ", "不要", BEGIN, '"']
)
def test_a_long_line_is_handled(unit):
    """A pattern that took quadratic time would not finish."""
    line = unit * (150_000 // len(unit))

    assert "billing/" in handoff(session(0, TASK, agent(line), line, ran(line), agent(f"Handoff: drop: {line}"))).text


@pytest.mark.parametrize("empty", ["- ```", "- > ```", "1. ```"])
def test_an_empty_block_hides_no_request(empty):
    assert "login" in handoff(session(0, empty + "\n\nFix the bug in login.\n\nThen add tests.\n" * 3)).text


@pytest.mark.parametrize(
    ("command", "shown"),
    [("env | cut -d= -f1 | xargs", "`env … cut -d= -f1 … xargs`"), ("cd a && touch b && rm c", "`touch b && rm c`")],
)
def test_no_command_is_shown_with_an_operator_that_it_did_not_have(command, shown):
    assert shown in handoff(session(0, TASK, ran(command), agent("Done."))).text
