"""The real OpenCode 2, and what is new in both versions' plugins."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from real.clis import OWN_INSTRUCTIONS, put, tool_call
from real.world import expect, strings
from support.user import TASK

pytestmark = pytest.mark.real_cli
CLI = "opencode2"
FOOTER = "Fix the footer link on the home page. Never use Bootstrap."


def shown(w, cwd=None):
    return json.loads(w.run("agent", "show", "--json", cwd=cwd))


def query(w, sql):
    with closing(sqlite3.connect(w.home / ".local/share/opencode/opencode.db")) as database:
        return database.execute(sql).fetchall()


def set_in_project(w, **settings):
    put(w.project / "opencode.json", {"$schema": "https://opencode.ai/config.json", **settings})


def test_two_projects_get_only_their_own_briefing_beside_the_users_service(w):
    blog = w.repository("blog")
    w.work(CLI, TASK)
    w.work(CLI, FOOTER, cwd=blog)
    w.run("opencode", "service", "start")

    in_shop, in_blog = w.start(CLI), w.start(CLI, cwd=blog)
    expect(in_shop.say("Never use MD5.", "Noted."), "billing/", OWN_INSTRUCTIONS, absent=["Bootstrap"])
    expect(in_blog.say("Never use jQuery.", "Noted."), "Bootstrap", absent=["billing/"])
    w.run("opencode", "run", "Through the service.")
    expect(str(w.requests(CLI)[-1]), "Through the service.", absent=["warmstart-briefing"])
    in_shop.quit()
    in_blog.quit()

    assert shown(w)["rules"] == ["Do not touch billing/.", "Never use MD5."]
    assert shown(w, blog)["rules"] == ["Never use Bootstrap.", "Never use jQuery."]
    assert not (w.data / "errors.log").exists() and not list(w.data.glob("store/*/briefings/*.held"))


def test_a_resume_and_a_clear_each_get_one_briefing_with_the_news(w):
    w.work(CLI, TASK)
    w.run("agent", "note", "rule", "Quote every cell.")
    w.apis[CLI].turns += ["Going on."]

    terminal = w.start(CLI, "agent", "--go", "opencode", "-c")
    sent = terminal.sent()
    expect(sent, "Quote every cell.", "[warmstart: go]")
    assert sent.count("<warmstart-briefing") == 1
    terminal.say("Never use MD5.", terminal.write("cookies.py"), "Signing is in. Rotation is left.")
    terminal.type("/new")
    terminal.read(2)
    sent = terminal.say("Carry on.", "OK.")
    terminal.quit()

    expect(sent, "Never use MD5.", "Rotation is left")
    assert sent.count("<warmstart-briefing") == 1
    assert not query(w, "SELECT hash FROM instruction_blob WHERE value LIKE '%warmstart-briefing%'")


def test_recall_needs_no_prompt_and_opens_nothing_else(w):
    w.work(CLI, TASK)
    set_in_project(w, permission={"bash": "ask"})
    (folder,) = (w.data / "store").glob("*/workstreams/*")
    terminal = w.start(CLI)

    terminal.say(
        "What came before?",
        tool_call("read", path=f"{folder}/record.md"),
        tool_call("write", path=f"{folder}/new.md", content="x"),
        tool_call("shell", command="agent list"),
        tool_call("shell", command="agent list > listed"),
    )
    terminal.child.expect(b"Reject")
    terminal.child.send(b"\x1b")
    terminal.read(2)

    results = str(w.requests(CLI)[-1]["messages"])
    expect(results, "# History", "for reading only", shown(w)["name"])
    assert not (folder / "new.md").exists() and not (w.project / "listed").exists()


def test_where_a_policy_forbids_plugins_it_is_still_briefed_and_captured(w):
    w.work(CLI, TASK)
    set_in_project(w, policies=[{"action": "plugin.use", "resource": "*warmstart*", "effect": "deny"}])

    expect(w.work(CLI, "Never use MD5."), "Do not touch billing/")

    assert query(w, "SELECT hash FROM instruction_blob WHERE value LIKE '%warmstart-briefing%'")
    assert shown(w)["rules"] == ["Do not touch billing/.", "Never use MD5."]


@pytest.mark.parametrize("has_login", [False, True])
def test_a_summary_is_one_request_that_leaves_no_session_and_starts_no_server(w, has_login):
    set_in_project(w, mcp={"mine": {"type": "local", "command": ["touch", f"{w.home}/mcp-started"]}})
    w.put_on_path(CLI)
    if has_login:
        w.run("opencode", "api", "--standalone", "POST", "/api/integration/anthropic/connect/key", "-d", '{"key":"k"}')
        assert query(w, "SELECT id FROM credential")
    w.work(CLI, TASK)
    (w.home / "mcp-started").unlink()
    w.apis[CLI].canned["side"] = json.dumps({"goal": "Sign it."})
    before = len(w.logs[CLI].read_text().splitlines())

    expect(w.run("agent", "refine"), "Summary: Sign it.")

    (request,) = (json.loads(line)["body"] for line in w.logs[CLI].read_text().splitlines()[before:])
    assert "signed cookies" in "".join(strings(request)) and not request.get("tools")
    assert len(query(w, "SELECT id FROM session_v2")) == 1 and not (w.home / "mcp-started").exists()
    assert not list(w.home.glob(".local/state/opencode/service*"))


@pytest.mark.parametrize("cli", ["opencode", CLI])
def test_a_long_wait_is_a_limit_while_it_lasts_and_after_the_user_quits(w, cli):
    (w.data / "config.toml").write_text('on_limit = "ask"\nclis = ["codex"]\n')
    terminal = w.start(cli)
    refusal = {"status": 429, "message": "Rate limit exceeded", "headers": {"retry-after": "7200"}}
    terminal.say(TASK, terminal.write("a.py"), {"error": refusal})

    terminal.child.expect_exact(b"[y/N]")
    terminal.child.send(b"n")
    terminal.read(2)
    terminal.quit()

    expect(w.run("agent", "show"), "usage limit")
    (limit,) = w.data.glob("limits/opencode/*.json")
    assert json.loads(limit.read_text())["resets_at"] == pytest.approx(time.time() + 7200, abs=120)
