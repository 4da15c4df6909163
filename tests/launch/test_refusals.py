"""A CLI that will not start with something that we added."""

import signal
from pathlib import Path

import pytest

from support.user import TASK, until, write_script

pytestmark = pytest.mark.on_terminal

NO_PLUGINS = '[ -z "$CLAUDE_CODE_PLUGIN_DIRS" ] || { echo "CLAUDE_CODE_PLUGIN_DIRS is disabled by policy"; exit 1; }'


def refusing(flag, message):
    return f'case "$*" in *{flag}*) echo "{message}" >&2; exit 2;; esac'


def guard(user, cli, *lines):
    """Puts these lines before the stand-in, and counts its starts."""
    _, stand_in = (user.real / cli).read_text().split("\n", 1)
    counter = '[ "$1" = --help ] || [ "$1" = --version ] || echo >>"$HOME/runs"'
    write_script(user.real / cli, "\n".join(["#!/bin/sh", counter, *lines, stand_in]))


def runs(user):
    return len((user.home / "runs").read_text())


@pytest.mark.parametrize(
    ("cli", "lines", "way"),
    [
        ("claude", [NO_PLUGINS], "in its instructions"),
        ("claude", [refusing("--append-system", "unknown option '--append-system-prompt-file'")], "by its hook"),
        ("claude", [NO_PLUGINS, refusing("--append-system", "Unknown: append-system-prompt-file")], "first message"),
        ("codex", [refusing("hooks.", "Error: hooks are not allowed here")], "a path in its instructions"),
    ],
)
def test_it_starts_without_that_and_is_briefed_another_way_from_then_on(user, cli, lines, way):
    user.seed("auth")
    guard(user, cli, *lines)

    first = user.work(cli, "Carry on. Never use MD5.")
    until(lambda: not user.processes())
    second = user.peek(cli)

    assert "refused our" in first.screen and "refused" not in second.screen and runs(user) == len(lines) + 2
    assert "Never use MD5." in user.agent("show", "auth")
    found = {row["check"]: row["detail"] for row in user.json("doctor", status=None)}
    assert way in found[f"{cli} briefing"] and "since it refused" in found[f"{cli} briefing"]
    assert "billing" in str(second.seen) or "path" in way


def test_where_no_way_is_left_it_starts_as_typed_and_no_switch_goes_to_it(user):
    user.work("claude")
    guard(user, "codex", refusing("--no-daemon", "unexpected argument '--no-daemon' found"))
    (user.real / "codex").rename(user.real / "codex.js")  # Only one that is no dispatcher is given that flag.
    (user.real / "codex").symlink_to("codex.js")

    session = user.peek("codex -m big")

    assert session.seen["args"] == ["-m", "big"] and "has no handoff" in session.screen
    assert "No other CLI" in user.refused("switch", status=1)
    user.run("agent", "setup", "--ask-again", "--no-modify-path")
    assert "--no-daemon" in user.agent("--dry-run", "codex")


@pytest.mark.parametrize(
    "failure",
    [
        "echo 'Not logged in.'",
        "echo 'Cannot read docs/append-system-prompt-file/x.md'",
        "echo 'Unknown option --colour'; echo '  --append-system-prompt-file <file>  Adds a file'",
        "echo 'Go on? CLAUDE_CODE_PLUGIN_DIRS <ready 1>'; read answer",
    ],
)
def test_a_failure_of_its_own_is_not_run_again(user, failure):
    guard(user, "claude", f"{failure}; exit 3")
    terminal = user.spawn("claude")
    if "read answer" in failure:
        terminal.ready().child.sendline("no")

    assert terminal.end() == 3 and runs(user) == 1


def test_an_end_that_the_user_asked_for_is_no_refusal(user):
    guard(user, "codex", "trap 'exit 143' TERM; echo 'Trust these hooks? <ready 1>'; while :; do sleep 0.1; done")
    terminal = user.spawn("codex").ready()

    terminal.child.kill(signal.SIGTERM)

    assert terminal.end() == 143 and runs(user) == 1


def test_typing_ahead_of_a_slow_refusal_does_not_keep_it_from_starting(user):
    guard(user, "claude", 'until [ -e "$HOME/typed" ]; do sleep 0.05; done', NO_PLUGINS)
    terminal = user.spawn("claude")
    until((user.home / "runs").exists)

    terminal.child.sendline("hello")
    terminal.expect("hello")
    (user.home / "typed").touch()

    terminal.ready().quit()


def test_a_resumed_session_that_has_logged_a_turn_is_not_run_twice(user):
    log = user.past("codex", at=1_700_000_000)
    later = user.past("codex", "Deploy it.")
    turn = user.write(user.home / "turn", Path(later.path).read_text().replace(later.session, log.session))
    Path(later.path).unlink()
    stamp = "$(date -u +%Y-%m-%dT%H:%M:%S)"
    guard(user, "codex", f'sed "s/\\"20[0-9T:-]*/\\"{stamp}/" {turn} >>{log.path}', "echo 'Edited the hooks'; exit 1")

    assert user.spawn("codex resume --last deploy").end() == 1 and runs(user) == 1


def test_a_session_that_has_begun_is_never_run_twice(user):
    _, stand_in = (user.real / "claude").read_text().split("\n", 1)
    order = f'["say", ["{TASK}"], {{}}]'
    guard(user, "claude", f"echo '{order}' | ({stand_in.strip()})", "echo 'Bad CLAUDE_CODE_PLUGIN_DIRS'; exit 3")

    assert user.spawn("claude").end() == 3 and runs(user) == 1


def test_a_refusal_beside_the_users_own_flag_holds_for_that_launch_only(user):
    guard(user, "claude", refusing("--append-system*--brief", "--brief and --append-system-prompt-file conflict"))

    user.peek("claude --brief")

    assert runs(user) == 2 and not (user.data / "refused").exists()


@pytest.mark.parametrize("name", ["remote-settings.json", "settings.json"])
def test_a_policy_that_can_be_read_is_followed_from_the_start(user, name):
    user.seed("auth")
    user.write(user.home / ".claude" / name, '{"disableSideloadFlags": true}')
    guard(user, "claude", NO_PLUGINS)

    assert "billing" in user.peek("claude").briefing and runs(user) == 1


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
def test_a_variable_that_turns_hooks_off_is_followed(user, variable):
    assert "CLAUDE_CODE_PLUGIN_DIRS" not in user.peek("claude", **{variable: "1"}).seen["env"]
