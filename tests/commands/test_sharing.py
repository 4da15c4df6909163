import time

import pytest

from support.user import TASK

ORDERS = "Paginate the orders endpoint."


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_import_by_id_twice_is_once(user, cli):
    log = user.past(cli, at=time.time() - 3600)

    user.agent("import", log.session, "--as", "auth")
    user.agent("import", log.path)

    assert [(row["name"], row["version"]) for row in user.json("list")] == [("auth", 1)]
    assert "billing" in user.peek("codex").briefing


def test_import_offers_this_projects_past_sessions_by_branch(user):
    now = time.time()
    user.past("claude", at=now - 300)
    user.past("codex", "Carry on. Never use MD5.", at=now - 200)
    user.past("codex", ORDERS, branch="orders", at=now - 100)
    user.past("claude", "Add a licence.", cwd=user.repository("shop-docs"))
    assert [row["opening"] for row in user.json("import")] == [TASK, "Carry on. Never use MD5.", ORDERS]
    assert user.json("list") == []

    terminal = user.spawn("agent import").expect("Import which?", "7\r").expect("There are 3", "1, 2\r")

    assert terminal.end() == 0 and user.json("show")["rules"] == ["Do not touch billing/.", "Never use MD5."]
    assert user.json("import", "--yes") == [{"name": "orders", "version": 1}]
    assert user.json("import") == []


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_an_export_is_readable_and_imports_in_another_directory(user, save):
    user.seed("auth", TASK + " Keep $PROJECT_ID as it is.", "Signing works. Key rotation is left.")
    user.write(user.project / "work.py", "")
    text, other = user.agent("export"), user.repository("other")

    user.agent("import", "-y", user.write(user.home / "auth.md", save(text)), cwd=other)

    assert "Do not touch billing/." in text and str(user.home) not in text
    ours, theirs = user.json("show"), user.json("show", "auth", cwd=other)
    for field in ("goal", "rules", "decisions", "progress", "stopped", "next"):
        assert theirs[field] == ours[field]
    assert f"{other}/work.py" in theirs["text"]


def test_export_overwrites_nothing(user):
    user.seed("auth")
    user.agent("export", "-o", "../auth.md")

    assert "exists already" in user.refused("export", "-o", "../auth.md", status=1)
    assert (user.home / "auth.md").read_text() == user.agent("export")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!-- warmstart export, format 99. -->\n## Goal\n- x", "newer warmstart"),
        ("# Handoff\n\n## Gaol\n- x", "line 3"),
    ],
)
def test_a_bad_export_is_refused_with_its_cause(user, text, cause):
    assert cause in user.refused("import", user.write(user.home / "x.md", text), status=1)
    assert user.json("list") == []
