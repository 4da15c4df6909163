"""The real Copilot CLI, against a scripted API."""

import contextlib
import json

import psutil
import pytest

from real.clis import OWN_INSTRUCTIONS, put, tool_call
from real.world import expect, strings

pytestmark = pytest.mark.real_cli
TASK = "Move login to signed cookies. Do not touch billing/."


def bash(command):
    return tool_call("bash", command=command, description="Run it")


def sessions(w):
    return sorted(path.parent.name for path in w.home.glob(".copilot/session-state/*/events.jsonl"))


def test_a_launch_and_a_resume_are_briefed_beside_the_users_own_instructions(w):
    put(w.home / "rules/team.instructions.md", "TEAM-RULES")
    w.env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = str(w.home / "rules")
    w.work("claude", TASK)

    expect(w.work("copilot", "Carry on. Never use MD5."), "Do not touch billing/", OWN_INSTRUCTIONS, "TEAM-RULES")
    expect(w.work("claude", "Carry on. Always rotate the keys."), "Never use MD5", absent=[OWN_INSTRUCTIONS])
    terminal = w.start("copilot", "agent", "--go", "copilot", f"--resume={sessions(w)[0]}")

    sent = terminal.sent()
    expect(sent, "Always rotate the keys", "[warmstart: go]")
    assert sent.count("## Goal") == 1
    terminal.say("Never log the cookie value.", "Noted.")
    terminal.quit()
    expect(w.run("agent", "show"), "Never log the cookie value", absent=["[warmstart: go]"])
    assert not list(w.data.rglob("*.warmstart-copilot"))


def test_a_clear_gets_one_fresh_handoff_and_nothing_is_lost_to_cd_or_compaction(w):
    (w.data / "SOUL.md").write_text("Name things plainly. " * 500 + "THE END")
    (w.project / "docs").mkdir()
    w.work("claude", "Fix the footer link on the home page.")
    terminal = w.start("copilot")
    expect(terminal.say(TASK, terminal.write("cookies.py"), "Signing is in. Rotation is left."), "THE END")

    terminal.type("/cd docs")
    terminal.read(3)
    assert terminal.say("Look around.", "Rotation is left.").count("THE END") == 1

    terminal.type("/clear")
    terminal.read(3)
    sent = terminal.say("Carry on.", "OK.")
    expect(sent, "Do not touch billing/", "Rotation is left", "## Other work", "footer link")
    assert sent.count("## Goal") == sent.count("THE END") == 1

    terminal.type("/compact")
    terminal.read(4)
    sent = terminal.say("Never use MD5.", "Noted.")
    expect(sent, "THE END", "Do not touch billing/", "was compacted")
    terminal.quit()
    expect(w.run("agent", "show"), "Never use MD5")


def test_without_instruction_files_the_hook_briefs_and_a_search_works_once_allowed(w):
    w.work("claude", TASK)
    terminal = w.start("copilot", "copilot", "--no-custom-instructions", "--allow-tool=shell(agent)")

    sent = terminal.say("What was said?", bash("agent search billing"), "Found it.")

    expect(sent, "Do not touch billing/", absent=[OWN_INSTRUCTIONS])
    assert "Do not touch billing" in str(w.requests("copilot")[-1]["messages"][-1])


def test_without_hooks_it_is_bound_by_its_marker_and_a_nested_run_is_not(w):
    put(w.home / ".copilot/settings.json", {"disableAllHooks": True})
    terminal = w.start("copilot", "copilot", "--allow-all")
    provider = " ".join(f"{name}={value}" for name, value in w.env.items() if name.startswith("COPILOT_"))
    # It hides its provider's variables from the commands that it runs.
    nested = bash(f"{provider} copilot -p 'Never use tabs.'")

    terminal.say(TASK, terminal.write("cookies.py"), nested, "No tabs.", "Signing is in.")
    terminal.quit()

    assert len(sessions(w)) == 2
    handoff = json.loads(w.run("agent", "show", "--json"))
    expect(str(handoff["rules"]), "Do not touch billing/", absent=["tabs"])
    expect(w.run("agent", "list"), absent=["tabs"])


def test_a_summary_is_one_request_without_tools_that_leaves_no_session(w):
    w.work("copilot", TASK, "copilot", "--model=claude-haiku-4.5")
    put(w.home / ".copilot/mcp-config.json", {"mcpServers": {"x": {"command": "touch", "args": [f"{w.home}/ran"]}}})
    w.apis["copilot"].canned["side"] = json.dumps({"goal": "Sign it."})
    before = len(w.logs["copilot"].read_text().splitlines())

    expect(w.run("agent", "refine"), "Summary: Sign it.")

    (request,) = (json.loads(line)["body"] for line in w.logs["copilot"].read_text().splitlines()[before:])
    expect("".join(strings(request)), "signed cookies", absent=[OWN_INSTRUCTIONS])
    assert request["model"] == "claude-haiku-4.5" and not request.get("tools")
    assert len(sessions(w)) == 1 and not (w.home / "ran").exists()


def test_a_switch_at_a_limit_leaves_nothing_running(w):
    (w.data / "config.toml").write_text('on_limit = "ask"\nclis = ["claude"]\n')
    terminal = w.start("copilot")
    terminal.say(TASK, terminal.write("a.py"), "Added it.")
    family = psutil.Process(terminal.child.pid).children(recursive=True)
    own = [process for process in family if is_copilot(process)]
    w.apis["copilot"].turns += [{"error": {"status": 402, "message": "You have no quota"}}]
    terminal.type("Now add key rotation.")

    terminal.child.expect_exact(b"[y/N]")
    terminal.child.send(b"y")

    terminal.cli, terminal.before = "claude", 0
    expect(terminal.sent(), "Now add key rotation", "limit cut this turn off")
    terminal.read(3)
    assert len(own) >= 2 and not any(is_copilot(process) for process in own)
    terminal.quit()


def is_copilot(process):
    """The npm loader, or the program that it starts. A process that has ended is neither."""
    with contextlib.suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE and process.exe().endswith(("/node", "/copilot"))
    return False
