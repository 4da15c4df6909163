"""Codex takes system text only as an argument, so it is briefed by a hook, or else by a path."""

import re
from pathlib import Path

import pytest

from support.user import TASK, until

RULE = "Do not touch billing/."
DECLINED = {"STAND_IN_NO_HOOKS": "1"}
APPROVAL = '[hooks.state."/<session-flags>/config.toml:session_start:0:0"]\ntrusted_hash = "sha256:abc"\n'


def hook_setting(session):
    return next((word for word in session.seen["args"] if word.startswith("hooks.")), None)


def pointed_text(text):
    """For a session that is still open."""
    return Path(re.search(r"read (/\S+)", text)[1]).read_text()


def finish(user, session):
    session.say("Carry on.", edit="a.py").quit()
    until(lambda: not user.processes())
    return session


def test_the_hook_carries_the_briefing_and_no_argument_does(user):
    user.seed("auth")
    user.write(user.data / "SOUL.md", "MY-SOUL")

    first, second = user.work("codex"), user.peek("agent --mode review --resume auth codex")

    assert RULE in first.briefing and "MY-SOUL" in first.briefing and "auth v1" in first.seen["notice"]
    assert not re.search("billing|cookies|MY-SOUL", str([first.seen["args"], second.seen["args"]]))
    assert hook_setting(first) == hook_setting(second) and "trusted_hash" not in str(first.seen["args"])


@pytest.mark.parametrize("order", ["clear", "compact"])
def test_the_hook_briefs_again_where_its_text_is_dropped(user, order):
    user.seed("auth")

    session = user.start("codex").say("Carry on.").order(order).quit()

    assert all("Mode: dev" in text and RULE in text for text in session.seen["hooks"])
    assert len(session.seen["hooks"]) == 2


def test_a_resumed_session_hears_the_news(user):
    session = user.work("codex").seen["session"]
    user.agent("note", "rule", "Quote every cell")

    resumed = user.peek(f"codex resume {session}")

    assert "Quote every cell" in resumed.briefing and "Quote" not in str(resumed.seen["args"])
    assert resumed.seen["prompt"] is None


def test_where_the_hook_is_declined_a_path_is_given_and_it_is_not_offered_again(user):
    user.seed("auth")
    first = user.start("codex", **DECLINED)
    assert hook_setting(first) and RULE in pointed_text(first.seen["system"])
    finish(user, first)

    second = user.start("codex")

    assert not hook_setting(second) and RULE in pointed_text(second.seen["system"])
    assert "billing" not in str(second.seen["args"])
    assert (first.screen + second.screen).count("setup --ask-again") == 1
    assert "--ask-again" in user.agent("doctor", status=None)


def test_setup_says_that_codex_will_ask_and_can_let_it_ask_again(newcomer):
    def setup(*more):
        return newcomer.agent("setup", "--no-modify-path", *more)

    newcomer.set_up()
    assert "Codex will ask you once" in setup()
    finish(newcomer, newcomer.start("codex", **DECLINED))

    assert "given a path" in setup() and not hook_setting(newcomer.peek("codex"))
    assert "Codex will ask you once" in setup("--ask-again") and hook_setting(newcomer.peek("codex"))


def test_an_approved_hook_that_fails_once_is_tried_again(user):
    user.write(user.home / ".codex/config.toml", APPROVAL)
    user.work("codex")
    failed = user.start("codex", **DECLINED)
    assert RULE in pointed_text(failed.seen["system"])
    finish(user, failed)

    assert RULE in user.peek("codex").seen["hooks"][0]


def test_a_launch_that_ends_before_any_answer_is_no_refusal(user):
    user.peek("codex", **DECLINED)
    user.run("agent", "codex", "exec", "Add a test.", **DECLINED)
    until(lambda: not user.processes())

    assert hook_setting(user.peek("codex"))


@pytest.mark.parametrize("name", ["config.toml", "cloud-config-bundle-cache.json"])
def test_instructions_that_are_not_ours_are_neither_replaced_nor_shown(user, name):
    user.seed("auth")
    user.write(user.home / ".codex" / name, 'developer_instructions = "Our client is Kestrel"')

    untried = user.start("codex")
    assert RULE in pointed_text(untried.seen["prompt"])
    finish(user, untried)
    later = user.peek("codex")

    assert RULE in later.briefing and later.seen["prompt"] is None
    assert not re.search("Kestrel|billing|developer_instructions", str([untried.seen["args"], later.seen["args"]]))


def test_a_hook_of_the_users_own_is_not_replaced(user):
    own = 'hooks.SessionStart=[{hooks=[{type="command",command="true"}]}]'

    args = user.peek(f"codex -c '{own}'").seen["args"]

    assert [word for word in args if word.startswith("hooks.")] == [own]


@pytest.mark.parametrize(("inject", "place"), [("system", "system"), ("message", "prompt")])
def test_an_explicit_setting_keeps_its_meaning(user, inject, place):
    user.seed("auth")

    session = user.peek("codex", WARMSTART_INJECT=inject)

    assert RULE in session.seen[place] and not hook_setting(session)


def test_a_turn_that_quitting_stopped_is_named_with_the_way_on(user):
    line = user.exit_line("agent --new codex-work codex", lambda session: session.say(TASK, reply=""), forget(user))

    assert "The last turn stopped" in line and line.endswith("agent --resume codex-work --go codex")


def forget(user):
    return lambda: user.agent("rm", "codex-work", "-y", status=None)
