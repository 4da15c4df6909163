import json

import pytest

from real import openai_api
from real.world import expect, strings
from support.logs import ClaudeLog
from support.user import until

pytestmark = pytest.mark.real_cli
TASK = "Move login to signed cookies. Do not touch billing/."


def test_round_trip(w):
    claude = w.start("claude")
    claude.say(TASK, claude.write("cookies.py"), {"text": "Signing works. Key rotation is left."})
    claude.quit()
    sent = w.work("codex", "Carry on. Never log the cookie value.")
    expect(sent, "signed cookies", "Do not touch billing/", "Key rotation", str(w.project / "cookies.py"))
    sent = w.work("claude", "Carry on.")
    expect(sent, "signed cookies", "Do not touch billing/", "Never log the cookie value")


def test_named_review(w):
    (w.data / "contexts").mkdir(exist_ok=True)
    (w.data / "contexts/review.md").write_text("MY-REVIEW-CONTEXT\n")
    expect(w.work("claude", TASK, "agent", "--new", "auth-refactor", "claude"), absent=["MY-REVIEW-CONTEXT"])
    w.work("claude", "Paginate the orders endpoint.", "agent", "--new", "api-v2", "claude")
    codex = w.start("codex", "agent", "--mode", "review", "--resume", "auth-refactor", "codex")
    # Nothing is typed: the handshake is the first message.
    expect(codex.sent(), "MY-REVIEW-CONTEXT", "Do not touch billing/")
    codex.quit()
    expect(w.run("agent", "show", "auth-refactor"), "signed cookies", absent=["Paginate"])


def test_keeps_users_own_instructions(w):
    w.work("codex", TASK)
    sent = w.work("claude", "Carry on.", "claude", "--append-system-prompt", "MINE-1", "--allowedTools", "Read")
    expect(sent, "MINE-1", "Do not touch billing/")
    w.codex_config.write_text('developer_instructions = "MINE-2"\n' + w.codex_config.read_text())
    expect(w.work("codex", "Carry on."), "MINE-2", "Do not touch billing/")


def test_survives_empty_and_scripted_runs(w):
    w.work("claude", TASK)
    w.start("codex").quit()
    w.run("claude", "-p", "Name a colour.")
    assert "billing/" not in str(w.requests("claude")[-1]), "a scripted run was given the handoff"
    expect(w.work("codex", "Carry on."), "Do not touch billing/", absent=["Name a colour"])


def test_stays_in_its_project(w):
    first, second = w.repository("my_app"), w.repository("my-app")
    w.work("claude", TASK, cwd=first)
    expect(w.work("claude", "Add a licence.", cwd=second), absent=["billing/"])
    (first / "src").mkdir()
    expect(w.work("codex", "Carry on.", cwd=w.trust(first / "src")), "billing/", absent=["Add a licence"])


def test_after_usage_limit(w):
    codex = w.start("codex")
    codex.say(TASK, codex.write("cookies.py"), {"text": "Signing works."})
    codex.say("Now add key rotation.", {"status": 429, "error": {"type": "usage_limit_reached"}})
    codex.quit()
    expect(w.work("claude", "Go on."), "Now add key rotation", "Do not touch billing/")
    expect(w.run("agent", "show"), absent=["hit your usage limit"])


def test_holds_no_secret(w):
    token, password = "ghp_" + "a1B2" * 9, "hunter2hunter2"
    w.work("claude", f"Always push with {token}. The database is postgres://app:{password}@db/shop. {TASK}")
    expect(w.work("codex", "Carry on."), "Do not touch billing/", absent=[token, password])
    stored = "".join(f.read_text(errors="replace") for f in w.data.rglob("*") if f.is_file())
    expect(stored, absent=[token, password])


def test_takes_the_agents_notes(w):
    claude = w.start("claude")
    filler = "\n\n".join(f"Module {n} now imports the signer and its checks were updated." for n in range(150))
    note = "Handoff: failed: itsdangerous 1.x, because it cannot rotate keys"
    claude.say(TASK, claude.write("cookies.py"), {"text": f"{filler}\n\n{note}"})
    claude.say("Now tidy the imports.", claude.write("tidy.py"), {"text": filler})
    claude.quit()
    expect(w.work("codex", "Carry on."), "itsdangerous 1.x", "cannot rotate keys")


