"""Each conversation starts from now, and tasks stay apart."""

import fcntl
import json
import signal
import time

import pytest

from support import seam
from support.user import until
from warmstart.briefing.openness import Branches
from warmstart.store.project import Project

STATS = "Add hit and miss statistics to the cache classes."
LEFT = "The counters are in.\n\nNext steps:\n1. Count expirations.\n2. Add a reset."
BUG = "Checkout crashes on an empty basket, give it a clear error. Don't touch the tests."
COMMIT = "git add -A && git commit -qm Done"
EACH_CLI = pytest.mark.parametrize("cli", ["claude", "codex"])


def part(briefing, heading):
    return briefing.rpartition(f"## {heading}\n")[2].partition("\n\n")[0] if f"## {heading}\n" in briefing else ""


def finish(session, prompt, file, reply="Done, and committed."):
    return session.say(prompt, edit=file, reply="").order("shell", COMMIT).order("reply", reply)


def done(user, prompt, file, reply="Done, and committed.", command="claude", **options):
    return finish(user.start(command, **options), prompt, file, reply).quit()


def goals(user):
    return {row["goal"]: row["sessions"] for row in user.json("list")}


@EACH_CLI
def test_a_clear_is_briefed_with_the_session_that_it_ended(user, cli):
    user.work(cli, "Fix the footer link on the home page.", edit="footer.py")

    session = user.start(cli).say(f"{STATS} Never count twice.", edit="stats.py", reply=LEFT).order("clear")

    assert session.briefing.count("## Goal") == 1 and "statistics" in part(session.briefing, "Goal")
    assert "Never count twice." in part(session.briefing, "Rules") and "footer" in part(session.briefing, "Other work")
    assert "statistics" in session.seen["notice"]


def test_the_system_prompt_is_used_only_until_the_hook_has_run(user):
    first = user.work("claude")
    second = user.work("claude", "Carry on.")

    assert "Mode: dev" in first.seen["system"] and second.seen["args"] == [] and "billing" in second.briefing


@pytest.mark.on_terminal
def test_after_a_session_that_the_hook_missed_the_system_prompt_is_back(user):
    user.work("claude")
    missed = user.start("claude", STAND_IN_NO_HOOKS="1").say("Carry on.", edit="a.py").order("sleep", 2).quit()
    until(lambda: not user.processes())

    later = user.peek("claude", STAND_IN_NO_HOOKS="1")

    assert "billing" in later.seen["system"] and "did not run our hook" in missed.screen + later.screen


def test_settings_that_turn_hooks_off_cost_no_briefing(user):
    user.work("claude")
    user.write(user.project / ".claude/settings.local.json", json.dumps({"disableAllHooks": True}))

    briefing = user.peek("claude", STAND_IN_NO_HOOKS="1").briefing

    assert "billing" in briefing and "agent show --briefing" in briefing


def test_a_chosen_mode_stays_in_the_system_prompt(user):
    user.work("claude")

    session = user.start("claude-review").order("clear")

    assert "Mode: review" in session.seen["system"] and "billing" not in session.seen["system"]
    assert session.briefing.count("Mode: review") == 1 and "billing" in session.briefing


def test_a_briefing_that_cannot_be_taken_out_is_said_to_be_replaced(user):
    user.work("claude")

    session = user.start("claude", WARMSTART_INJECT="system").say(STATS, edit="stats.py").order("clear")

    assert "billing" in session.seen["system"] and session.briefing.count("Mode: dev") == 1
    assert "replaces the handoff" in session.seen["added"][0] and "statistics" in part(session.briefing, "Goal")


def test_an_interruption_loses_nothing_and_its_rules_bind_nothing(user):
    done(user, STATS, "stats.py", LEFT)
    done(user, BUG, "basket.py")

    briefing = user.peek("codex").briefing

    assert f", open): {STATS} Left: Count expirations; Add a reset" in part(briefing, "Other work")
    assert not part(briefing, "Rules") and "(for that task only) Don't touch the tests." in briefing
    assert briefing.count("touch the tests") == 1 and "touch the tests" in part(user.agent("show"), "Rules")


@pytest.mark.parametrize(
    ("steps", "is_open"),
    [
        ([("shell", COMMIT), ("reply", "Done. Let me know if you want more.")], False),
        ([("reply", "Done.")], True),
        ([("reply", "Done."), ("run", COMMIT)], False),
        ([("shell", COMMIT), ("reply", "Done. Shall I also log the errors?")], True),
        ([("shell", COMMIT), ("reply", "Done. The docs are not updated yet.")], True),
        ([("shell", COMMIT)], True),
    ],
)
def test_work_is_open_while_something_is_cut_off_uncommitted_asked_or_left(user, steps, is_open):
    session = user.start("claude").say(BUG, edit="basket.py", reply="")
    for step in steps:
        session.order(*step)
    session.quit()

    assert bool(part(user.peek("claude").briefing, "Rules")) == is_open


