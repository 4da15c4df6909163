"""What the real CLIs show of the user's words, and where they send them, with no setting changed."""

import json
import threading

import pytest

from real import openai_api
from real.test_real_clis import summary_from
from real.world import expect, strings
from support.user import TASK, until

pytestmark = pytest.mark.real_cli


@pytest.mark.parametrize("approves", [True, False])
def test_codex_asks_about_the_hook_once_and_is_briefed_with_nothing_in_ps(w, approves):
    w.approves_hooks = approves
    w.work("claude", TASK)
    asked = []
    for _ in range(2):
        codex = w.start("codex")
        asked.append(codex.was_asked_about_hooks)
        sent = codex.say("Carry on.", {"text": "Carrying on."})
        expect(w.run("ps", "axww", "-o", "args"), "codex", absent=["billing/", "signed cookies"])
        if not approves:
            (path,) = (word.strip("`.,") for word in sent.split() if "-full.warmstart.md" in word)
            sent = w.run("cat", path)
        expect(sent, "Do not touch billing/")
        codex.quit()

    assert asked == [True, False]


def test_quitting_in_the_middle_of_a_codex_turn_says_that_it_stopped(w):
    codex = w.start("codex")
    codex.say(TASK, codex.write("a.py"), {"delay": 30, "text": "Done."})

    codex.quit()

    expect(codex.screen.getvalue().decode(errors="replace").rpartition("warmstart: ")[2], "stopped", "--go codex")


def test_a_codex_profiles_summary_goes_to_that_profiles_provider(w):
    local = openai_api.MockServer(0, [], log := w.home / "local.jsonl")
    threading.Thread(target=local.serve_forever, daemon=True).start()
    provider = f'name = "local"\nbase_url = "http://127.0.0.1:{local.server_port}/v1"\nwire_api = "responses"\n'
    (w.home / ".codex/local.config.toml").write_text(f'model_provider = "local"\n[model_providers.local]\n{provider}')
    (w.data / "config.toml").write_text('refine = "auto"\n')
    codex = w.start("codex", "codex", "--profile", "local")
    local.turns += [codex.write("a.py"), {"text": "Started."}, summary_from("codex")]
    codex.type(TASK)
    until(lambda: codex.read(0.5) or b"Started." in codex.screen.getvalue())

    codex.quit()

    until(lambda: "Summary: Rotate the keys." in w.run("agent", "show"))
    local.shutdown()
    local.server_close()
    assert "signed cookies" in log.read_text() and "signed cookies" not in w.logs["codex"].read_text()


def test_opencode_with_no_global_model_is_summarised_by_the_sessions_model(w):
    config = json.loads((path := w.home / ".config/opencode/opencode.json").read_text())
    del config["model"]
    path.write_text(json.dumps(config))
    w.work("opencode", TASK, "opencode", "--model", "anthropic/claude-haiku-4-5")

    assert summary_request(w, "opencode")["model"] == "claude-haiku-4-5"


def test_geminis_key_in_the_project_is_the_one_that_its_summary_uses(w):
    names = ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL")
    (w.project / ".gemini").mkdir()
    (w.project / ".gemini/.env").write_text("".join(f"{name}={w.env.pop(name)}\n" for name in names))
    w.work("gemini", TASK)

    assert "signed cookies" in "".join(strings(summary_request(w, "gemini")))


def summary_request(w, cli):
    w.apis[cli].canned["side"] = w.apis[cli].canned["title"] = json.dumps({"goal": "Sign it."})
    expect(w.run("agent", "refine"), "Summary: Sign it.")
    return json.loads(w.logs[cli].read_text().splitlines()[-1])["body"]


def test_gemini_outside_git_keeps_a_change_of_mind_about_trust(w):
    (folder := w.home / "plain").mkdir()
    w.work("codex", TASK, cwd=w.trust(folder))
    gemini = w.start("gemini", cwd=folder)

    gemini.type("/permissions trust")
    gemini.child.expect(rb"(\d)\.(?:\x1b\[[\d;]*m| )+Don't trust")
    gemini.child.send(gemini.child.match[1])
    gemini.read(2)
    gemini.child.send(b"r")

    until(lambda: gemini.read(0.5) or "DO_NOT_TRUST" in (w.home / ".gemini/trustedFolders.json").read_text())


def test_claude_starts_under_a_policy_that_refuses_our_plugin(w):
    """The policy comes by a flag, which we do not read, as we cannot read one that a server has yet to send."""
    w.work("codex", TASK)
    command = ["claude", "--managed-settings", '{"disableSideloadFlags": true}']

    terminal = w.start("claude", *command)

    expect(terminal.say("Never use MD5.", {"text": "Noted."}), "Do not touch billing/")
    terminal.quit()
    assert b"refused our hook" in terminal.screen.getvalue() and "Never use MD5." in w.run("agent", "show")
