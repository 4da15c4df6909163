import time

import psutil
import pytest

from handoff.conversations import ROOT, agent, timed, wrote
from store.kills import killed_at_each_write
from support.user import TASK, until
from warmstart.handoff.session.record import Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.belonging import is_unrelated, stays_whatever_it_says

ORDERS = "Paginate the orders endpoint. Do not change the page size."
CSV = ("Add a CSV download to the invoices page.", "export.py", "Added it; `stream_rows` writes each invoice.")
CHINESE = ("给发票页面加一个导出表格的功能。", "export.py", "已经加好，按行写出发票。")


def session(prompt, file, reply="Done.", mode="dev"):
    events = timed([prompt, *([wrote(file)] if file else []), agent(reply)], 0)
    return Session("k", "CLI", extend(Record(), events, ROOT), mode)


@pytest.mark.parametrize(
    ("earlier", "later", "leaves"),
    [
        (CSV, ("Migrate the test suite from unittest to pytest.", "conftest.py"), True),
        (CSV, ("Fix the footer link on the home page.", "footer.py"), True),
        (CSV, ("New task: make it remember the sidebar width.", "sidebar.py"), True),
        (
            CSV,
            (
                "Show a cookie banner on each page until the visitor accepts, and write that down.",
                "banner.py",
                "Added it; the banner writes a row for each page.",
            ),
            True,
        ),
        (CHINESE, ("把登录流程改成短信验证码。", "login.py", "改好了。"), True),
        (CSV, ("The dates come out in US order, make them ISO.", "export.py"), False),
        (CSV, ("Dates must follow the regional calendar settings of each customer.", "export.py"), False),
        (CSV, ("Write unit tests covering the export.", "test_rows.py"), False),
        (CSV, ("Make it stream with gzip compression.", "gz.py"), False),
        (CSV, ("carry on", "other.py"), False),
        (CSV, ("Huge customers hit the gateway timeout overnight.", "jobs.py", "`stream_rows` is lazy now."), False),
        (CSV, ("How does the gateway limit request rates?", None), False),
        (CSV, ("Look for security holes, races and leaks.", "notes.md", "None.", "review"), False),
        (CHINESE, ("发票导出的日期格式改一下。", "dates.py", "改好了。"), False),
        (CHINESE, ("继续", "other.py", "好了。"), False),
    ],
)
def test_only_plainly_other_work_is_unrelated(earlier, later, leaves):
    new = session(*later)

    assert (not stays_whatever_it_says(new) and is_unrelated(new, [session(*earlier)])) == leaves


def names(user):
    return [row["name"] for row in user.json("list")]


@pytest.mark.parametrize("seen_midway", [False, True])
def test_unrelated_work_leaves_a_named_workstream_and_can_be_put_back(user, seen_midway):
    user.seed("auth")
    before = user.json("show")
    running = user.start("codex")
    if seen_midway:
        running.say("ok")
        assert [row["sessions"] for row in user.json("list")] == [2]
    running.say(ORDERS, edit="orders.py").quit()

    assert names(user) == ["paginate-orders-endpoint", "auth"] or seen_midway
    assert len(names(user)) == 2 and user.json("show", "auth")["goal"] == before["goal"]
    assert "billing" not in user.peek("claude").briefing and "Paginate" not in user.agent("search", "cookies")
    user.agent("move", "--to", "auth")
    assert names(user) == ["auth"] and len(user.json("show")["rules"]) == 2


def test_the_exit_line_tells_the_goal_from_a_later_request_within_it(user):
    def two_requests(running):
        return running.say(TASK, edit="auth.py").say("Also sign the logout cookie.", edit="auth.py")

    def tidy():
        user.agent("rm", "auth", "--yes", status=None)

    def seed():
        tidy()
        user.seed("auth")

    first = user.exit_line("agent --new auth claude", two_requests, tidy)
    later = user.exit_line(
        "claude", lambda running: running.say("Give the cookie an expiry too.", edit="work.py"), seed
    )

    assert "Goal: “Move login to signed cookies.”" in first
    assert "Latest request: “Give the cookie an expiry too.”" in later and "Goal:" not in later


def test_the_exit_line_says_what_was_learnt_and_decided(user):
    def tidy():
        user.agent("rm", "paginate-orders-endpoint", "--yes", status=None)

    user.seed("auth")

    message = f"{ORDERS} From now on never use tabs."
    line = user.exit_line("codex", lambda running: running.say(message, edit="orders.py"), tidy)

    assert "Remembered: “From now on never use tabs.”" in line
    assert "Goal: “Paginate the orders endpoint.” +1 rule: “Do not change the page size.”" in line
    user.run("sh", "-c", line.partition("If it is not:")[2])
    assert names(user) == ["auth"]


def test_a_chosen_workstream_takes_a_new_task(user):
    user.work("claude")
    user.agent("alias", "shop")

    user.work("agent --resume shop codex", "Translate the checkout labels into Dutch.", edit="nl.po")

    assert [row["sessions"] for row in user.json("list")] == [2]


