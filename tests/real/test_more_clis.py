"""The real OpenCode and Gemini CLI."""

import json
import shutil

import pytest

from real.world import expect, strings
from support.user import TASK

pytestmark = pytest.mark.real_cli
BOTH = pytest.mark.parametrize("cli", ["opencode", "gemini"])
MENTION = "Never import @step0.py in a @pytest.fixture."


def shown(w, *name):
    return json.loads(w.run("agent", "show", "--json", *name))


@pytest.mark.parametrize("has_plugin", [True, False])
def test_two_opencode_terminals_are_each_bound_to_their_own_session(w, has_plugin):
    if not has_plugin:
        shutil.rmtree(w.home / ".config/opencode/node_modules")
    both = {name: w.start("opencode", "agent", "--new", name, "opencode") for name in ("md5", "sha1")}
    for name, terminal in both.items():
        terminal.say(f"Add a signer. Never use {name}.", {"text": "Noted."})
    for terminal in both.values():
        terminal.quit()

    assert [shown(w, name)["rules"] for name in both] == [["Never use md5."], ["Never use sha1."]]


@BOTH
@pytest.mark.parametrize("inject", ["system", "message", "file"])
def test_each_way_in_brings_the_text_as_written(w, cli, inject):
    w.work("codex", TASK)
    w.run("agent", "note", "rule", MENTION)
    w.env["WARMSTART_INJECT"] = inject

    terminal = w.start(cli, "agent", "--go", cli)

    expect(terminal.sent(), MENTION, "[warmstart: go]", absent=["Content from"])
    terminal.say("Never use MD5.", {"text": "Noted."})
    terminal.quit()
    assert shown(w)["rules"] == ["Do not touch billing/.", MENTION, "Never use MD5."]


@pytest.mark.parametrize(("cli", "flags"), [("opencode", ["-c"]), ("opencode", ["-c", "--fork"]), ("gemini", ["-r"])])
def test_a_resumed_session_hears_the_news_and_nothing_is_doubled(w, cli, flags):
    w.work(cli, TASK)
    w.run("agent", "note", "rule", "Quote every cell.")

    expect(w.work(cli, "Never use MD5.", cli, *flags), "Quote every cell.")

    assert shown(w)["text"].count("Added step0.py") == 1 and len(shown(w)["rules"]) == 3


def test_opencode_reads_the_history_without_a_prompt_and_never_writes_it(w):
    w.work("codex", TASK)
    (folder,) = (w.data / "store").glob("*/workstreams/*")
    calls = [("read", {"filePath": f"{folder}/record.md"}), ("write", {"filePath": f"{folder}/new.md", "content": "x"})]
    terminal = w.start("opencode")

    terminal.say("What came before?", *({"tools": [{"name": name, "input": given}]} for name, given in calls), "So.")

    terminal.quit()
    expect(str(w.requests("opencode")[-1]["messages"]), "# History", "for reading only")
    assert not (folder / "new.md").exists()


@pytest.mark.parametrize("level", ["TRUST_FOLDER", "DO_NOT_TRUST"])
def test_gemini_outside_git_asks_nothing_and_is_captured(w, level):
    (folder := w.home / "plain").mkdir()
    w.work("codex", TASK, cwd=w.trust(folder))
    (w.home / ".gemini/trustedFolders.json").write_text(answers := json.dumps({str(folder): level}))
    terminal = w.start("gemini", cwd=folder)

    sent = terminal.say("Never use MD5.", "Noted.")

    terminal.quit()
    assert ("billing" in sent) == (level == "TRUST_FOLDER") and "MD5" in w.run("agent", "show", cwd=folder)
    assert (w.home / ".gemini/trustedFolders.json").read_text() == answers


def test_gemini_keeps_the_users_answer_about_trust_and_is_then_briefed(w):
    w.work("codex", TASK)
    (answers := w.home / ".gemini/trustedFolders.json").write_text("{}")
    terminal = w.start("gemini", ready="Do you trust")

    terminal.child.send(b"\r")
    terminal.read(25)

    expect(terminal.say("Never use MD5.", "Noted."), "Do not touch billing/")
    terminal.quit()
    assert json.loads(answers.read_text()) == {str(w.project): "TRUST_FOLDER"} and len(shown(w)["rules"]) == 2


@BOTH
def test_a_summary_is_one_request_without_tools_that_leaves_no_session(w, cli):
    w.work(cli, TASK)
    w.apis[cli].canned["side"] = f"```json\n{json.dumps({'goal': 'Sign it.'})}\n```"
    w.apis[cli].canned["title"] = w.apis[cli].canned["side"]
    before = len(w.logs[cli].read_text().splitlines())

    expect(w.run("agent", "refine"), "Summary: Sign it.")

    (request,) = (json.loads(line)["body"] for line in w.logs[cli].read_text().splitlines()[before:])
    assert "signed cookies" in "".join(strings(request)) and "run_shell_command" not in str(request)
    assert not any(tool.get("name") for tool in request.get("tools", []))
    assert len(list(w.home.glob(".gemini/tmp/*/chats/*.jsonl"))) == (cli == "gemini")


@pytest.mark.parametrize(("cli", "other"), [("opencode", "gemini"), ("gemini", "opencode")])
def test_a_limit_switches_between_them(w, cli, other):
    (w.data / "config.toml").write_text(f'on_limit = "ask"\nclis = ["{other}"]\n')
    terminal = w.start(cli)
    terminal.say(TASK, terminal.write("a.py"), {"text": "Added it."})
    limit = {"status": 429, "quota": "PerDay", "message": "Quota", "headers": {"retry-after-ms": "10"}}
    w.apis[cli].turns += [{"error": limit}] * 12
    terminal.type("Now add key rotation.")
    if cli == "gemini":  # Nothing is logged until its dialog is answered.
        terminal.child.expect(rb"(\d)\.(?:\x1b\[[\d;]*m| )+Stop")
        terminal.child.send(terminal.child.match[1])

    terminal.child.expect_exact(b"[y/N]")
    terminal.child.send(b"y")

    terminal.cli, terminal.before = other, 0
    expect(terminal.sent(), "Now add key rotation", "limit cut this turn off")
    terminal.read(3)
    terminal.quit()