def test_ignores_a_side_question(w):
    w.work("claude", TASK)
    codex = w.start("codex")
    codex.say("What does HTTP 418 mean?", {"text": "It is a joke status about teapots."})
    codex.quit()
    expect(w.run("agent", "show", "--field", "goal"), "signed cookies", absent=["418"])


def test_reaches_a_native_resume(w):
    w.work("claude", TASK)
    w.work("codex", "Carry on. Never log the cookie value.")
    expect(w.work("claude", "Carry on.", "claude", "--continue"), "Never log the cookie value")


def test_power_cut(w):
    for cli, other, rule in (("claude", "codex", "Never rename the table."), ("codex", "claude", "Never use MD5.")):
        terminal = w.start(cli)
        terminal.say(f"{TASK} {rule}", terminal.write(f"{cli}.py"), {"text": "Started."})
        terminal.kill()
        expect(w.work(other, "Carry on."), rule)


def test_two_terminals(w):
    for cli in ("claude", "codex"):
        first = w.start(cli, "agent", "--new", f"auth-{cli}", cli)
        second = w.start(cli, "agent", "--new", f"api-{cli}", cli)
        first.say(TASK, first.write(f"a_{cli}.py"), {"text": "Started."})
        second.say("Paginate the orders endpoint.", second.write(f"b_{cli}.py"), {"text": "Started."})
        first.quit()
        second.quit()
        expect(w.run("agent", "show", f"auth-{cli}"), "signed cookies", absent=["Paginate"])
        expect(w.run("agent", "show", f"api-{cli}"), "Paginate", absent=["signed cookies"])


def test_the_handshake_adds_no_version(w):
    w.work("codex", TASK, "agent", "--new", "auth", "codex")
    for cli in ("claude", "codex"):
        terminal = w.start(cli, "agent", "--resume", "auth", cli)
        expect(terminal.sent(), "restate the goal", "Do not touch billing/")
        terminal.quit()
    expect(w.run("agent", "show"), "auth, version 1")


def test_the_first_message_and_the_file_carry_the_briefing(w):
    w.work("claude", TASK)
    for cli in ("claude", "codex"):
        terminal = w.start(cli, "WARMSTART_INJECT=message", cli, f"Carry on. Never call {cli}_init.")
        expect(terminal.sent(), "Do not touch billing/", f"Never call {cli}_init.")
        terminal.quit()
        expect(w.work(cli, "Carry on.", "WARMSTART_INJECT=file", cli), "-full.warmstart.md", absent=["billing/"])
    rules = json.loads(w.run("agent", "show", "--json"))["rules"]
    assert rules == ["Do not touch billing/.", "Never call claude_init.", "Never call codex_init."]


def test_codex_resume_is_captured_and_hears_the_news(w):
    w.work("codex", TASK, "agent", "--new", "auth", "codex")
    w.work("codex", "Never rename the table.", "codex", "resume", "--last")
    expect(w.work("claude", "Carry on. Never use MD5."), "Never rename the table.")
    expect(w.work("codex", "Carry on.", "codex", "resume", "--last"), "Never use MD5.")


def test_claude_hears_the_rules_after_compaction_and_its_work_as_background_after_clear(w):
    claude = w.start("claude")
    claude.say(TASK, claude.write("a.py"), {"text": "Started."})
    claude.type("/compact")
    claude.read(4)
    expect(claude.say("Carry on."), "The conversation was compacted", "- Do not touch billing/.")
    claude.type("/clear")
    claude.read(2)
    sent = claude.say("Paginate the orders endpoint.", claude.write("b.py"), {"text": "Started."})
    expect(sent, "The handoff below is background", "Do not touch billing/.")
    claude.quit()
    expect(w.run("agent", "show", "--field", "goal"), "Paginate")


def test_claude_without_hooks_is_found_by_the_marker(w):
    w.work("claude", TASK, "claude", "--settings", '{"disableAllHooks": true}')
    expect(w.run("agent", "show"), "Do not touch billing/")


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_refine_offers_no_tools_and_a_limit_changes_nothing(w, cli):
    (w.home / "private").write_text("PRIVATE-TEXT")
    w.codex_config.write_text(
        w.codex_config.read_text() + f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{w.home}/ran"]\n'
    )
    log = ClaudeLog(w.home / "past.jsonl", "past", w.project).turn(f"{TASK} Do it as in @{w.home}/private").close()
    w.run("agent", "import", log.path)
    limit = {"status": 429, "error": {"type": "usage_limit_reached"}}
    w.apis[cli].turns += [{"error": {"status": 429}} if cli == "claude" else limit, summary_from(cli)]

    with pytest.raises(AssertionError, match="unchanged"):
        w.run("agent", "refine", "--with", cli)
    expect(w.run("agent", "show"), "version 1")
    expect(w.run("agent", "refine", "--with", cli), "+ next: ", "Rotate the keys.")

    request = w.requests(cli)[-1]
    assert openai_api.tool_names(request) - {"StructuredOutput"} == set()
    expect("".join(strings(request)), "signed cookies", absent=["PRIVATE-TEXT"])
    assert not (w.home / "ran").exists() and not list(w.home.glob(".c*/[ps]*/**/*.jsonl"))