def test_finished_work_is_short_unless_it_is_asked_for(user):
    reply = " ".join(f"Module {number} now checks the basket." for number in range(80))
    session = user.start("claude")
    for number in range(8):
        finish(session, f"{BUG} Also in view{number}.", "basket.py", reply)
    session.quit()

    sizes = [
        user.json("show", *name, "--briefing")["parts"][-1]["tokens"] for name in ([], [user.json("show")["name"]])
    ]

    assert sizes[0] < 680 and sizes[1] > 1200


def test_a_session_joins_older_work_by_its_words_and_files_or_by_the_agents_lookup(user):
    done(user, STATS, "stats.py", LEFT)
    done(user, BUG, "basket.py")
    done(user, "Back to the cache statistics, please.", "stats.py")
    done(user, "Translate the footer into German.", "de.po")
    session = user.start("claude").say("ok, the other thing", reply="")
    session.order("shell", "agent show checkout-crashes-empty-basket").order("edit", "views.py").quit()

    assert sorted(goals(user).values()) == [1, 2, 2]


def test_a_look_at_other_work_late_in_a_session_moves_nothing(user):
    done(user, STATS, "stats.py", command="agent --new stats claude")
    session = user.start("claude").say(BUG, edit="basket.py").order("edit", "views.py").order("edit", "urls.py")
    session.order("shell", "agent show stats").order("edit", "basket.py").quit()

    assert list(goals(user).values()) == [1, 1]


def test_only_the_first_session_of_a_launch_is_the_chosen_workstreams(user):
    done(user, STATS, "stats.py", command="agent --new stats claude")

    session = user.start("agent --resume stats claude").say("Translate the footer into German.", edit="de.po")
    session.order("clear").say(BUG, edit="basket.py").quit()

    assert [(row["name"] == "stats", row["sessions"]) for row in user.json("list")] == [(False, 1), (True, 2)]


def test_each_session_of_a_launch_keeps_its_own_branch_and_time(user):
    session = finish(user.start("claude"), STATS, "stats.py").order("clear").order("run", "git switch -qc basket")
    finish(session, BUG, "basket.py").quit()

    assert [(row["name"], row["branch"], row["version"]) for row in user.json("list")] == [
        ("basket", "basket", 1),
        ("add-hit-miss-statistics", "main", 1),
    ]


def test_two_terminals_in_one_folder_each_go_on_with_their_own_work(user):
    one, other = user.start("claude"), user.start("codex")
    one.say(STATS, edit="stats.py")
    other.say(BUG, edit="basket.py")
    user.agent("list")

    briefing = one.order("clear").briefing

    assert "statistics" in part(briefing, "Goal") and "running in another terminal): Checkout" in briefing


def test_two_clears_at_once_give_the_same_work_and_store_nothing_twice(user):
    user.peek("claude")
    session = user.start("claude").say(STATS, edit="stats.py").order("clear").order("clear")

    assert "statistics" in part(session.briefing, "Goal")
    session.quit()
    assert [(row["sessions"], row["version"]) for row in user.json("list")] == [(1, 1)]


def test_the_end_of_a_log_that_comes_after_the_clear_is_saved_too(user):
    session = user.start("claude").say(STATS, edit="stats.py", reply="")
    ended = session.log
    session.order("clear")
    ended.reply("The counters are in place.")
    session.quit()

    assert "counters are in place" in user.agent("show")


@pytest.mark.on_terminal
def test_a_hook_waits_two_seconds_at_most_and_says_that_it_is_behind(user):
    user.work("claude")
    until(lambda: not user.processes())
    session = user.start("claude").say(STATS, edit="stats.py")
    with user.stored("lock")[0].open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        session.order("clear")

    assert "still being saved" in session.briefing and "billing" in session.briefing


def test_a_conversation_in_another_project_gets_none_of_this_ones_work(user):
    user.work("claude")
    done(user, STATS, "stats.py")

    session = user.start("claude").order("cd", str(user.repository("blog"))).order("clear")

    assert "Mode: dev" in session.briefing and "cookies" not in session.briefing and "statis" not in session.briefing


def test_a_session_resumed_in_another_project_mixes_neither(user):
    blog = user.repository("blog")
    session = user.work("claude").seen["session"]
    user.work("claude", STATS, cwd=blog)
    time.sleep(1.1)  # A transcript's times count as a launch's own for a second before it.

    resumed = user.work(f"claude --resume {session}", "Add rotation of the keys.", cwd=blog)

    assert "statistics" not in resumed.briefing and "rotation" in user.agent("show")
    assert "cookies" not in user.peek("claude", cwd=blog).briefing


