"""In the real CLIs, a conversation after a clear starts from now."""

import json

import pytest

from real.world import expect

pytestmark = pytest.mark.real_cli
TASK = "Move login to signed cookies. Do not touch billing/."


@pytest.mark.parametrize(("cli", "clear"), [("claude", "/clear"), ("codex", "/new"), ("opencode", "/new")])
def test_a_clear_is_briefed_with_the_session_before_it(w, cli, clear):
    w.work(cli, "Fix the footer link on the home page.")
    terminal = w.start(cli)
    terminal.say(TASK, terminal.write("cookies.py"), {"text": "Signing is in. Rotation is left."})
    terminal.type(clear)
    terminal.read(3)
    if cli == "codex":  # It may ask where the new conversation is to run.
        terminal.child.send(b"\r")
        terminal.read(2)

    sent = terminal.say("Carry on.", {"text": "OK."})

    expect(sent, "Do not touch billing/", "Rotation is left", "## Other work", "footer link")
    assert sent.count("## Goal") == 1
    terminal.quit()


def test_claude_gets_long_layers_beside_the_handoff_and_no_flag(w):
    (w.data / "SOUL.md").write_text("Name things plainly. " * 400 + "THE END")
    w.work("claude", TASK)

    sent = w.work("claude", "Carry on.")

    expect(sent, "THE END", "Do not touch billing/")
    expect(json.dumps(w.requests("claude")[-1]["system"]), absent=["warmstart"])
