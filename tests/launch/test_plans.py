"""A launch carries out a plan that was prepared earlier, but never one that is out of date."""

import json

import pytest

from support import seam
from warmstart.launcher import prepared
from warmstart.launcher.request import Request


def kept(user, cli="claude", **env):
    with seam.acting_as(user.env | env, user.project) as home:
        request = Request(cli, str(user.real / cli))
        return prepared.kept_plan(home, request.order(home, request.invocation(home)))


@pytest.fixture
def ready(user):
    """With the briefing in the system prompt, so that the plan has all of it."""
    user.env["WARMSTART_INJECT"] = "system"
    user.write(user.data / "rules/style.md", "Be brief.")
    user.work("claude")
    user.peek("claude")
    assert "billing" in kept(user)["system"]
    return user


CHANGES = {
    "an edit": lambda user: user.agent("note", "rule", "Quote every cell"),
    "an instinct": lambda user: user.agent("remember", "--global", "Quote every cell"),
    "a setting": lambda user: user.write(user.data / "config.toml", "budget = 300"),
    "a variable": lambda user: user.env.update(WARMSTART_NOTES="off"),
    "a new layer": lambda user: user.write(user.data / "soul.MD", "Be kind."),
    "a changed layer": lambda user: user.write(user.data / "rules/style.md", "Be terse."),
    "a new rule": lambda user: user.write(user.data / "rules/more.md", "Be kind."),
    "a repository's file": lambda user: user.write(user.project / "GEMINI.md", "Be kind."),
    "a commit": lambda user: user.commit(),
    "a staged file": lambda user: user.git("add", "-A"),
    "a branch": lambda user: user.git("switch", "-qc", "other"),
    "another launch": lambda user: user.start("codex"),
    "a session without us": lambda user: user.env.update(CODEX_THREAD_ID="1"),
    "damage": lambda user: user.stored("plans/*.json")[0].write_text('{"basis": 3}'),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_plan_does_not_outlast(ready, change):
    CHANGES[change](ready)

    assert kept(ready) is None


def test_a_plan_ends_when_its_work_is_too_old_to_be_given(ready):
    assert kept(ready)["basis"]["until"] - kept(ready)["handoff_at"] == pytest.approx(7 * 86400, abs=60)


def test_where_the_hook_briefs_a_commit_costs_no_new_plan(user):
    user.work("claude")
    user.work("claude", "Carry on.")
    user.run("sh", "-ec", "git add -A; git commit -qm Signing")

    assert kept(user) and "“Signing”" in user.peek("claude").briefing


def test_each_launch_from_one_plan_has_its_own_id(ready):
    first_lines = {ready.peek("claude").briefing.partition("\n")[0] for _ in range(2)}

    assert len(first_lines) == 2 and kept(ready)["placeholder"] not in json.dumps(list(first_lines))


def test_each_folder_of_a_cli_keeps_its_own_way_of_briefing(user):
    without_hooks = {"CLAUDE_CONFIG_DIR": str(user.home / "other"), "STAND_IN_NO_HOOKS": "1"}
    user.work("claude")
    assert "billing" in user.peek("claude", **without_hooks).briefing

    user.work("claude", "Carry on.")

    assert "billing" in user.peek("claude", **without_hooks).briefing


def test_a_plan_does_not_outlast_the_branch_of_other_work(ready):
    ready.git("switch", "-qc", "stats")
    ready.work("agent --new stats claude", "Count the cache's hits.", edit="stats.py")
    ready.git("switch", "-q", "main")
    ready.peek("claude")
    assert kept(ready)

    ready.git("branch", "-D", "stats")

    assert not kept(ready)


def test_a_launch_above_a_repository_sees_that_its_branch_has_changed(user):
    above = user.home / "src"
    inner = user.repository("src/app")
    user.start("claude", cwd=above).order("cd", str(inner)).say("Count the hits.", edit=str(inner / "s.py")).quit()
    user.run("git", "checkout", "-qb", "other", cwd=inner)
    user.run("git", "commit", "-q", "--allow-empty", "-m", "Other", cwd=inner)
    user.peek("claude", cwd=above)

    user.run("git", "checkout", "-q", "main", cwd=inner)

    assert "# Handoff" in user.peek("claude", cwd=above).briefing


def test_a_path_that_cannot_be_read_does_not_stop_the_planning(ready):
    (ready.project / "CLAUDE.md").symlink_to("AGENTS.md")
    (ready.project / "AGENTS.md").symlink_to("CLAUDE.md")

    assert "billing" in ready.peek("claude").briefing


def test_a_damaged_journal_does_not_turn_prepared_plans_off(ready):
    (ready.stored("launches")[0] / "0123456789abcdef.jsonl").write_text("")

    ready.work("claude", "Carry on.")

    assert kept(ready)