@pytest.mark.parametrize("order", [1, -1])
def test_two_terminals_with_different_tasks_part_ways(user, order):
    both = [user.start("claude"), user.start("codex")]
    both[0].say(TASK, edit="cookies.py")
    both[1].say(ORDERS, edit="orders.py")
    for running in both[::order]:
        running.quit()

    rules = sorted(user.json("show", name)["rules"] for name in names(user))
    assert rules == [["Do not change the page size."], ["Do not touch billing/."]]


def test_what_is_done_is_given_only_when_asked_for(user):
    user.seed("orders", ORDERS)
    user.seed("auth")

    user.agent("done")

    assert [(row["name"], row["done"]) for row in user.json("list")] == [("orders", False), ("auth", True)]
    assert "billing" not in user.peek("codex").briefing
    assert "billing" in user.peek("agent --resume auth codex").briefing and "billing" in user.peek("codex").briefing


def test_done_during_a_session_outlasts_its_exit(user):
    user.start("agent --new auth claude").say(TASK).order("run", "agent done").say("Thanks.").quit()

    assert user.json("list")[0]["done"]


def test_a_session_is_moved_by_its_listed_id_and_back(user):
    user.seed("auth")
    user.seed("auth", ORDERS)
    before, first = user.json("show"), user.json("log", "--sessions")[-1]
    assert first["opening"] == TASK and first["id"] in user.agent("log")

    user.agent("move", first["id"], "--to", "cookies")

    assert "billing" not in user.agent("show", "auth") and "Paginate" not in user.agent("show", "cookies")
    assert [hit["name"] for hit in user.json("search", "billing")][:1] == ["cookies"]
    user.agent("move", first["session"], "--to", "auth")
    assert (
        names(user) == ["auth"] and user.json("show")["text"].partition("## ")[2] == before["text"].partition("## ")[2]
    )


def test_a_bad_move_changes_nothing(user):
    user.seed("auth")
    known = user.json("log", "--sessions")[0]["id"]
    running = user.start("agent --resume auth claude").say("Add key rotation.")

    assert "still running" in user.refused("move", "--to", "other", status=1)
    assert f"Did you mean {known}?" in user.refused("move", f"{known[:-1]}x", "--to", "other")
    assert "already" in user.refused("move", known, "--to", "auth") and "auth" in user.refused("done", "auht")
    running.quit()
    assert [(row["name"], row["sessions"], row["done"]) for row in user.json("list")] == [("auth", 2, False)]


def test_a_move_that_is_killed_leaves_the_session_in_one_place(user):
    user.seed("auth")
    user.seed("auth", ORDERS)

    for _ in killed_at_each_write(user, "move", "--to", "orders", stride=2):
        shown = "".join(str(user.json("show", name)["rules"]) for name in names(user))
        assert shown.count("page size") == 1 and len(user.stored("workstreams/*/history/*.md")) == 2


def test_a_moved_session_takes_its_branch_along(user):
    user.work("agent --new auth claude")
    user.git("switch", "-qc", "orders")
    user.work("agent --resume auth claude", ORDERS)

    user.agent("move", "--to", "orders")

    assert {row["name"]: row["branch"] for row in user.json("list")} == {"auth": "main", "orders": "orders"}


def test_only_a_standing_rule_becomes_an_instinct(user):
    for name in ("one", "two"):
        user.seed(name, f"{TASK} Don't commit yet. Never log addresses.")

    assert [row["text"] for row in user.json("instincts")] == ["Never log addresses."]


@pytest.mark.parametrize("quiet", ["", "on"])
def test_the_start_line_is_also_shown_inside_the_cli(user, quiet):
    user.seed("auth")

    notice = user.peek("claude", WARMSTART_QUIET=quiet).seen.get("notice")

    assert notice is None if quiet else "auth v1" in notice and "Goal: “Move login to signed cookies.”" in notice


@pytest.mark.parametrize("command", ["codex", "agent --new auth codex"])
@pytest.mark.on_terminal
def test_the_pane_has_the_clis_name(user, command):
    running = user.start(command).order("show", "x")

    assert psutil.Process(running.child.pid).cmdline()[0] == "codex"


@pytest.mark.parametrize("hidden", ["", "1"])
@pytest.mark.on_terminal
def test_a_session_resumed_without_hooks_is_captured_or_the_reason_is_given(user, hidden):
    log = user.past("claude", at=time.time() - 60)
    running = user.start(f"claude --resume {log.session}", STAND_IN_NO_HOOKS="1", STAND_IN_NO_SESSION_FILE=hidden)
    running.say("Never use MD5.").order("sleep", 2).quit()

    until(lambda: not user.processes())
    assert "hooks are off" in user.agent("doctor", status=None) if hidden else "MD5" in user.agent("show")


def test_an_old_unrelated_session_that_is_resumed_leaves_a_named_workstream_alone(user):
    log = user.past("claude", "Work out the salary bands for each office.", at=time.time() - 9 * 86400)
    user.work("agent --new auth claude", edit="cookies.py")

    user.start(f"claude --resume {log.session}").say("Add the Lisbon office.").quit()

    assert "salary" not in user.agent("show", "auth") and len(names(user)) == 2
