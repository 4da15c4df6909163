import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.user import REPOSITORY, TASK, until
from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.parse import DEEPEST, MOST_LINES, parse
from warmstart.handoff.state.edits import Edit
from warmstart.store import edits
from warmstart.store.workstreams import Workstream


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["add", "add", "undo", "tidy"]) | st.integers(0, 9), max_size=25))
def test_no_order_of_edits_undos_and_deletions_loses_another_edit(steps):
    with tempfile.TemporaryDirectory() as folder:
        workstream, expected = Workstream(folder, "0" * 16), []
        for number, step in enumerate(steps):
            live = sorted(Path(workstream.folder).glob("edits/*.json"))
            if step == "add":
                edits.add(workstream, "note", [Edit(0, "add", "rule", str(number))], number, "/shop")
                expected.append(str(number))
            elif step == "undo":
                edits.undo(workstream, "person")
                del expected[-1:]
            elif step == "tidy":
                for path in Path(workstream.folder).glob("edits/*.json.*"):
                    path.unlink()
            elif step < len(live):
                live[step].write_text("damaged")
                del expected[step]

            assert [edit.text for edit in edits.load(workstream, "/shop")] == expected


def test_two_editors_do_not_share_a_draft(user):
    user.seed("auth")
    first = user.spawn("agent edit", EDITOR="echo editing; read x; echo '- Mine.' >>").expect("editing")

    assert "another editor" in user.refused("edit", status=1, EDITOR="true")
    first.child.sendline("")
    assert first.end() == 0 and "Mine." in user.agent("show")


def test_a_session_that_is_open_during_an_upgrade_is_saved_at_exit(newcomer):
    def install(name):
        shutil.copytree(REPOSITORY / "wrapper/warmstart", newcomer.home / name / "warmstart")
        newcomer.run(
            sys.executable, "-m", "warmstart", "setup", "--no-modify-path", PYTHONPATH=str(newcomer.home / name)
        )

    install("old")
    session = newcomer.start("claude").say(TASK, edit="a.py")
    install("new")
    shutil.rmtree(newcomer.home / "old")
    session.quit()

    until(lambda: not newcomer.processes())
    assert "Do not touch billing/." in newcomer.stored("workstreams/*/versions/1.json")[0].read_text()


def test_a_paste_of_ten_megabytes_is_taken(user):
    log = "".join(f"Could not reach node{number}, giving up.\n" for number in range(270_000))
    past = user.past("claude", f"{TASK}\n\n```\n{log}```\n\nNever retry.")
    assert os.path.getsize(past.path) > 10e6

    user.run("sh", "-c", f"ulimit -v 600000; ulimit -t 30; exec agent import {past.path}")

    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never retry."]


@pytest.mark.parametrize(
    ("body", "limit"), [("- a\n" * 200_000, MOST_LINES), ("- " * 400_000 + "a", DEEPEST)], ids="ab"
)
def test_past_a_limit_the_refusal_is_quick_and_names_it(user, body, limit):
    path = user.write(user.home / "big.md", f"# Handoff: big\n## Goal\n{body}")

    refusal = user.run("sh", "-c", f"ulimit -v 600000; ulimit -t 20; exec agent import {path}", status=1).stderr

    assert f"at most {limit:,}" in refusal


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("- a\tb\n  c\n* d\n\n1. e\n• f\n• g", ["a\tb c", "d", "e", "f", "g"]),
        ("- > 5 rows\n- # of rows\n- 1. first\n    - nested", ["> 5 rows", "# of rows", "1. first", "nested"]),
        ("```\n- a\n- <b>c</b> *d* &amp;\nHistory: /x", ["```", "a", "<b>c</b> *d* &amp;"]),
    ],
)
def test_an_edited_handoff_keeps_each_line_as_typed(body, lines):
    assert [item["text"] for item in parse(f"## Rules\n{body}")] == lines


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u3000"])
def test_any_space_may_follow_a_mark(space):
    typed = "## Said earlier\n- a b\n- c\n\n1. d\n• e".replace(" ", space)

    assert [(item["section"], item["text"]) for item in parse(typed)] == [
        ("Said earlier", text) for text in (f"a{space}b", "c", "d", "e")
    ]


def test_text_without_sections_is_refused():
    with pytest.raises(WarmstartError, match="no handoff sections"):
        parse("# Title\n- a")
