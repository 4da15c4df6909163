"""Each release must open whole what earlier ones stored."""

import re
from pathlib import Path

import pytest

from store.earlier import plant
from store.kills import killed_at_each_write
from warmstart.handoff.events import Todo
from warmstart.handoff.session.record import Step
from warmstart.store.migration.old_files import typed_step


@pytest.fixture(params=["format-1", "format-2", "format-3"])
def owner(user, request):
    return plant(user, request.param)


def test_a_store_keeps_its_sessions_edits_and_versions(owner):
    shown = owner.json("show", "auth-refactor")

    assert shown["version"] == 6 and shown["goal"][0] == "Move login to signed cookies."
    assert shown["rules"] == ["Do not touch billing/.", "不要记录 cookie 的值。"]
    assert f"Read {owner.project}/plan.md first." in shown["next"]
    assert "itsdangerous 1.x" in shown["text"] and "cache layer" not in shown["text"]
    assert "Key rotation is left." in owner.agent("show", "auth-refactor@1")
    assert len(owner.json("log", "auth-refactor")) == 6
    assert not list(owner.data.rglob("*.damaged-*"))


def test_a_store_keeps_its_instincts_trust_and_uncaptured_launch(owner):
    briefing = owner.peek("agent --resume api-v2").briefing

    for text in ("Paginate the orders endpoint.", "Write small commits.", "Write British English.", "Be brief."):
        assert text in briefing


@pytest.mark.parametrize("owner", ["format-2"], indirect=True)
def test_a_kill_at_any_point_of_the_migration_loses_nothing(owner):
    for _ in killed_at_each_write(owner, "list", stride=3):
        shown = owner.json("show", "auth-refactor")
        assert shown["version"] == 6 and shown["rules"] == ["Do not touch billing/.", "不要记录 cookie 的值。"]
        assert not owner.stored("workstreams/*/sessions") and not owner.stored("stale/*")


@pytest.mark.parametrize("owner", ["format-2"], indirect=True)
def test_a_damaged_old_file_is_kept_and_a_lost_list_of_erasures_is_told_of(owner):
    owner.stored("workstreams/*/edits/*.json")[0].write_text("{")
    owner.write(owner.stored("project.json")[0].with_name("erased.json"), "{")

    assert "erased texts" in owner.peek("claude").screen

    assert len(list(owner.data.rglob("*.damaged-*"))) == 2 and "billing" in owner.agent("show", "auth-refactor")


def test_format_1s_strings_become_typed_steps():
    old = (
        Step(1, "answer", "Where to?\nThe keyring\nfor now"),
        Step(2, "todos", "completed Sign\npending Rotate keys\npend"),
        Step(3, "conclusion", "<think>A teapot.</think>Done."),
    )

    assert tuple(map(typed_step, old)) == (
        Step(1, "answer", "The keyring\nfor now", topic="Where to?"),
        Step(2, "todos", todos=(Todo("Sign", "completed"), Todo("Rotate keys", "pending"))),
        Step(3, "conclusion", "Done."),
    )


def test_an_export_of_format_1_imports_whole(user):
    lines = [
        "Began with: Sign the cookies.",
        "Never log them.",
        "Ran `pytest`: passed.",
        "Unfinished request: Rotate keys.",
    ]
    body = "".join(
        f"## {name}\n- {line}\n" for name, line in zip(("Goal", "Rules", "Progress", "Next"), lines, strict=True)
    )
    text = f"<!-- warmstart export, format 1. -->\n# Handoff: auth, version 3\n{body}"
    text += "## Environment\n- Changed {project-root}/a.py\n"

    user.agent("import", "-y", user.write(user.home / "auth.md", text))

    assert all(line in user.agent("show", "auth") for line in [*lines, f"Changed {user.project}/a.py"])


@pytest.mark.parametrize("owner", ["format-1"], indirect=True)
def test_what_an_earlier_release_stored_is_redacted_again(owner):
    for path in filter(Path.is_file, owner.data.glob("store/**/*")):
        secret = 'password := \\"Tq7vLp2xz\\"'
        path.write_text(re.sub("signed cookies|small commits|plan.md", lambda _, text=secret: text, path.read_text()))

    shown = [
        owner.agent(*words.split())
        for words in ("list --finished", "log auth-refactor", "show auth-refactor@1", "instincts")
    ]
    shown += [owner.agent("export", "auth-refactor"), owner.peek("agent --resume auth-refactor").briefing]
    shown += [path.read_text() for path in owner.stored("workstreams/*/**/*.md")]

    assert "[redacted]" in shown[2] and not any("Tq7vLp2xz" in text for text in shown)
