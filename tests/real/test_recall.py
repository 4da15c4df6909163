"""The real CLIs look up the past."""

import json

import pytest

from real.world import expect

pytestmark = pytest.mark.real_cli
TASK = "Name the cookie marmalade, and sign it."


def last_result(w):
    return json.dumps([part for part in w.requests("claude")[-1]["messages"][-2:] if "tool_result" in str(part)])


def ask_with(w, call, *arguments):
    w.work("codex", TASK)
    (w.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"disableAutoMode": "disable"}}))
    terminal = w.start("claude", "agent", "--new", "other", "claude", *arguments)
    terminal.read(4)
    terminal.say("What did we call it?", {"tools": [call]}, {"text": "Found it."})
    expect(last_result(w), "marmalade")
    terminal.quit()


def test_claude_searches_without_a_prompt(w):
    ask_with(w, {"name": "Bash", "input": {"command": "agent search 'cookie name?'"}})


def test_claude_calls_our_mcp_server(w):
    server = {"command": "warmstart", "args": ["mcp"], "alwaysLoad": True}
    ask_with(
        w,
        {"name": "mcp__warmstart__search", "input": {"query": "cookie name"}},
        f"--mcp-config={json.dumps({'mcpServers': {'warmstart': server}})}",
        "--allowedTools=mcp__warmstart__search",
    )
