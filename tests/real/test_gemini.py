"""The real Gemini CLI, where it restarts, distrusts a folder, runs in a sandbox or is out of money."""

import json

import pytest

from real.world import expect
from support.user import TASK, write_script

pytestmark = pytest.mark.real_cli


def rules(w, *name, cwd=None):
    return json.loads(w.run("agent", "show", "--json", *name, cwd=cwd))["rules"]


def choose(terminal, label):
    terminal.child.expect(rb"(\d)\.(?:\x1b\[[\d;]*m| )+" + label)
    terminal.child.send(terminal.child.match[1])


def test_in_an_untrusted_folder_it_restarts_and_both_conversations_are_saved(w):
    (w.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(w.project): "DO_NOT_TRUST"}))
    terminal = w.start("gemini", "agent", "--new", "auth", "gemini")
    expect(terminal.say(TASK, "Noted."), absent=["warmstart-briefing"])

    terminal.type("/settings")
    terminal.read(2)
    terminal.child.send(b"Hide Window")
    terminal.read(2)
    terminal.child.send(b"\r")
    terminal.child.expect(b"Press r")
    terminal.read(1)
    terminal.child.send(b"r")
    terminal.read(25)

    terminal.say("Carry on with the signed cookies. Never use MD5.", "Noted.")
    terminal.quit()
    assert len(list(w.home.glob(".gemini/tmp/*/chats/*.jsonl"))) == 2
    assert rules(w, "auth") == ["Do not touch billing/.", "Never use MD5."]


def test_two_terminals_outside_git_each_get_their_own_session(w):
    (folder := w.home / "plain").mkdir()
    w.trust(folder)
    both = {name: w.start("gemini", "agent", "--new", name, "gemini", cwd=folder) for name in ("md5", "sha1")}

    for name, terminal in both.items():
        assert terminal.say(f"Add a signer. Never use {name}.", "Noted.").count("<warmstart-briefing") == 1
    for terminal in both.values():
        terminal.quit()

    assert [rules(w, name, cwd=folder) for name in both] == [["Never use md5."], ["Never use sha1."]]


def test_under_seatbelt_it_is_briefed_without_a_dialog_and_saved(w):
    """The two programs of macOS are stand-ins, so nothing is confined. Gemini CLI takes its own steps for real."""
    write_script(w.data / "bin/sandbox-exec", '#!/bin/sh\nwhile [ "$1" != sh ]; do shift; done\nexec "$@"\n')
    write_script(w.data / "bin/getconf", '#!/bin/sh\necho "$HOME"\n')
    w.work("codex", TASK)
    w.env |= {"GEMINI_SANDBOX": "sandbox-exec", "TMPDIR": str(w.home)}
    terminal = w.start("gemini")

    expect(terminal.say("Never use MD5.", "Noted."), "Do not touch billing/")

    terminal.quit()
    assert b"Do you trust" not in terminal.screen.getvalue()
    assert list(w.home.glob(".cache/.gemini/tmp/*/chats/*.jsonl")) and "Never use MD5." in rules(w)


def test_a_spending_cap_is_a_usage_limit(w):
    terminal = w.start("gemini")
    terminal.say(TASK, terminal.write("a.py"), "Added it.")
    cap = {"status": 429, "message": "Your project has exceeded its monthly spending cap."}
    w.apis["gemini"].turns += [{"error": cap}] * 12

    terminal.type("Now add key rotation.")
    choose(terminal, b"Stop")
    terminal.read(3)

    terminal.quit()
    expect(w.run("agent", "show"), "key rotation", "usage limit")
