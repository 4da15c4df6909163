import os
import shutil
import sys
from pathlib import Path

import pytest

from support.user import REPOSITORY, TASK, until
from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.parse import DEEPEST, MOST_LINES, parse


def test_a_workstream_that_is_opened_while_rm_asks_is_kept(user):
    user.seed("auth")
    asking = user.spawn("agent rm auth").expect("[y/N]")
    session = user.start("agent --resume auth claude")

    assert asking.expect("", "y\r").end() == 1 and "still running" in asking.screen

    session.quit()
    assert "billing" in user.agent("show", "auth")


def test_a_draft_outlives_a_workstream_that_a_move_empties(user):
    user.seed("auth")
    editing = user.spawn("agent edit", EDITOR="echo editing; read x; echo '- Mine.' >>").expect("editing")
    user.agent("move", "--to", "cookies")

    editing.child.sendline("")

    (draft,) = user.stored("workstreams/*/draft.md")
    assert editing.end() == 1 and str(draft) in editing.screen and "Mine." in draft.read_text()


def test_a_transcript_that_has_lost_its_end_leaves_the_record_whole(user):
    log = user.past("claude")
    beginning = Path(log.path).read_bytes()
    user.agent("import", log.turn("Add rotation. Never pin.", edit="keys.py").close().path, "--as", "auth")
    Path(log.path).write_bytes(beginning)

    user.agent("import", log.path)

    assert "Never pin." in user.json("show", "auth")["rules"]


def test_a_late_capture_of_an_old_session_does_not_displace_newer_work(user):
    user.start("agent --new auth claude").say(TASK, edit="a.py").kill_everything()
    (journal,) = user.stored("launches/*.jsonl")
    pending = journal.read_bytes()
    user.work("agent --resume auth codex", "Add rotation.")
    until(lambda: not user.processes())

    journal.write_bytes(pending + b'\n{"changed": "%b"}' % user.sql("SELECT min(key) FROM sessions")[0][0].encode())

    assert user.json("list")[0]["cli"] == "codex" and "Add rotation." in user.json("show")["goal"]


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
    assert "Do not touch billing/." in newcomer.sql("SELECT text FROM versions")[0][0]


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
