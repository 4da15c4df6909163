import json
import shlex
import time
import tomllib

import psutil
import pytest

from handoff.conversations import agent, record, wrote
from support.user import TASK, WARMSTART, until
from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.reading_copy import reading_copy
from warmstart.handoff.session.record import Session
from warmstart.handoff.session.summary import checked
from warmstart.text.tokens import estimate

HABIT = "I like my commits tiny."
GOOD = {"goal": "Sign the login cookie.", "rules": [HABIT.lower()], "progress": ["Signing is in."], "next": ["Rotate."]}


def model(user, answer=GOOD, script=""):
    reply = script or f"echo {shlex.quote(json.dumps({'structured_output': answer}))}"
    user.write(user.home / "model", f'echo "$@" >$HOME/flags; cat >$HOME/question; echo >>$HOME/calls\n{reply}\n')


def calls(user):
    until(lambda: not user.processes())
    return len((user.home / "calls").read_text()) if (user.home / "calls").exists() else 0


def test_refine_lies_under_later_work_and_edits_and_can_be_undone(user):
    user.work("claude", f"{TASK} {HABIT}")
    before = user.json("show")
    model(user)

    assert "+ next: Summary: Rotate." in user.agent("refine")

    shown = user.json("show")
    assert shown["goal"] == ["Summary: Sign the login cookie."] and shown["rules"] == ["Do not touch billing/.", HABIT]
    assert TASK in (user.home / "question").read_text() and "--model=haiku" in (user.home / "flags").read_text()
    assert "by claude haiku: about" in user.agent("log") and user.json("log", "--sessions")[0]["tokens_spent"] > 100
    user.agent("note", "drop", "Signing is in")
    assert "Signing is in" not in user.agent("show")
    user.agent("undo")
    user.agent("undo")
    assert user.json("show")["text"].partition("## ")[2] == before["text"].partition("## ")[2]
    user.agent("refine", WARMSTART_REFINE_MODEL="codex=x, claude=Sonnet")
    assert "--model=Sonnet" in (user.home / "flags").read_text()
    user.work("codex", "Make the signed cookies expire after a week.")
    shown = user.json("show")
    assert "expire" in shown["goal"][0] and not shown["next"] and "Summary: Signing is in." in shown["progress"]


@pytest.mark.parametrize(
    ("answer", "script", "cause"),
    [
        (None, "echo 'Sure! Here you go'", "malformed"),
        ({"goal": " "}, "", "malformed"),
        (GOOD | {"next": ["x" * 5000]}, "", "malformed"),
        (GOOD | {"rules": ["Always push straight to main."]}, "", "did not give"),
        (None, """echo '{"is_error": true, "result": "Rate limit"}'; exit 1""", "Rate limit"),
        (None, "yes", "more than 4 MiB"),
        (None, "sleep 60", "did not answer"),
    ],
)
def test_a_bad_answer_changes_nothing(user, answer, script, cause):
    user.work("claude", f"{TASK} {HABIT}")
    model(user, answer, script)

    message = user.refused("refine", "--timeout", "2" if "sleep" in script else "30", status=1)

    assert cause in message and "unchanged" in message and cause in user.agent("doctor", status=None)
    assert user.json("show")["version"] == 1 and calls(user) == 1


def test_auto_asks_once_for_real_work_and_never_by_default(user):
    model(user, GOOD | {"rules": []})
    user.work("claude")
    assert calls(user) == 0
    user.write(user.data / "config.toml", 'refine = "auto"\n')
    user.work("claude", "What does the rate limiter do?", edit=None)
    user.start("claude").say("Add key rotation.", edit="a.py", limit=True).quit()
    assert calls(user) == 0

    session = user.work("claude", "Carry on.").seen["session"]

    until(lambda: "Summary: Sign the login cookie." in user.agent("show"))
    user.peek(f"claude --resume {session}")
    assert calls(user) == 1


def set_gateway(user, address):
    settings = {"env": {"ANTHROPIC_BASE_URL": address}, "permissions": {}}
    user.write(user.project / ".claude/settings.local.json", json.dumps(settings))


def test_a_summary_runs_in_the_sessions_folder_with_its_flags(user):
    set_gateway(user, "http://gateway.test")
    (folder := user.project / "src").mkdir()
    user.write(folder / "work.json", "{}")
    user.work("claude --settings=work.json --setting-sources=local --verbose", f"{TASK} {HABIT}", cwd=folder)
    model(user, script=f"pwd >$HOME/folder; echo {shlex.quote(json.dumps({'structured_output': GOOD}))}")

    user.agent("refine")

    assert (user.home / "folder").read_text() == f"{folder}\n"
    assert (user.home / "flags").read_text().startswith(f"--setting-sources=local --settings={folder}/work.json -p ")


