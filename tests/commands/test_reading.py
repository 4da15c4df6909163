import json
import re

import pytest

from support.user import REPOSITORY, TASK, WARMSTART

SAMPLE = REPOSITORY / "tests/recorded/claude/auth-refactor.jsonl"
ORDERS = "Paginate the orders endpoint."


def test_list_all_spans_projects(user):
    user.seed("auth")
    other = user.repository("other")
    user.agent("note", "goal", ORDERS, cwd=other)

    assert len(user.json("list")) == 1
    assert {row["project"] for row in user.json("list", "--all")} == {str(user.project), str(other)}
    assert user.json("search", "--all", "paginate")[0]["project"] == str(other)


@pytest.mark.parametrize(("typed", "meant"), [("aut", "auth"), ("migr", "oauth-migration"), ("uath", "auth")])
def test_a_part_of_a_name_suggests_the_name_that_it_is_most_of(user, typed, meant):
    user.seed("auth")
    user.seed("oauth-migration")

    assert f"agent --resume {meant}\n" in user.refused("show", typed)


def test_show_any_version_or_one_field(user):
    user.seed("auth")
    user.agent("note", "rule", "Never use MD5.")

    assert user.agent("show", "--field", "Rules") == "Do not touch billing/.\nNever use MD5.\n"
    assert user.json("show", "AUTH", "--field", "goal") == ["Move login to signed cookies."]
    earlier = user.agent("show", "auth@1")
    assert earlier == user.agent("show", "@v1") and "MD5" not in earlier and "This is the latest" not in earlier


def test_log_says_what_changed_in_each_version(user):
    user.seed("auth")
    user.agent("note", "drop", "billing")

    latest, first = user.json("log")

    assert (latest["version"], latest["source"]) == (2, "agent note")
    assert (latest["removed"], latest["added"]) == (["rules: Do not touch billing/."], [])
    assert "goal: Move login to signed cookies." in first["added"]
    assert "\n- rules: Do not touch billing/.\n" in user.agent("log")


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        ("show auth-refator", "agent --resume auth-refactor"),
        ("show auth-refactor@9", "agent show auth-refactor@1"),
        ("show @latest", "they run from 1 to 1"),
        ("show --field rule", 'did you mean "rules"'),
        ("show ../../project.json", "no workstream named"),
        ("note gaol x", 'did you mean "goal"'),
        ("note drop unicorns", "no line of the handoff"),
        ("import no-such-thing", "neither a file nor"),
        ("refine --with clade", 'did you mean "claude"'),
    ],
)
def test_a_slip_gets_the_nearest_match(user, args, advice):
    user.seed("auth-refactor")

    assert advice in user.refused(*args.split())


def test_an_empty_project_says_how_to_begin(user):
    assert "agent import" in user.refused("show", status=1)
    assert user.json("list") == []
    assert not (user.data / "store").exists()


@pytest.mark.parametrize(
    "command", ["show", "list --finished", "status", "log", "search login", "show --briefing", "export", "show --json"]
)
def test_escape_sequences_never_reach_the_terminal(user, command):
    user.seed("auth", "Move \x1b]0;owned\x07login \x9b2J to \x1b[31m[bold]signed cookies.", "Done \x1b[2J \u202e.")

    terminal = user.spawn(f"agent {command}", NO_COLOR="1")

    assert terminal.end() == 0 and "[bold]signed" in terminal.screen
    assert not re.search("[\x1b\x07\x9b\u202e]", re.sub(r"\x1b\[[01]m", "", terminal.screen))


def test_a_narrow_terminal_keeps_names_whole_and_lines_short(user):
    user.seed("登录重构-auth", TASK.replace("login", "the whole of the login and the logout"))

    for command in ("list --finished", "status", "show"):
        terminal = user.spawn(f"agent {command}", size=(24, 40))
        assert terminal.end() == 0
        lines = re.sub(r"\x1b\[\d*m", "", terminal.screen).splitlines()
        assert "登录重构-auth" in terminal.screen and max(map(len, lines)) <= 40


def test_extract_needs_no_setup_and_stores_nothing(newcomer):
    text = newcomer.run(*WARMSTART, "extract", SAMPLE, LANG="C").stdout
    small = json.loads(newcomer.run(*WARMSTART, "extract", SAMPLE, "--budget", "200", "--json").stdout)

    assert "Do not change the login(user) signature" in text and "/home/dev/shop/auth/tokens.py" in text
    assert small["tokens"] <= 200 and small["goal"] == ["Refactor auth from server-side sessions to signed tokens."]
    assert not newcomer.data.exists()


@pytest.mark.parametrize("command", ["extract", "import"])
@pytest.mark.parametrize(
    ("content", "cause"), [("Dear diary\n", "not a transcript"), ('{"v": 9}\n', "unknown format"), ("", "is empty")]
)
def test_what_is_no_transcript_is_refused_and_changes_nothing(user, command, content, cause):
    user.seed("auth")

    assert cause in user.refused(command, user.write(user.home / "file.jsonl", content), status=1)
    assert [row["version"] for row in user.json("list")] == [1]


def test_a_damaged_line_is_skipped_and_counted(user):
    first, *rest = SAMPLE.read_text().splitlines(keepends=True)

    done = user.run("agent", "extract", user.write(user.home / "log.jsonl", "".join([first, '{"type": \n', *rest])))

    assert done.stderr == "Skipped 1 damaged line.\n" and "signed tokens" in done.stdout
