"""What setup offers, and how it is all removed."""

import shlex
import subprocess

import pytest

from readers.logs import recorded
from support.logs import opencode_session
from support.user import REPOSITORY, WARMSTART, until
from warmstart import adapters

SETUP = shlex.join([*WARMSTART, "setup", "--no-modify-path"])


@pytest.fixture
def veteran(newcomer):
    """Has past sessions in two projects, in one where we are turned off, and in one that is gone."""
    newcomer.past("claude")
    newcomer.past("codex", "Write the blog.", cwd=newcomer.repository("blog"))
    newcomer.past("claude", "Bill the client.", cwd=newcomer.repository("client"))
    newcomer.past("claude", "Fix it.", cwd=newcomer.home / "gone")
    newcomer.write(newcomer.data / "config.toml", '[projects."~/client"]\nenabled = false\n')
    return newcomer


def test_after_a_yes_the_first_launch_knows_the_past(veteran):
    terminal = veteran.spawn(SETUP, cwd=veteran.home).expect("[y/N]", then="y\n")

    assert terminal.end() == 0 and "2 past sessions in 2 projects" in terminal.screen
    assert "Importing" in terminal.screen and "20,000 tokens" in terminal.screen
    assert "signed cookies" in veteran.peek("codex").briefing and "Bill the client" not in veteran.all_stored()
    assert "refine" not in (veteran.data / "config.toml").read_text()


@pytest.mark.parametrize("answer", ["\n", "n\n", "\x03", "\x04"])
def test_without_a_yes_nothing_is_read_in_and_it_is_not_asked_again(veteran, answer):
    terminal = veteran.spawn(SETUP).expect("[y/N]", then=answer)

    assert terminal.end() == 0 and "agent import --all" in terminal.screen
    assert veteran.spawn(SETUP).end() == 0
    assert not (veteran.data / "store").exists() and not list(veteran.home.glob("*/.git/warmstart-id"))


def test_without_a_terminal_it_asks_nothing(veteran):
    done = veteran.run(*shlex.split(SETUP), stdin="y\n")

    assert "past session" not in done.stdout + done.stderr and not (veteran.data / "store").exists()
    assert "--yes" in veteran.refused("import", "--all", status=1)
    assert len(veteran.json("import", "--all")) == len(veteran.json("import", "--all", "-y")) == 2


def test_a_purge_deletes_all_of_ours_and_nothing_else(newcomer):
    user = newcomer.set_up()
    user.agent("remember", "--global", "Be brief.")
    session = user.start("claude").say("Add a signer.", edit="a.py", limit=True)
    assert "still running" in user.refused("setup", "--remove", "--purge", "-y", status=1)
    session.quit()
    until(lambda: not user.processes())
    names = "SOUL.md hooks/claude/a.sh python-course/a.py cache/a shell/a integrations/a errors.log.mine".split()
    theirs = [user.write(user.data / name, "Mine.") for name in names]
    assert "--yes" in user.refused("setup", "--remove", "--purge", status=1) and user.stored("store.db")

    user.agent("setup", "--remove", "--purge", "-y")

    assert {path for path in user.data.rglob("*") if path.is_file()} == set(theirs)
    assert not (user.project / ".git/warmstart-id").exists()


def test_the_example_shows_two_tasks_a_lesson_an_answer_and_a_briefing():
    shown = subprocess.run([REPOSITORY / "examples/run"], capture_output=True, text=True, check=True).stdout
    _, status, answer, briefing = shown.split("\n$ ")[1:]

    assert "Left: add key rotation" in status and "Left: count expirations" in status
    assert "halved the throughput" in answer
    assert all(text in briefing for text in ("always run ruff", "## Other work", "Do not touch billing/."))


def test_the_past_sessions_of_every_cli_are_offered(newcomer):
    user = newcomer.set_up()
    folder = str(user.project).replace("/", "-").replace("_", "-")
    places = {
        "pi/auth-limit": f".pi/agent/sessions/-{str(user.project).replace('/', '-')}--/2026_a.jsonl",
        "qwen/story": f".qwen/projects/{folder}/chats/a.jsonl",
        "copilot/auth-refactor/events": ".copilot/session-state/a/events.jsonl",
        "gemini/*76574122": ".gemini/tmp/shop/chats/session-2026-12-25T15-40-76574122.jsonl",
    }
    for name, place in places.items():
        user.write(user.home / place, recorded(name).read_text().replace("/home/dev/shop", str(user.project)))
    opencode_session(user.home / ".local/share/opencode/opencode.db", "auth-refactor", user.project)
    user.past("claude")
    user.past("codex")

    assert sorted(row["cli"] for row in user.json("import", "--all", cwd=user.home)) == adapters.names()
