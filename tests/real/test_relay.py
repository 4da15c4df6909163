"""One task, through every real CLI."""

import json

import pytest

from real.world import DRIVERS, expect
from support.user import TASK

pytestmark = pytest.mark.real_cli


def started(w, cli):
    if cli != "opencode2":
        return w.start(cli)
    terminal = w.start(cli, ready="(?i)what.{1,3}s new")  # It says so at its first start after version 1.
    terminal.child.send(b"\x1b")
    terminal.read(6)
    return terminal


def test_each_adds_a_rule_and_a_file_and_the_last_is_given_them_all(w):
    rules, files = ["Do not touch billing/."], []
    w.work("claude", TASK)
    for cli in [*(name for name in DRIVERS if name != "claude"), "claude"]:
        rule = f"Never import legacy_{cli}."
        terminal = started(w, cli)

        sent = terminal.say(f"Carry on. {rule}", terminal.write(f"by_{cli}.py"), {"text": "Added it."})

        terminal.quit()
        assert sent.count("# Handoff:") == 1 and [sent.count(f"- {known}") for known in rules] == [1] * len(rules), cli
        expect(sent, "- Move login to signed cookies.", *files)
        assert (w.project / f"by_{cli}.py").exists()
        rules.append(rule)
        files.append(f"by_{cli}.py")
    assert len(files) == 8 and json.loads(w.run("agent", "show", "--json"))["rules"] == rules
    assert not (w.data / "errors.log").exists()
