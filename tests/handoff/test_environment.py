"""What git and the commands show."""

from functools import partial

import pytest

from handoff.conversations import (
    ROOT,
    after,
    agent,
    handoff,
    hour,
    ran,
    record,
    remark,
    section,
    session,
    started,
    wrote,
)
from warmstart.handoff import events
from warmstart.handoff.markdown.observed import git_items
from warmstart.handoff.markdown.page import line_of
from warmstart.handoff.session.record import Session, Step
from warmstart.handoff.session.sightings import sightings, with_sightings

COMMITS = [{"id": letter * 40, "at": hour(0) + 4 - n, "subject": f"Commit {letter}"} for n, letter in enumerate("abc")]


def snapshot(*files, head="a" * 40, **status):
    listed = [{"path": path, "at": at, "is_conflict": False} for path, at in files]
    status = {"upstream": "", "ahead": -1, "behind": 0, "files": listed, "count": len(files), "is_cut": False} | status
    return {"root": ROOT, "branch": "main", "head": head, "commits": COMMITS, "status": status, "problem": ""}


def shown(*args):
    return "\n".join(map(line_of, git_items(*args)))


@pytest.mark.parametrize(
    ("steps", "results"),
    [
        ([ran("pytest -q")], ["`pytest -q` passed"]),
        ([ran("pytest -q", 1)], ["`pytest -q` failed"]),
        ([ran("pytest -q", 1), ran("cd /tmp && pytest -v .")], ["`pytest -v .` passed"]),
        ([ran("pytest -q"), wrote("b.py")], ["`pytest -q` passed, and files have changed since"]),
        ([ran("pytest", 1), ran("pytest a.py")], ["`pytest` failed", "`pytest a.py` passed"]),
        ([ran("pytest a.py", 1), ran("pytest")], ["`pytest` passed"]),
        ([ran("pytest a.py", 1), ran("pytest", 1)], ["`pytest a.py` failed", "`pytest` failed"]),
        ([ran("pytest", 1), ran("pytest", 1)], ["`pytest` failed"]),
        ([ran("pytest"), ran("pytest", 1)], ["`pytest` failed"]),
        (
            [ran("cd web && npm test", 1), ran("cd api && npm test")],
            ["`cd web && npm test` failed", "`cd api && npm test` passed"],
        ),
        ([ran("pytest", 1), ran("mypy")], ["`pytest` failed", "`mypy` passed"]),
        ([ran("npm test 2>&1 | tail -5")], ["`npm test` was run, with its status hidden"]),
        ([ran("npm test", 1), ran("npm test | tail", passed=True)], ["`npm test` passed"]),
        ([ran("npm test | tail", passed=False)], ["`npm test` failed"]),
        ([ran("npm test"), wrote("b.py"), ran("npm test | tail")], ["`npm test` was run, with its status hidden"]),
        ([ran("pytest t/a.py::one", 1), ran("pytest t/")], ["`pytest t/` passed"]),
        ([ran("pytest t_a.py", 1), ran("pytest t")], ["`pytest t_a.py` failed", "`pytest t` passed"]),
        ([ran("npm test", None)], ["`npm test` was run, with its status hidden"]),
        (
            [ran("npm test", 1), ran("npm test | tail")],
            ["`npm test` failed, then was run again with its status hidden"],
        ),
        ([ran("npm install && npm test", 1)], ["`npm install && npm test` failed"]),
        ([ran("go test -run 'A|B' ./...")], ["`go test -run 'A|B' ./...` passed"]),
        ([ran("cat tests/test_a.py"), ran("grep -r pytest ."), ran("cat >x <<EOF\npytest\nEOF")], []),
    ],
)
def test_a_check_has_its_last_real_result(steps, results):
    assert after("Go on.", *steps, agent("All tests pass.")).of_kind("result") == results


def test_many_passes_push_no_failure_out():
    assert "`mypy` failed" in after(ran("mypy", 1), *(ran(f"pytest t{n}.py") for n in range(30))).of_kind("result")


@pytest.mark.parametrize(
    ("steps", "lines"),
    [
        ([], [f"edited, with no commit by the agent since: {ROOT}/auth/cookies.py"]),
        ([partial(events.FileChange, path="auth/cookies.py", deleted=True)], []),
        ([ran("git commit -m Sign", 1)], [f"edited, with no commit by the agent since: {ROOT}/auth/cookies.py"]),
        (
            [ran("git push"), ran("git commit -am 'Sign it'")],
            ["the agent last committed “Sign it”, with no push since"],
        ),
        (
            [ran("git commit -m Sign"), ran("git commit --amend && git push")],
            ["the agent last committed “Sign”, and pushed"],
        ),
    ],
)
def test_without_git_the_log_must_do_and_is_named_as_the_source(steps, lines):
    result = after(*steps)

    assert result.of_kind("logged") == lines and result.text.count("From the log, not from git") == len(lines)
    assert after(*steps, git=snapshot()).of_kind("logged") == []


