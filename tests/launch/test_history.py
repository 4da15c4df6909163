"""The history, and what the agent may do with it."""

import json
import shlex

import pytest

from support.user import TASK, write_script


def decision(user, tool, **given):
    """What our hook tells Claude Code before that tool call."""
    call = user.write(
        user.home / "call.json", json.dumps({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given})
    )
    hook, answer = user.data / "integrations/claude/hook.sh", user.home / "answer.json"
    user.start("claude").order("run", shlex.join(["sh", str(hook)]) + f" <{call} >{answer}").quit()
    return answer.read_text() and json.loads(answer.read_text())["hookSpecificOutput"]["permissionDecision"]


def test_a_cli_that_is_gone_before_the_answer_is_no_fault_of_ours(user):
    user.seed("auth")
    asked = {"file_path": str(user.stored("workstreams/*/record.md")[0])}
    assert decision(user, "Read", **asked) == "allow"
    hook = shlex.join(["sh", str(user.data / "integrations/claude/hook.sh")])
    # The hook has its input only once nobody reads its output.
    unread = f"{{ sleep 0.3; cat {user.home}/call.json; }} | {hook} | true"

    user.start("claude").order("run", unread).quit()

    assert not (user.data / "errors.log").exists()


def test_the_index_leads_to_each_sessions_page(user):
    user.work("claude", reply="Signing works.")
    user.agent("alias", "shop")
    user.work("agent --resume shop codex", "New task: Paginate the orders endpoint.", edit="orders.py")
    index = user.home / user.agent("show").rpartition("History: ")[2].strip()

    tasks = index.read_text().partition("## Tasks\n")[2].partition("\n\n")[0].splitlines()

    assert len(tasks) == 2 and "signed cookies" in tasks[0]
    page = (index.parent / tasks[0].rpartition("See ")[2]).read_text()
    assert TASK in page and "Signing works." in page and "Paginate" not in page


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Read", {"file_path": "{ours}/record.md"}, "allow"),
        ("Grep", {"path": "{ours}/history", "pattern": "cookie"}, "allow"),
        ("Glob", {"path": "{ours}/history", "pattern": "*.md"}, "allow"),
        ("Glob", {"path": "{ours}/history", "pattern": "../../../../*/*/*/record.md"}, ""),
        ("Read", {"file_path": "{theirs}/record.md"}, ""),
        ("Read", {"file_path": "{ours}/history/link.txt"}, ""),
        ("Read", {"file_path": "{ours}/history/../handoff.json"}, ""),
        ("Bash", {"command": "grep -rn -C 2 'a|b' {ours}/history | head -20"}, "allow"),
        ("Bash", {"command": "cat {ours}/record.md {theirs}/record.md"}, ""),
        ("Edit", {"file_path": "{ours}/record.md"}, "deny"),
        ("Write", {"file_path": "{ours}/history/new.md"}, "deny"),
    ],
)
def test_the_agent_may_read_this_projects_history_and_write_none(user, tool, given, expected):
    user.seed("auth")
    (ours,) = user.stored("workstreams/*")
    other = user.repository("other")
    user.agent("import", user.past("claude", cwd=other).path, cwd=other)
    (theirs,) = set(user.stored("workstreams/*")) - {ours}
    (ours / "history/link.txt").symlink_to(theirs / "record.md")

    assert (
        decision(user, tool, **{key: text.format(ours=ours, theirs=theirs) for key, text in given.items()}) == expected
    )


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ('agent search "why no lock?" 2>&1 | head -20', "allow"),
        ("agent show auth@2 --field goal", "allow"),
        ("warmstart list --json", "allow"),
        ("agent search x; touch y", ""),
        ("agent search $(touch y)", ""),
        ("agent show >notes.md", ""),
        ("agent rm auth --yes", ""),
        ("agent searching", ""),
    ],
)
def test_only_a_plain_lookup_needs_no_permission(user, command, answer):
    assert decision(user, "Bash", command=command) == answer


def test_another_program_of_our_name_is_not_allowed(user):
    write_script(user.home / "theirs/agent", "#!/bin/sh\n")
    user.env["PATH"] = f"{user.home}/theirs:{user.env['PATH']}"

    assert decision(user, "Bash", command="agent search lock") == ""
