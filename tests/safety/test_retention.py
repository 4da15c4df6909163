import pytest

from support.user import until

DAY = 86400


def add_idle(user, word="idle", **options):
    user.agent("import", user.past("codex", f"Rewrite {word} module.", **options).path, **options)
    return f"rewrite-{word}-module"


def work(user, **options):
    """Returns all that the user was told, by that exit or by the next launch."""
    screen = user.work("agent --new= claude", "Paginate orders.", **options).screen
    until(lambda: not user.processes())
    return screen + user.peek("agent --new= claude", WARMSTART_RETENTION="0").screen


def names(user, **options):
    return {row["name"] for row in user.json("list", **options)}


def test_nothing_is_removed_by_default(user):
    idle = add_idle(user)
    user.turn_clock(200 * DAY)

    work(user)

    assert idle in names(user)


def test_it_takes_only_unnamed_work_that_nobody_opened_and_says_so(user):
    user.seed("named")
    idle, shown, resumed, running = (add_idle(user, word) for word in ("idle", "shown", "resumed", "running"))
    user.start(f"agent --resume {running} claude", WARMSTART_HANDSHAKE="off")
    user.turn_clock(20 * DAY)
    user.agent("show", shown)
    user.peek(f"agent --resume {resumed} claude", WARMSTART_HANDSHAKE="off")
    user.turn_clock(11 * DAY)

    screen = user.work("agent --new next claude", WARMSTART_RETENTION="30").screen
    until(lambda: idle not in names(user))
    screen += user.peek("claude").screen

    assert names(user) == {"named", shown, resumed, running, "next"}
    assert screen.count(f"removed {idle}: unnamed, and idle for over 30 days") == 1
    assert len(list(user.home.rglob("rollout-*"))) == 4


def test_the_clock_alone_removes_nothing(user):
    idle = add_idle(user)
    user.turn_clock(100 * DAY)

    user.peek("claude", WARMSTART_RETENTION="30")
    until(lambda: not user.processes())

    assert idle in names(user, WARMSTART_RETENTION="30")


@pytest.mark.parametrize("days", [400, 3650])
def test_a_year_away_or_a_clock_years_ahead_removes_nothing(user, days):
    idle = add_idle(user)
    user.turn_clock(days * DAY)

    assert "removed" not in work(user, WARMSTART_RETENTION="30") and idle in names(user)


def test_it_reaches_no_other_project_whatever_became_of_its_checkout(user):
    blog = user.repository("blog")
    user.run("git", "worktree", "add", "-q", "../tree", cwd=blog)
    add_idle(user, cwd=user.home / "tree")
    ours = add_idle(user, "own")
    user.run("git", "worktree", "remove", "../tree", cwd=blog)
    user.write(user.data / "config.toml", 'retention = 1\n[projects."~/blog"]\nretention = 0\n')
    user.turn_clock(5 * DAY)

    assert f"removed {ours}" in work(user)
    work(user, cwd=blog)

    assert "tree" in names(user, cwd=blog)


def test_a_subfolders_setting_does_not_prune_the_whole_project(user):
    idle = add_idle(user)
    (user.project / "scratch").mkdir()
    user.write(user.data / "config.toml", '[projects."~/shop/scratch"]\nretention = 1\n')
    user.turn_clock(5 * DAY)

    work(user, cwd=user.project / "scratch")

    assert idle in names(user)