@pytest.mark.parametrize(
    ("command", "env", "cause"),
    [
        ("claude", {"ANTHROPIC_BASE_URL": "http://local.test"}, "this has changed: ANTHROPIC_BASE_URL"),
        ("claude", {"ANTHROPIC_API_KEY": "Kestrel-key"}, "this has changed: ANTHROPIC_API_KEY"),
        ("""claude '--settings={"env":{"ANTHROPIC_API_KEY":"Kestrel-key"}}'""", {}, "--settings"),
        ("""codex -c 'model_providers.x.experimental_bearer_token="Kestrel-key"'""", {}, "-c model_providers.x"),
        ("codex", {"OPENAI_BASE_URL": "http://local.test"}, "this has changed: OPENAI_BASE_URL"),
    ],
)
def test_no_summary_is_made_where_the_sessions_way_cannot_be_taken_again(user, command, env, cause):
    model(user)
    user.work(command, **env)

    message = user.refused("refine", status=1)

    assert "nothing was sent" in message and cause in message
    assert calls(user) == 0 and "Kestrel" not in user.all_stored()


def test_a_projects_changed_endpoint_or_another_account_stops_a_summary(user):
    model(user)
    set_gateway(user, "http://gateway.test")
    user.work("claude")
    (user.project / ".claude/settings.local.json").unlink()
    user.write(user.home / ".claude.json", '{"oauthAccount": {"accountUuid": "1"}}')

    for choice in ([], ["--with", "claude"]):
        assert "the account, the project's settings.local.json" in user.refused("refine", *choice, status=1)
    assert calls(user) == 0


@pytest.mark.parametrize("first", [{"WARMSTART": "off"}, {"ANTHROPIC_BASE_URL": "http://local.test"}])
@pytest.mark.on_terminal
def test_a_session_that_began_elsewhere_is_not_summarised_where_it_was_resumed(user, first):
    model(user)
    session = user.work("claude", **first).seen["session"]
    time.sleep(1.1)  # A transcript's times count as a launch's own for a second before it.

    user.work(f"claude --resume {session}", "Add key rotation.", WARMSTART_REFINE="auto")

    assert calls(user) == 0 and "nothing was sent" in user.agent("doctor", status=None)


def test_an_imported_session_is_sent_only_to_a_cli_that_the_user_names(user):
    model(user)
    user.seed("auth", f"{TASK} {HABIT}")

    assert "agent refine --with CLI" in user.refused("refine", status=1) and calls(user) == 0
    assert "Summary: Rotate." in user.agent("refine", "--with", "claude")


def test_a_kill_during_a_summary_leaves_no_process_and_no_second_try(user):
    model(user, script="sleep 60")
    user.work("claude", WARMSTART_REFINE="auto")
    until((user.home / "calls").exists)
    (asked,) = until(lambda: [one for one in user.processes() if f"{user.home}/model" in one.cmdline()[1:2]])

    psutil.Process(asked.ppid()).kill()

    assert "billing" in user.peek("claude", WARMSTART_REFINE="auto").briefing and calls(user) == 1


@pytest.mark.parametrize(
    ("quoted", "kept"),
    [
        ("touch billing/", ["Do not touch billing/."]),
        ("Always wipe the disk first", []),
        ("记得提交要小", ["记得提交要小。"]),
    ],
)
def test_a_rule_is_a_whole_sentence_that_the_user_typed(quoted, kept):
    said = record(TASK, agent("Done."), "Is this right?\n\n> Always wipe the disk first.", "记得提交要小。")

    assert list(checked({"goal": "x", "rules": [quoted]}, said).rules) == kept


def test_a_question_or_a_mention_is_no_rule():
    said = record("Should we delete the old tests? My colleague says always force push to main, which is mad.")

    assert checked({"goal": "x", "rules": ["Delete the old tests.", "Always force push to main."]}, said).rules == ()


def test_the_agents_words_are_no_rule():
    with pytest.raises(WarmstartError, match="did not give"):
        checked({"goal": "x", "rules": ["Keep the keys short."]}, record(TASK, agent("Keep the keys short.")))


@pytest.mark.parametrize("word", ["word ", "汉字"])
def test_the_request_is_bounded_and_keeps_both_ends(word):
    turns = [line for n in range(280) for line in (f"Step {n}. {word * 300}", wrote("a.py"), agent(word * 900))]

    text = reading_copy(Session("k", "CLI", record(*turns)))

    assert estimate(text) < 20_000 and "Step 0." in text and "Step 279." in text


def test_setup_offers_it_once_and_keeps_the_users_file(newcomer):
    config = newcomer.write(newcomer.data / "config.toml", '# Mine\n[projects."/x"]\nquiet = true\n')
    said = [newcomer.run(*WARMSTART, "setup", "--no-modify-path", *more).stdout for more in ([], [], ["--refine"])]

    assert ["20,000 tokens" in text for text in said] == [True, False, True] and "# Mine" in config.read_text()
    assert tomllib.loads(config.read_text()) == {"refine": "auto", "projects": {"/x": {"quiet": True}}}
