import time

import psutil
import pytest

from support.seam import acting_as
from support.user import TASK, until
from warmstart import adapters
from warmstart.adapters.routes import route_of
from warmstart.home import Home
from warmstart.launcher.terminal.banner import typed_in
from warmstart.running.successor import successor
from warmstart.store import limits
from warmstart.store.project import Project

pytestmark = pytest.mark.on_terminal

ROTATE = "Now add key rotation."


def limited(user, command, on_limit):
    session = user.start(command, WARMSTART_ON_LIMIT=on_limit).say(TASK, edit="a.py")
    return session.say(ROTATE, edit="keys.py", limit=True)


def at_its_limit(user, cli):
    with acting_as(user.env, user.project) as home:
        account = limits.account_key(adapters.load(cli).logs_folder(), route_of(cli, [], ".", home.data).digests)
        limits.note_limit(home, cli, account, time.time(), time.time() + 7200)


@pytest.mark.parametrize(("on_limit", "shown", "key"), [("switch", "any key cancels", ""), ("ask", "[y/N]", "y")])
def test_the_next_cli_goes_on_in_the_same_terminal_without_the_first_ones_flags(user, on_limit, shown, key):
    session = limited(user, "claude --dangerously-skip-permissions", on_limit)
    first = session.pid

    seen = session.expect(shown, key).ready().seen

    assert not psutil.pid_exists(first) and seen["prompt"].startswith("[warmstart: go]")
    assert "--dangerously-skip-permissions" not in seen["args"] and "developer_instructions" in str(seen["args"])
    assert all(text in session.briefing for text in (ROTATE, "limit cut this turn off", "edited keys.py"))
    session.quit(7)
    assert [row["sessions"] for row in user.json("list")] == [2]


@pytest.mark.parametrize(("on_limit", "shown"), [("switch", "any key cancels"), ("ask", "[y/N]")])
def test_a_key_leaves_the_running_cli_alone(user, on_limit, shown):
    session = limited(user, "codex", on_limit).expect(shown, "n").expect("\x1b[J")

    session.say("Try again.").quit()

    assert session.screen.count("<ready") == 1 and "Try again." in user.agent("show")


def test_with_every_cli_at_its_limit_it_says_when_they_reset(user):
    at_its_limit(user, "codex")

    limited(user, "claude", "switch").expect("claude (no reset time given), codex until ").quit()

    assert "codex until" in user.refused("switch", status=1)
    assert "may be at its usage limit" in user.peek("agent switch codex").screen


def test_by_default_nothing_switches(user):
    session = limited(user, "claude", "").order("sleep", 1.5).quit()

    assert "\x1b7" not in session.screen


def test_switch_passes_over_the_cli_last_used_and_obeys_the_list(user):
    user.work("codex")

    assert "--append-system-prompt-file" in user.peek("agent switch").seen["args"]
    user.write(user.data / "config.toml", 'clis = ["claude"]\n')
    assert "No other CLI" in user.refused("switch", status=1) and "codex" in user.refused("switch", "codx")


def test_a_reply_shows_that_a_limit_has_ended(user):
    at_its_limit(user, "codex")
    user.work("codex")
    user.work("claude", "Carry on.")

    assert "-c" in user.peek("agent switch").seen["args"]


def test_a_kill_during_the_wait_loses_nothing_and_restores_the_terminal(user):
    session = limited(user, "sh -c 'claude; stty -a'", "ask").expect("[y/N]")

    psutil.Process(session.child.pid).children()[0].terminate()

    assert session.end() == 0 and " icanon" in session.screen
    until(lambda: not user.processes())
    assert ROTATE in user.agent("show")


def test_what_a_terminal_sends_by_itself_is_no_key():
    assert typed_in(b"\x1b[I\x1b[<35;4;2M\x1b[?62c\x1b[13;1:3u\x1b]11;rgb:0/0/0\x07") == b""
    assert typed_in(b"\x1b[O\x1b[121u") == b"y"


@pytest.mark.parametrize("other_account", [{"CODEX_HOME": "/nowhere"}, {"OPENAI_API_KEY": "another"}])
def test_a_limit_is_one_accounts(user, other_account):
    at_its_limit(user, "codex")

    def successor_of_claude(**variables):
        with acting_as(user.env | variables, user.project) as home:
            return successor(Project(home), "claude")

    assert (successor_of_claude(), successor_of_claude(**other_account)) == ("", "codex")


def test_an_older_limit_that_is_saved_late_replaces_no_newer_one(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMSTART_HOME", str(tmp_path))
    home = Home("", "")
    for at, resets_at in ((10_000, 90_000), (100, 200)):
        limits.note_limit(home, "codex", "account", at, resets_at)

    assert limits.reset_time(home, "codex", "account", 10_001) == 90_000
