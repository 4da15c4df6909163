"""`agent status` and `agent list`."""

import re
import sqlite3
import time
from contextlib import closing

import pytest
from rich.cells import cell_len

from support.seam import acting_as
from warmstart import adapters
from warmstart.adapters.routes import route_of
from warmstart.store import limits

ORDERS = "Paginate the orders endpoint."
LEFT = "Pages work. Next step: add the cursor."
DAY = 86400


@pytest.fixture
def busy(user):
    """One piece of finished work, and two that are open."""
    user.seed("badge", "Remove the Travis badge.")
    user.seed("api", ORDERS, reply=LEFT)
    user.seed("auth", reply="Signing works. Next step: rotate the keys.")
    return user


def test_list_has_open_work_first_and_counts_the_finished(busy):
    assert busy.agent("list").splitlines() == [
        "Work in ~/shop",
        "  auth  (main, claude, just now) current",
        "    Move login to signed cookies.",
        "    Left: rotate the keys",
        "  api  (main, claude, just now)",
        f"    {ORDERS}",
        "    Left: add the cursor",
        "  And 1 finished:  agent list --finished",
    ]
    assert busy.agent("list", "--finished").endswith(
        "  badge  (main, claude, just now, finished)\n    Remove the Travis badge.\n"
    )


@pytest.mark.parametrize("rest", ["Tax is still to do", "The docs are left to do", "Tests are still to do"])
def test_what_the_agent_says_is_left_keeps_the_work_open(user, rest):
    user.seed("checkout", "Add a checkout page.", reply=f"The page renders. {rest}.")

    assert f"Left: {rest}" in user.agent("list")


def test_open_work_and_a_running_session_have_two_words(busy):
    busy.start("agent --resume badge codex")

    rows = {row["name"]: (row["finished"], row["running"], row["open"]) for row in busy.json("list")}

    assert rows == {"badge": (False, True, True), "api": (False, False, False), "auth": (False, False, False)}
    assert "badge  (main, claude, just now, running)" in busy.agent("list")


def test_list_all_points_to_the_rest_only_if_there_is_any(busy):
    assert "agent list --all --finished" in busy.agent("list", "--all")

    busy.agent("rm", "badge", "--yes")

    assert "--finished" not in busy.agent("list", "--all")


def test_list_all_goes_on_past_a_project_that_cannot_be_read(busy):
    for name in ("blog", "newer"):
        busy.agent("note", "next", f"Write the {name}.", cwd=busy.repository(name))
    newer = next(path for path in busy.stored("project.json") if "/newer" in path.read_text())
    with closing(sqlite3.connect(newer.with_name("store.db"))) as database:
        database.execute("PRAGMA user_version = 99")

    done = busy.run("agent", "list", "--all", cwd=busy.home)

    assert re.findall(r"(?m)^~\S+", done.stdout) == ["~/blog", "~/shop"] and "Left: Write the blog" in done.stdout
    assert "Left out" in done.stderr and "newer warmstart" in done.stderr


def test_status_has_all_that_bears_on_a_launch(busy):
    busy.agent("remember", "Run ruff before committing.")
    busy.write(busy.project / "SOUL.md", "Be brief.")
    with acting_as(busy.env, busy.project) as home:
        account = limits.account_key(
            adapters.load("claude").logs_folder(), route_of("claude", [], ".", home.data).digests
        )
        limits.note_limit(home, "claude", account, time.time(), time.time() + 600)

    shown, found = busy.agent("status"), busy.json("status")

    assert len(shown.splitlines()) <= 24 and max(map(len, shown.splitlines())) <= 80
    assert re.search(r"(?s)on branch main.*latest work on this branch:\n  auth .*open work\n  api .*- Run ruff", shown)
    assert re.search(r"claude until .*in codex:  agent switch", shown) and "SOUL.md" in shown
    assert (found["continues"]["name"], found["finished"], found["limits"][0]["cli"]) == ("auth", 1, "claude")
    assert found["other_work"][0]["left"] == ["Next step: add the cursor."]
    assert [concern["command"] for concern in found["attention"]] == ["agent trust"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda user: None, "the latest work on this branch"),
        (lambda user: user.git("switch", "-qc", "next"), "it stopped on this commit, on main"),
        (lambda user: (user.git("switch", "-qc", "next"), user.commit()), "no work to go on with"),
        (lambda user: user.turn_clock(8 * DAY), "over 7 days old"),
        (lambda user: user.agent("done"), "no work to go on with"),
    ],
)
def test_status_names_the_work_that_a_launch_then_gets(user, change, reason):
    user.work("claude")
    change(user)

    found = user.json("status")

    assert reason in found["reason"]
    assert bool(found["continues"]) == ("# Handoff:" in user.peek("codex").briefing)


def test_status_outside_a_project_points_to_the_overview(user):
    assert re.search(r"(?s)not a project.*agent list --all", user.agent("status", cwd=user.home))
    assert user.json("status", cwd=user.home)["project"] is None and not (user.data / "store").exists()


def test_an_empty_project_says_how_to_begin(user):
    assert "agent import" in user.agent("status") and "agent import" in user.agent("list")


@pytest.mark.parametrize(
    ("variables", "command"),
    [({"WARMSTART": "off"}, "unset WARMSTART"), ({"WARMSTART_ENABLED": "false"}, "unset WARMSTART_ENABLED")],
)
def test_status_says_when_we_are_turned_off(busy, variables, command):
    found = busy.json("status", **variables)

    assert found["continues"] is None and [concern["command"] for concern in found["attention"]] == [command]


def test_status_outlives_a_damaged_store_and_bad_settings(busy):
    busy.stored("store.db")[0].write_bytes(b"x" * 5000)
    busy.write(busy.data / "config.toml", "budget = 'many'\n")

    shown = busy.agent("status")

    assert "auth" in shown and "damaged" in shown and "budget" in shown


def test_much_open_work_is_counted_and_not_listed(user):
    for number in range(14):
        user.seed(f"task-{number}", reply=LEFT)

    assert "And 2 more open:" in user.agent("list") and "And 10 more:" in user.agent("status")
    assert len(user.json("list")) == user.agent("list", "--finished").count("Left:") == 14


@pytest.mark.parametrize("columns", [30, 80])
@pytest.mark.parametrize("command", ["status", "list", "list --all"])
def test_wide_characters_fit_and_no_color_means_no_escapes(user, command, columns):
    user.seed("登录", "把登录改成签名的😀小甜饼" * 20, reply=f"Next step: {'轮换密钥' * 40}.")
    user.git("branch", "-m", "a-very-long-name-of-a-branch-" * 4)

    terminal = user.spawn(f"agent {command}", size=(24, columns), NO_COLOR="1")

    assert terminal.end() == 0 and "登录" in terminal.screen and "\x1b" not in terminal.screen
    assert max(map(cell_len, terminal.screen.splitlines())) <= columns
