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