def summary_from(cli):
    lists = {name: [] for name in ("decisions", "progress", "dead_ends")}
    reply = {
        "goal": "Sign it.",
        "stopped": "",
        "rules": ["Do not touch billing/."],
        "next": ["Rotate the keys."],
        **lists,
    }
    return {"tools": [{"name": "StructuredOutput", "input": reply}]} if cli == "claude" else {"text": json.dumps(reply)}


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_session_is_summarised_by_its_own_cli_after_the_exit(w, cli):
    (w.data / "config.toml").write_text('refine = "auto"\n')
    terminal = w.start(cli)
    terminal.say(TASK, terminal.write("a.py"), {"text": "Added it."})
    w.apis[cli].turns.append(summary_from(cli))

    terminal.quit()

    until(lambda: "Summary: Rotate the keys." in w.run("agent", "show"))
    assert not w.requests("codex" if cli == "claude" else "claude")


@pytest.mark.parametrize("is_cancelled", [False, True])
@pytest.mark.parametrize(("cli", "other"), [("claude", "codex"), ("codex", "claude")])
def test_a_limit_switches_to_the_other_cli_unless_a_key_cancels(w, cli, other, is_cancelled):
    (w.data / "config.toml").write_text(f'on_limit = "switch"\nclis = ["{other}"]\n')
    w.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    w.start("codex").quit()  # Its question about the hook would hold up the switch.
    terminal = w.start(cli)
    terminal.say(TASK, terminal.write("a.py"), {"text": "Added it."})
    limit = {"error": {"status": 429}} if cli == "claude" else {"status": 429, "error": {"type": "usage_limit_reached"}}
    w.apis[cli].turns.append(limit)
    terminal.type("Now add key rotation.")

    terminal.child.expect(b"any key cancels")

    if is_cancelled:
        terminal.child.send(b"x")
        terminal.read(6)
        assert not w.requests(other)
    else:
        terminal.cli, terminal.before = other, 0
        expect(terminal.sent(), "Now add key rotation", "limit cut this turn off", "Do not touch billing/")
    terminal.quit()


def test_the_history_is_read_and_searched_without_a_prompt_and_never_written(w):
    w.work("codex", TASK)
    (w.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"disableAutoMode": "disable"}}))
    (folder,) = (w.data / "store").glob("*/workstreams/*")
    calls = [
        ("Read", {"file_path": f"{folder}/record.md"}),
        ("Bash", {"command": f"grep -rn 'Added step' {folder}/history | head -5"}),
        ("Write", {"file_path": f"{folder}/history/new.md", "content": "x"}),
    ]
    claude = w.start("claude")
    claude.say(
        "What came before?", *({"tools": [{"name": name, "input": given}]} for name, given in calls), {"text": "So."}
    )
    claude.quit()

    expect(str(w.requests("claude")[-1]["messages"]), "# History", "> Added step0.py", "for reading only")
    assert not (folder / "history/new.md").exists()


def test_a_paste_is_a_request(w):
    w.work(
        "claude",
        "Move login to signed cookies.\nThey last a week.\nKeep the old route.\nTest it.\nDo not touch billing/.",
    )

    expect(w.run("agent", "show", "--field", "goal"), "signed cookies")
    expect(w.run("agent", "show", "--field", "rules"), "Do not touch billing/")


def test_a_note_in_codexs_sandbox_says_why_not_and_what_to_do(w):
    w.work("claude", TASK)
    w.codex_config.write_text(w.codex_config.read_text().replace("danger-full-access", "read-only"))
    codex = w.start("codex")
    codex.say("Note it.", {"calls": [{"shell": f"{w.data}/bin/agent note next Rotate the keys"}]}, {"text": "No."})
    codex.quit()

    expect(str(w.requests("codex")[-1]["input"][-1]), "sandbox lets nothing be written", "Handoff: KIND")