def test_a_pull_request_is_known_from_the_cli_or_from_the_command_that_made_it():
    link = "https://example.com/shop/shop/pull/12"

    assert after(remark("pull_request", link)).of_kind("environment") == [f"Pull request: {link}"]
    assert link in section(after("Open it.", ran("gh pr create --fill"), agent(f"See {link}.")), "Environment")
    assert link not in section(after("Go on.", ran("make"), agent(f"See {link}.")), "Environment")


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ({}, "with no upstream"),
        ({"upstream": "origin/main"}, "whose upstream is gone"),
        ({"upstream": "origin/main", "ahead": 0}, "level with origin/main"),
        ({"upstream": "origin/main", "ahead": 1, "behind": 2}, "1 commit ahead of and 2 commits behind origin/main"),
    ],
)
def test_what_is_pushed(status, words):
    assert (
        shown(snapshot(**status))
        == f"In {ROOT}, branch main, {words}. Last commit: aaaaaaa “Commit a”\nThe working tree is clean"
    )


def test_commits_since_the_work_began_are_named():
    assert "since this work began: bbbbbbb “Commit b”\n" in shown(snapshot(), "c" * 40)
    assert "Commit b" not in shown(snapshot(), "b" * 40)


def test_of_many_uncommitted_files_the_latest_are_named():
    text = shown(snapshot(*((f"f{n}", n + 1) for n in range(9)), count=5000, is_cut=True))

    assert text.endswith(f"{ROOT}/f8 and over 4,994 more") and "f2" not in text
    assert shown(snapshot(("gone.py", 0))).endswith("gone.py (deleted)")


def test_what_git_did_not_answer_is_old_or_unknown_and_says_so():
    late, last = snapshot() | {"status": None, "problem": "slow"}, snapshot(("a.py", 1))

    assert "a.py\nGit did not answer in time, so that is as of the last session's end" in shown(late, "", last)
    assert "a.py" not in shown(late | {"head": "d" * 40}, "", last)
    assert "what is uncommitted or pushed is unknown" in shown(late)


def observed(git, *lines, head="b" * 40):
    logged = record(*lines)
    return Session("seen", "CLI", with_sightings(logged, sightings(logged, git, hour(0), head, 0)))


def test_what_only_git_showed_counts_and_is_not_put_down_to_the_agent():
    git = snapshot(("retries.py", hour(0) + 3.5), ("old.py", hour(-1)), ("later.py", hour(1)), ("new/", hour(0) + 2))
    result = handoff(observed(git, "Add webhook retries.", wrote("new/a.py"), ran("pytest"), agent("Done.")))

    assert "In that turn: changed new/a.py; git showed changes to retries.py and the commit “Commit a”." in result.text
    assert result.of_kind("result") == ["`pytest` passed, and files have changed since"]


def test_a_change_belongs_to_the_turn_in_which_it_was_made():
    seen = observed(
        snapshot(("a.py", hour(0) + 1.5)), "Add retries.", agent("Done."), "Go on.", events.Limit, head="a" * 40
    )

    assert [len(turn.of_kind("seen_change")) for turn in seen.record.turns] == [1, 0]
    assert sightings(seen.record, snapshot(("a.py", hour(0) + 1.5)) | {"root": "/other"}, 0, "", 0) == []


@pytest.mark.parametrize(
    ("message", "is_work"), [("Add webhook backoff retries.", True), ("What are webhook retries?", False)]
)
def test_edits_that_only_git_showed_make_a_request_work(message, is_work):
    later = session(1, message, agent("So."))
    seen = with_sightings(later.record, [Step(hour(1) + 1.5, "seen_change", "retries.py")])

    assert ("webhook" in section(handoff(started(), Session("later", "CLI", seen)), "Goal")) == is_work


@pytest.mark.parametrize(("status", "branch"), [(0, "fix/login"), (128, "main")])
def test_the_branch_follows_the_agents_own_switch(status, branch):
    assert record("Fix login.", ran("git fetch && git switch -c fix/login", status)).branch == branch


def test_paths_follow_a_moved_worktree():
    moved = handoff(session(0, f"Fix the import in {ROOT}/auth/a.py.", wrote("auth/a.py"), agent("Ok.")), root="/new")

    assert ROOT not in moved.text and "/new/auth/a.py" in moved.text


def test_no_repository_and_no_commit():
    assert shown(snapshot() | {"problem": "no_repository"}) == f"In {ROOT}, which is not a git repository"
    assert shown(snapshot(head="")).startswith(f"In {ROOT}, branch main, with no commit yet\n")


def test_an_unfinished_turn_has_what_git_showed_too():
    seen = observed(snapshot(("a.py", hour(0) + 1.5)), "Add retries.", events.Limit, head="a" * 40)

    assert section(handoff(seen), "Where it stopped").endswith(
        "this turn off.\nIn that turn git showed changes to a.py."
    )


def test_a_short_statement_after_which_files_changed_is_work():
    later = session(1, "Webhook retries belong there.", agent("So."))
    seen = with_sightings(later.record, [Step(hour(1) + 1.5, "seen_change", "retries.py")])

    assert "Webhook" in section(handoff(started(), Session("later", "CLI", seen)), "Goal")
