"""A session is placed for the time being while it runs, and for good when it ends."""

import pytest

from place.test_tasks import BUG, STATS

FOOTER = "Fix the footer link on the home page."
PAYROLL = "Rewrite the zebracorn payroll export to stream salary rows as CSV."


def sessions_by_name(user):
    return {row["name"]: row["sessions"] for row in user.json("list")}


def name_with(user, word):
    return next(row["name"] for row in user.json("list") if word in row["goal"])


def test_a_session_that_has_ended_keeps_its_workstream_when_it_is_resumed(user):
    session = user.start("claude").say(STATS, edit="stats.py", reply="Counters are in.")
    first = session.seen["session"]
    session.order("clear").say(BUG, edit="basket.py").order("clear")
    before = sessions_by_name(user)

    session.order("open", "resume", first).say("Does the checkout basket error count too? Fix it.", edit="basket.py")
    session.quit()

    assert sessions_by_name(user) == before
    assert len(before) == 2


def test_a_session_that_moves_on_leaves_nothing_in_the_work_that_held_it_for_a_while(user):
    user.work("claude", FOOTER, edit="footer.py")
    session = user.start("claude").say("Where does the zebracorn payroll export live?", reply="In payroll.py.")
    assert list(sessions_by_name(user).values()) == [2]
    session.say(PAYROLL, edit="payroll.py").quit()

    user.agent("rm", name_with(user, "zebracorn"), "--yes")

    stored = [path for path in (user.data / "store").rglob("*") if path.is_file()]
    assert not [path.name for path in stored if b"zebracorn" in path.read_bytes()]


def test_work_that_a_clear_ended_stays_removed(user):
    session = user.start("claude").say(PAYROLL, edit="payroll.py")
    log = session.log
    session.order("clear").say(BUG, edit="basket.py")

    user.agent("rm", name_with(user, "zebracorn"), "--yes")
    with open(log.path, "a") as file:
        file.write('{"type": "summary", "summary": "A late line"}\n')
    session.quit()

    assert len(user.json("list")) == 1


def test_work_that_the_exit_would_write_again_cannot_be_removed_before(user):
    session = user.start("codex", STAND_IN_NO_HOOKS="1").say(PAYROLL, edit="payroll.py")
    session.order("clear").say(BUG, edit="basket.py")

    assert "Quit that session first" in user.refused("rm", name_with(user, "zebracorn"), "--yes", status=1)


@pytest.mark.parametrize(
    ("request_", "file", "joins"),
    [(BUG, "basket.py", False), ("Back to the stats, and write a page on them for the manual.", "manual.md", True)],
)
def test_a_look_at_other_work_joins_it_only_if_the_session_is_about_it(user, request_, file, joins):
    user.work("agent --new stats claude", STATS, edit="stats.py")
    user.work("agent --new footer claude", FOOTER, edit="footer.py")

    session = user.start("claude").say(request_, reply="").order("shell", "agent show stats >/dev/null")
    session.order("edit", file).order("reply", "Done.").quit()

    assert sessions_by_name(user)["stats"] == 1 + joins
