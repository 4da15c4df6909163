"""The real Qwen Code."""

import json

import psutil
import pytest

from real.clis import OWN_INSTRUCTIONS, put, tool_call
from real.world import expect, strings
from support.user import TASK

pytestmark = pytest.mark.real_cli


def shown(w, *name):
    return json.loads(w.run("agent", "show", "--json", *name))


def shell(command):
    return tool_call("run_shell_command", command=command)


def change_settings(w, **changes):
    path = w.home / ".qwen/settings.json"
    put(path, json.loads(path.read_text()) | changes)


def test_a_launch_a_clear_and_a_resume_are_briefed_beside_the_users_own_flag_and_defaults(w):
    hook = {"hooks": [{"type": "command", "command": "echo THEIR-HOOK"}]}
    put(w.home / "defaults.json", {"$version": 4, "hooks": {"SessionStart": [hook]}})
    w.env["QWEN_CODE_SYSTEM_DEFAULTS_PATH"] = str(w.home / "defaults.json")
    w.work("claude", TASK)
    terminal = w.start("qwen", "qwen", "--append-system-prompt", "THEIR-FLAG")
    command_lines = str([process.cmdline() for process in psutil.Process(terminal.child.pid).children(recursive=True)])

    first = terminal.say("Carry on. Never use MD5.", terminal.write("a.py"), "Added a.py.")
    terminal.type("/clear ")
    terminal.read(4)
    cleared = terminal.say("Carry on. Never log it.", "Noted.")
    terminal.quit()
    resumed = w.work("qwen", "Go on.", "qwen", "-c")

    expect(first, "Do not touch billing/.", OWN_INSTRUCTIONS, "THEIR-FLAG", "THEIR-HOOK")
    expect(command_lines, "THEIR-FLAG", absent=["billing"])
    expect(cleared, "- Never use MD5.", "a.py")
    expect(resumed, "- Do not touch billing/.", "- Never log it.")
    assert [text.count("# Handoff:") for text in (first, cleared, resumed)] == [1, 1, 1]
    assert len(shown(w)["rules"]) == 3 and not (w.data / "errors.log").exists()


def test_the_agent_looks_things_up_unasked_and_a_qwen_that_it_starts_is_not_captured(w):
    w.work("claude", TASK)
    change_settings(w, permissions={"allow": ["Bash(qwen *)"]})
    (record,) = (w.data / "store").glob("*/workstreams/*/record.md")
    terminal = w.start("qwen")
    calls = [shell("agent search cookies"), tool_call("read_file", file_path=str(record))]

    terminal.say("What came before?", *calls, "So.")
    expect(str(w.requests("qwen")[-1]["messages"]), "# History", "Exit Code: 0")
    terminal.say("Ask another.", shell("qwen 'Never use tabs.'"), "Inner reply.", "Asked.")

    terminal.quit()
    assert "# Handoff:" not in "".join(strings(w.requests("qwen")[-2]))
    assert shown(w)["rules"] == ["Do not touch billing/."] and "Inner reply" not in record.read_text()


def test_without_hooks_two_terminals_read_their_briefings_unasked_and_keep_their_own_sessions(w):
    change_settings(w, disableAllHooks=True)
    both = {name: w.start("qwen", "agent", "--new", name, "qwen") for name in ("md5", "sha1")}
    paths = list((w.data / "store").glob("*/briefings/*-full.warmstart.md"))

    for name, terminal in both.items():
        sent = terminal.say(f"Add a signer. Never use {name}.", "Noted.")
    (path,) = (path for path in paths if str(path) in sent)
    terminal.say("Read it.", tool_call("read_file", file_path=str(path)), "Read.")
    for terminal in both.values():
        terminal.quit()

    assert "<warmstart-briefing" in str(w.requests("qwen")[-1]["messages"][-1])
    assert [shown(w, name)["rules"] for name in both] == [["Never use md5."], ["Never use sha1."]]


@pytest.mark.parametrize("inject", ["system", "message"])
def test_each_way_in_brings_the_text_once_and_as_written(w, inject):
    rule = "Never import @step0.py in a @pytest.fixture."
    w.work("claude", TASK)
    w.run("agent", "note", "rule", rule)
    w.env["WARMSTART_INJECT"] = inject

    terminal = w.start("qwen", "agent", "--go", "qwen")

    expect(terminal.sent(), rule, "[warmstart: go]", absent=["Content from"])
    assert terminal.say("Never use MD5.", "Noted.").count("# Handoff:") == 1
    terminal.quit()
    assert shown(w)["rules"] == ["Do not touch billing/.", rule, "Never use MD5."]


def test_a_summary_is_one_request_without_tools_that_leaves_no_session(w):
    w.work("qwen", f"{TASK} Mail dev@step0.py or @step0.py about it.")
    w.apis["qwen"].canned["side"] = json.dumps({"goal": "Sign it."})
    before = len(w.logs["qwen"].read_text().splitlines())

    expect(w.run("agent", "refine"), "Summary: Sign it.")

    (request,) = (json.loads(line)["body"] for line in w.logs["qwen"].read_text().splitlines()[before:])
    expect("".join(strings(request)), "signed cookies", absent=[OWN_INSTRUCTIONS, "Content from"])
    assert not request.get("tools") and len(list(w.home.glob(".qwen/projects/*/chats/*.jsonl"))) == 1


def test_a_limit_offers_a_switch_while_qwen_is_still_trying(w):
    (w.data / "config.toml").write_text('on_limit = "ask"\nclis = ["claude"]\n')
    terminal = w.start("qwen")
    terminal.say(TASK, terminal.write("a.py"), "Added it.")
    w.apis["qwen"].turns += [{"error": {"status": 429, "message": "You have reached your usage limit."}}] * 60
    terminal.type("Now add key rotation.")

    terminal.child.expect_exact(b"[y/N]")
    terminal.child.send(b"y")

    terminal.cli, terminal.before = "claude", 0
    expect(terminal.sent(), "Now add key rotation", "limit cut this turn off")
    terminal.read(3)
    terminal.quit()
    left = [process for process in psutil.process_iter(["environ", "cmdline"]) if "qwen-code" in str(process.info)]
    assert not [process for process in left if (process.info["environ"] or {}).get("HOME") == str(w.home)]
