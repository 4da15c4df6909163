import shlex
import sys

import pytest

from support.user import TASK, write_script


def editor(user, change):
    """An editor that applies a Python expression to `text`."""
    code = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); text = p.read_text(); p.write_bytes({change})"
    return {"EDITOR": shlex.join([sys.executable, "-c", code])}


def test_an_edit_survives_later_sessions_and_a_deleted_item_stays_deleted(user):
    user.work("claude", TASK, "The cache layer is the cause of the slow login.")
    change = (
        "text.replace('billing/', 'payments/').replace('- Agent: The cache layer is the cause of the slow login.', '')"
    )

    diff = user.agent("edit", **editor(user, f"{change}.encode()"))
    user.work("codex", "Carry on.", "The cache layer is the cause of the slow login.")

    assert "- rules: Do not touch billing/." in diff and "+ rules: Do not touch payments/." in diff
    assert user.json("show")["rules"] == ["Do not touch payments/."] and "cache layer" not in user.agent("show")


def test_the_editor_gets_the_terminal(user):
    user.seed("auth")
    script = write_script(
        user.home / "my editor", '#!/bin/sh\necho type; read -r line; printf "\\n## Next\\n%s\\n" "$line" >>"$1"'
    )

    terminal = user.spawn("agent edit", VISUAL=shlex.quote(str(script))).expect("type", "Rotate the keys.\r")

    assert terminal.end() == 0 and user.json("show")["next"] == ["Rotate the keys."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saving_as_windows_does_is_no_change(user, encoding):
    user.seed("auth")

    user.agent("edit", **editor(user, f"text.replace('\\n', '\\r\\n').encode('{encoding}')"))

    assert user.json("show")["version"] == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("(text + '\\n## Nxt\\n- My words.').encode()", 'Did you mean "## Next"'),
        ("(text + '\\n## Next\\n- My words. ').encode() + b'\\xe9'", "not UTF-8"),
        ("(text + '\\n## Next\\n- My words.').encode()); sys.exit(3", "ended with status 3"),
    ],
)
def test_a_failed_edit_keeps_the_text_says_where_and_can_be_finished(user, change, cause):
    user.seed("auth")

    message = user.refused("edit", status=1, **editor(user, change))

    (draft,) = user.stored("workstreams/*/draft.md")
    assert cause in message and str(draft) in message and user.json("show")["version"] == 1
    user.agent("note", "rule", "Never use MD5.")
    draft.write_bytes(draft.read_bytes().replace(b"Nxt", b"Next").replace(b" \xe9", b""))
    user.agent("edit", EDITOR="true")
    assert user.json("show")["next"] == ["My words."] and "Never use MD5." in user.json("show")["rules"]
    assert not draft.exists()


def test_notes_go_to_the_named_workstream_and_can_be_undone(user):
    user.seed("auth")
    user.seed("api", "Paginate the orders endpoint.")

    user.agent("note", "--to", "auth", "failed", "itsdangerous", "1.x,", "with", "--legacy")

    assert "Failed: itsdangerous 1.x, with --legacy" in user.agent("show", "auth")
    user.agent("undo", "auth")
    assert "itsdangerous" not in user.agent("show", "auth")
    assert "no edit to undo" in user.refused("undo", "auth", status=1)


def test_a_note_from_inside_a_session_goes_to_that_sessions_workstream(user):
    user.seed("auth")
    user.seed("api", "Paginate the orders endpoint.")

    user.start("agent --resume auth codex").order("run", "agent note rule Never use MD5.").quit()

    assert "MD5" in user.agent("show", "auth")


@pytest.mark.parametrize("name", ["登录重构", "вход", "लॉगिन", "api.v2_x"])
def test_alias_takes_any_script(user, name):
    user.work("claude")

    user.agent("alias", name)

    assert user.agent("show", name).startswith(f"# Handoff: {name}, version 1\n")
    assert user.json("list")[0]["named"] and not list(user.data.rglob(f"*{name}*"))


@pytest.mark.parametrize("name", ["../x", "a b", "a@1", "$(id)", "codex", "API", "x" * 65, ""])
def test_alias_refuses_what_cannot_be_typed_back(user, name):
    user.seed("api")
    user.seed("auth")

    user.refused("alias", name)

    assert [row["name"] for row in user.json("list")] == ["auth", "api"]


def test_rm_asks_first_and_leaves_the_clis_files(user):
    user.seed("auth")
    assert "--yes" in user.refused("rm", "auth", status=1)
    assert user.spawn("agent rm auth").expect("Delete auth (1 session, 1 version)?", "\r").end() == 1

    assert user.spawn("agent rm auth").expect("[y/N]", "y\r").end() == 0

    assert user.json("list") == [] and "billing" not in user.peek("codex").briefing
    assert len(list(user.home.glob(".claude/projects/*/*"))) == 1


def test_rm_refuses_an_open_workstream(user):
    user.seed("auth")
    user.start("codex")

    assert "still running" in user.refused("rm", "--yes", "auth", status=1)


def test_an_ambiguous_drop_lists_the_lines_and_changes_nothing(user):
    user.seed("auth", "Add a CSV download. Always quote a CSV cell.")

    message = user.refused("note", "drop", "csv")

    assert "Goal: Add a CSV download." in message and "Rules: Always quote a CSV cell." in message
    assert user.json("show")["version"] == 1
    user.agent("note", "drop", "csv cell")
    assert user.json("show")["rules"] == [] and user.json("show")["goal"] == ["Add a CSV download."]


def test_a_goal_command_is_in_no_name(user):
    user.agent("import", user.past("claude", "/goal the page is migrated").path)

    assert [row["name"] for row in user.json("list")] == ["page-migrated"]


def test_after_only_looking_at_older_work_the_user_is_told_how_to_correct_it(user):
    user.seed("auth")
    user.seed("api", "Paginate the orders endpoint.")

    line = user.exit_line("agent --resume auth codex", lambda session: None)

    assert "api is still the current work" in line and "agent note --to auth" in line
    assert "agent note --to auth drop billing" in user.refused("note", "drop", "billing")
    assert "still the current" not in user.peek("agent --resume api codex").screen