def test_a_new_worktree_and_another_package_take_nothing_over(user):
    for package in ("api", "web"):
        user.write(user.project / package / "package.json", "{}")
    user.work("claude", STATS, cwd=user.project / "api")
    user.work("claude", BUG, cwd=user.project / "web")
    user.git("worktree", "add", "-qb", "docs", user.home / "docs")

    assert "statistics" in part(user.peek("claude", cwd=user.project / "api").briefing, "Goal")
    elsewhere = user.peek("claude", cwd=user.home / "docs").briefing
    assert "# Handoff" not in elsewhere and "on main, in api/" in part(elsewhere, "Other work")


def test_work_whose_branch_was_merged_and_deleted_is_not_open(user):
    user.git("switch", "-qc", "stats")
    done(user, STATS, "stats.py", LEFT)
    user.run("sh", "-ec", "git switch -q main; git merge -q --no-ff -m Merge stats; git branch -qd stats")

    assert "merged and deleted" in user.agent("list", "--finished")
    assert "branch merged and deleted): Add hit" in part(briefing := user.peek("claude").briefing, "Other work")
    assert "Left:" not in briefing


def test_edits_that_the_user_took_back_are_not_shown_as_in_place(user):
    user.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z")
    user.git("commit", "-q", "--amend", "--allow-empty", "--reset-author", "-m", "Start")
    session = user.start("claude").say(STATS, edit="stats.py").order("run", "rm stats.py")
    session.say("I reverted that, it was too slow.", reply="Understood.").quit()

    shown = user.agent("show")

    assert "edits to stats.py are not in place" in part(shown, "Changed") and "I reverted that" in shown


def test_open_work_is_listed_first_and_the_latest_always(user):
    subjects = ["sitemap crawler", "German footer", "feed dates", "print stylesheet", "image library", "search box"]
    done(user, STATS, "stats.py", LEFT)
    for number, subject in enumerate([*subjects, "dark theme", "mail digest"]):
        done(user, f"Repair the broken{number} {subject}.", f"{number}.py", f"Mended{number}.")

    lines = part(user.peek("claude").briefing, "Other work").splitlines()

    assert len(lines) == 7 and "statistics" in lines[0] and "dark theme" in lines[1] and "agent show NAME" in lines[6]


@pytest.mark.on_terminal
@pytest.mark.parametrize("fate", [None, signal.SIGKILL, signal.SIGSTOP])
def test_a_clear_is_briefed_whether_or_not_the_watcher_can_answer(user, fate):
    user.work("claude")
    until(lambda: not user.processes())
    session = user.start("claude")
    until(lambda: list(user.home.glob("warmstart-*/hook")))
    watcher = next(process for process in user.processes() if process.net_connections("unix"))
    if fate:
        watcher.send_signal(fate)

    assert "billing" in session.order("clear").briefing and len(session.seen["hooks"]) == 2
    if not fate:
        session.quit()
        until(lambda: not list(user.home.glob("warmstart-*")))


def test_a_conversation_in_another_project_gets_none_of_this_ones_instincts(user):
    user.work("claude")
    user.agent("remember", "Deploy shop only through the bastion.")
    user.agent("remember", "--global", "Answer in English.")
    session = user.start("claude").say("Carry on.", edit="a.py")

    session.order("cd", str(user.repository("blog"))).order("clear")

    assert "Answer in English." in session.briefing
    assert "bastion" not in session.briefing


def test_a_clear_gets_the_users_layers_as_they_are_now(user):
    user.write(user.data / "rules/a.md", "Use tabs.")
    user.work("claude")
    session = user.start("claude").say("Carry on.", edit="a.py")

    user.write(user.data / "rules/a.md", "Use spaces.")
    user.write(user.data / "rules/b.md", "Wrap at 80.")
    session.order("clear")

    assert [session.briefing.count(text) for text in ("Use tabs.", "Use spaces.", "Wrap at 80.")] == [0, 1, 1]


def test_past_the_deadline_git_is_not_asked_how_a_branch_went(user):
    user.git("checkout", "-qb", "stats")
    done(user, STATS, "stats.py")
    user.git("checkout", "-q", "main")
    user.git("branch", "-D", "stats")

    with seam.acting_as(user.env, user.project) as home:
        project = Project(home, str(user.project))
        card = project.recent.cards[0]
        assert (Branches(project).fate_of(card), Branches(project, deadline=0).fate_of(card)) == ("deleted", "gone")


@pytest.mark.parametrize(
    ("opening", "stays"),
    [
        ("Carry on. Never import legacy_tokens.", True),
        ("Always quote the shell variables. Keep going.", True),
        ("Please continue. Don't use Redis or Memcached.", True),
        ("Never import legacy_tokens. Add a sitemap to the blog.", False),
    ],
)
def test_going_on_with_a_new_rule_is_the_same_work(user, opening, stays):
    user.work("claude", STATS, edit="stats.py")

    user.work("codex", opening, edit="other.py")

    assert len(user.json("list")) == (1 if stays else 2)
