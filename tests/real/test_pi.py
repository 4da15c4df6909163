"""The real pi."""

import json

import pytest

from real.clis import OWN_INSTRUCTIONS, put, tool_call
from real.world import expect, strings
from support.user import TASK

pytestmark = pytest.mark.real_cli
NUDGE = """\
export default (pi) => pi.registerCommand("nudge", { handler: async () => pi.sendUserMessage("Never use tabs.") })
"""


def shown(w, *name):
    return json.loads(w.run("agent", "show", "--json", *name))


def test_a_launch_a_clear_and_a_resume_are_briefed_and_only_typed_words_are_kept(w):
    put(w.home / ".pi/agent/prompts/audit.md", "Never use eval. Audit $1.")
    put(w.home / ".pi/agent/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\nNever use sed.")
    put(w.home / ".pi/agent/extensions/nudge.js", NUDGE)
    terminal = w.start("pi")
    terminal.say(TASK, terminal.write("a.py"), {"text": "Added a.py."})
    for command in ("/audit a.py", "/skill:tidy a.py", "/nudge"):
        assert terminal.say(command, "Done.").count("<warmstart-briefing") == 1

    terminal.type("/new")
    terminal.read(2)
    sent = terminal.say("Carry on. Never use MD5.", tool_call("bash", command="agent search billing"), "Noted.")
    terminal.quit()

    expect(sent, "- Do not touch billing/.", "a.py", OWN_INSTRUCTIONS, absent=["use eval", "use sed", "use tabs"])
    expect(str(w.requests("pi")[-1]["messages"][-1]), "billing/")
    assert terminal.screen.getvalue().count(b"warmstart: ") >= 3
    w.run("agent", "note", "rule", "Quote every cell.")
    resumed = w.work("pi", "Go on.", "pi", "-c")
    assert "Quote every cell." in resumed and resumed.count("<warmstart-briefing") == 1
    assert shown(w)["rules"] == ["Do not touch billing/.", "Never use MD5.", "Quote every cell."]
    assert not (w.data / "errors.log").exists()


def test_a_broken_or_missing_extension_costs_neither_the_briefing_nor_the_users_text(w):
    (extension,) = w.data.glob("**/pi/extension.js")
    extension.write_text("not JavaScript (")
    expect(w.work("pi", TASK), "<warmstart-briefing", OWN_INSTRUCTIONS)

    extension.unlink()
    put(w.project / ".pi/APPEND_SYSTEM.md", "THE-PROJECTS-TEXT")
    sent = w.work("pi", "Never use MD5.", "pi", "--approve", "-c", "-e", str(extension))

    expect(sent, "- Do not touch billing/.", "THE-PROJECTS-TEXT", absent=[OWN_INSTRUCTIONS])
    assert shown(w)["rules"] == ["Do not touch billing/.", "Never use MD5."]


def test_two_terminals_keep_their_own_sessions_and_a_resume_inside_one_follows_the_session(w):
    both = {name: w.start("pi", "agent", "--new", name, "pi") for name in ("md5", "sha1")}
    for name, terminal in both.items():
        terminal.say(f"Add a signer. Never use {name}.", "Noted.")
    for terminal in both.values():
        terminal.quit()
    assert [shown(w, name)["rules"] for name in both] == [["Never use md5."], ["Never use sha1."]]

    terminal = w.start("pi", "agent", "--resume", "md5", "pi")
    terminal.type("/resume")
    terminal.read(2)
    terminal.type("sha1")
    terminal.read(2)
    sent = terminal.say("Never log it.", "Noted.")
    terminal.quit()

    expect(sent, "Never use sha1.", "<warmstart-briefing", absent=["- Never use md5."])
    assert shown(w, "sha1")["rules"] == ["Never use sha1.", "Never log it."]


def test_a_first_message_a_fork_a_summary_and_a_limit(w):
    w.work("pi", TASK)
    w.apis["pi"].canned["side"] = json.dumps({"goal": "Sign it."})
    before = len(w.logs["pi"].read_text().splitlines())
    expect(w.run("agent", "refine"), "Summary: Sign it.")
    (request,) = (json.loads(line)["body"] for line in w.logs["pi"].read_text().splitlines()[before:])
    expect("".join(strings(request)), "signed cookies", absent=[OWN_INSTRUCTIONS])
    assert not request.get("tools") and len(list(w.home.glob(".pi/agent/sessions/*/*"))) == 1

    w.env["WARMSTART_INJECT"] = "message"
    (w.data / "config.toml").write_text('on_limit = "ask"\nclis = ["claude"]\n')
    terminal = w.start("pi", "agent", "--go", "pi")
    expect(terminal.sent(), "- Do not touch billing/.", "[warmstart: go]", OWN_INSTRUCTIONS)
    terminal.say("Never use MD5.", "Hashing is settled.")
    terminal.type("/clone")
    terminal.read(2)
    w.apis["pi"].turns += [{"error": {"status": 429, "type": "rate_limit_error", "message": "No."}}] * 4
    terminal.type("Now add key rotation.")
    terminal.child.expect_exact(b"[y/N]")
    terminal.child.send(b"n")
    terminal.read(2)
    terminal.quit()

    assert shown(w)["rules"] == ["Do not touch billing/.", "Never use MD5."]
    assert shown(w)["text"].count("Hashing is settled.") == 1
