"""Inside a session, no command reaches another project."""

import pytest

from support.user import TASK


@pytest.fixture
def client(user):
    folder = user.repository("client")
    log = user.past("claude", "Draft the Nightjar terms.", cwd=folder)
    user.agent("import", log.path, "--as", "terms", cwd=folder)
    return folder, log


def test_no_command_shows_or_changes_another_project(user, client):
    folder, log = client
    commands = [
        "search --all draft",
        "list --all",
        f"extract {log.path}",
        f"import {log.path}",
        f"import {log.session}",
    ]
    there = ["show", "list", "log", "search draft", "export", "note next Leak", "done", "--dry-run", "show --briefing"]
    lines = [f"agent {command}" for command in commands] + [f"cd {folder}; agent {command}" for command in there]
    session = user.start("claude").say(TASK, edit="a.py")

    for line in lines:
        session.order("run", f"{line} 2>&1 | tee -a $HOME/seen | grep -q 'in another terminal'")
    session.order("run", f"cd {folder}; agent doctor >>$HOME/seen; agent claude -p hi; cd -; agent show").quit()

    given = "".join(path.read_text() for path in (user.home / "starts").iterdir())
    assert "Nightjar" not in (user.home / "seen").read_text() + given + user.agent("show")
    assert user.json("list", cwd=folder)[0]["version"] == 1 and "Nightjar" in user.agent("search", "--all", "draft")


def test_a_worktree_is_the_same_project(user):
    user.seed("auth")
    user.git("worktree", "add", "-q", "../tree")

    user.start("claude").order("run", "cd ../tree; agent show auth | grep -q billing").quit()


def test_a_session_that_runs_without_us_is_a_session_too(user, client):
    assert "another terminal" in user.refused("search", "--all", "draft", status=1, CODEX_THREAD_ID="1")
