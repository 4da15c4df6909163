import pytest

from handoff.conversations import agent, handoff, ran, record, section, session, wrote


def after(*lines):
    return handoff(session(0, "Speed up search.", wrote("search.py"), agent("Added a cache."), *lines))


@pytest.mark.parametrize(
    "rule",
    [
        "Under no circumstances should you edit vendor/.",
        "hands off the CI config",
        "Please ask me before running any migration.",
        "I'll run the migration myself.",
        "no emojis in commit messages please",
        "We can't use server components.",
        "改表结构之前先问我。",
    ],
)
def test_rules_come_in_many_wordings(rule):
    assert section(after(rule, wrote("a.py"), agent("Understood, and I tidied the cache.")), "Rules") == rule


def test_what_the_agent_only_acknowledged_is_kept_in_any_language():
    rule = "No toques la carpeta billing, es de otro equipo."
    turns = (
        (f"Cambia el margen lateral {n} del botón.", wrote("a.css"), agent(f"El botón {n} tiene margen {n}."))
        for n in range(60)
    )

    result = after(rule, agent("Entendido."), *(line for turn in turns for line in turn))

    assert rule in section(result, "Decisions")


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("Forget what I said about the schema, and add an index.", False),
        ("Don't forget what I said about the schema.", True),
    ],
)
def test_a_rule_is_retracted_by_naming_its_subject(later, stands):
    rules = section(after("Do not touch the database schema. Never add an index on users.", later), "Rules")

    assert ("Do not touch the database schema." in rules) == stands and "Never add an index on users." in rules


def test_an_exception_stands_after_its_rule():
    result = after("Never add new dependencies.", agent("OK."), "You can add pandas after all.")

    assert section(result, "Rules") == "Never add new dependencies.\nYou can add pandas after all."


def test_a_corrected_goal_carries_its_correction():
    result = handoff(
        session(0, "Set the client timeout to 30 seconds.", agent("Done."), "Make that 60 seconds instead.")
    )

    assert "60 seconds" in section(result, "Goal")


def test_a_finished_task_gives_way_to_an_unrelated_one():
    result = after("Next, add an audit log for admin actions.", wrote("audit.py"), agent("I created the table."))

    assert section(result, "Goal") == "Next, add an audit log for admin actions.\nEarlier, answered: Speed up search."


@pytest.mark.parametrize("labels", [("A.", "B."), ("Option A:", "Option B:")])
def test_the_option_that_was_not_picked_is_left_out(labels):
    options = (
        f"{labels[0]} A token bucket in process memory.\n\n{labels[1]} A sliding window in Postgres.\n\nWhich one?"
    )

    result = after("We need rate limiting.", agent(options), "yes, go with B", wrote("limits.py"), agent("It is in."))

    assert "sliding window" in section(result, "Decisions") and "token bucket" not in result.text


def test_a_dead_end_is_history_and_no_next_step():
    attempt = "I tried raising the timeout, but it still fails because the temp dir is shared."

    result = after(
        "Fix the flaky upload test.", wrote("t.py"), agent(attempt), "try again", wrote("t.py"), agent("Fixed.")
    )

    assert f"Failed: {attempt}" in section(result, "Progress") and not section(result, "Next")


def test_a_claim_that_the_user_refuted_is_marked():
    result = after("Fix the crash on empty input.", wrote("a.py"), agent("The crash is gone."), "It still crashes.")

    assert "Tried, and the user objected: The crash is gone." in section(result, "Progress")


def test_reaching_the_goal_is_reported_even_in_the_goals_words():
    result = handoff(
        session(0, "Move the event store to SQLite.", wrote("a.py"), agent("Moved the event store to SQLite."))
    )

    assert section(result, "Progress") == "Agent: Moved the event store to SQLite."


@pytest.mark.parametrize(("status", "branch"), [(0, "fix/login"), (128, "main")])
def test_the_branch_follows_the_agents_own_switch(status, branch):
    assert record("Fix login.", ran("git fetch && git switch -c fix/login", status)).branch == branch
