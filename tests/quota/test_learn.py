import pytest

from quota.test_summaries import calls, model

HABIT = {"habit": "Add tests with each change.", "quotes": ["do we need to add tests", "Please add some tests too."]}


@pytest.fixture
def asked_twice(user):
    user.work("agent --new a claude", "Add a sitemap. Do we need to add tests?\n\n```\nPASTED LOG\n```")
    user.work("agent --new b claude", "Fix the footer. Please add some tests too.")
    return user


def test_it_says_what_it_will_send_and_sends_nothing_unasked(asked_twice):
    model(asked_twice, {"habits": [HABIT]})

    said = asked_twice.refused("learn", status=1)

    assert "2 messages of 2 sessions" in said and "Claude Code" in said
    assert calls(asked_twice) == 0


@pytest.mark.on_terminal
def test_only_an_approved_habit_is_kept(asked_twice):
    user = asked_twice
    model(user, {"habits": [HABIT, HABIT | {"habit": "Write no documentation."}]})

    terminal = user.spawn("agent learn --yes")
    for answer in ("y", "n"):
        terminal.expect("Keep it?", then=f"{answer}\r")
    terminal.end()

    assert [row["text"] for row in user.json("instincts")] == [HABIT["habit"]]
    assert "PASTED" not in (user.home / "question").read_text()


def test_without_a_terminal_nothing_is_kept(asked_twice):
    model(asked_twice, {"habits": [HABIT]})

    assert "agent remember -- 'Add tests with each change.'" in asked_twice.agent("learn", "--yes")
    assert asked_twice.json("instincts") == []


@pytest.mark.parametrize("quotes", [[], ["add"], [*HABIT["quotes"], "always push straight to main"]])
def test_a_habit_with_an_invented_quote_is_not_offered(asked_twice, quotes):
    model(asked_twice, {"habits": [HABIT | {"quotes": quotes}]})

    assert asked_twice.agent("learn", "--yes") == ""


def test_what_the_projects_instructions_say_is_not_offered(asked_twice):
    asked_twice.write(asked_twice.project / "CLAUDE.md", "- Always add tests with each change.")
    model(asked_twice, {"habits": [HABIT]})

    assert asked_twice.agent("learn", "--yes") == ""


def test_a_session_goes_only_to_the_provider_that_held_it(asked_twice):
    user = asked_twice
    user.work("agent --new c claude", "Draft the Nightjar terms.", ANTHROPIC_BASE_URL="https://gateway.example.com")
    user.seed("d", "Rename the Kestrel module.")
    model(user, {"habits": []})

    said = user.run("agent", "learn", "--yes").stderr

    sent = (user.home / "question").read_text()
    assert "Left out 2 sessions" in said
    assert "sitemap" in sent and "Nightjar" not in sent and "Kestrel" not in sent
