"""Stores that released versions wrote. They are never regenerated: each later release must open them whole."""

from pathlib import Path

import pytest


@pytest.fixture
def owner(user):
    saved = Path(__file__).parent / "format-1"
    for path in filter(Path.is_file, saved.rglob("*")):
        user.write(user.home / path.relative_to(saved), path.read_text().replace("/home/dev", str(user.home)))
    user.write(user.project / ".git/warmstart-id", next((saved / "warmstart/store").iterdir()).name)
    user.write(user.project / "SOUL.md", "Be brief.\n")
    return user


def test_format_1_keeps_its_sessions_edits_and_versions(owner):
    shown = owner.json("show", "auth-refactor")

    assert shown["version"] == 6 and shown["goal"][0] == "Move login to signed cookies."
    assert shown["rules"] == ["Do not touch billing/.", "不要记录 cookie 的值。"]
    assert f"Read {owner.project}/plan.md first." in shown["next"]
    assert "itsdangerous 1.x" in shown["text"] and "cache layer" not in shown["text"]
    assert "Key rotation is left." in owner.agent("show", "auth-refactor@1")
    assert len(owner.json("log", "auth-refactor")) == 6
    assert not list(owner.data.rglob("*.damaged-*"))


def test_format_1_keeps_its_instincts_trust_and_uncaptured_launch(owner):
    briefing = owner.peek("agent --resume api-v2").briefing

    for text in ("Paginate the orders endpoint.", "Write small commits.", "Write British English.", "Be brief."):
        assert text in briefing
