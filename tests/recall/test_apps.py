"""Sessions of an editor or a desktop app are picked up."""

import sys
import time

import pytest

from support import seam
from warmstart.capture import apps
from warmstart.store.project import Project

CSV = "Add a CSV download to the invoices page."


def goals(user):
    return [row["goal"] for row in user.json("list")]


@pytest.mark.parametrize(
    ("cli", "started_by", "is_taken"),
    [
        ("claude", "claude-desktop", True),
        ("claude", "claude-vscode", True),
        ("codex", "Codex Desktop", True),
        ("codex", "codex_vscode", True),
        ("claude", "cli", False),
        ("claude", "sdk-py", False),
        ("codex", "codex-tui", False),
        ("codex", "codex_exec", False),
    ],
)
def test_only_an_apps_session_is_taken(user, cli, started_by, is_taken):
    user.past(cli, CSV, started_by=started_by)

    assert goals(user) == [CSV] * is_taken


@pytest.mark.parametrize("inject", ["auto", "system"])
def test_a_launch_has_it_and_what_it_did_later(user, inject):
    user.env["WARMSTART_INJECT"] = inject
    user.work("claude", "Fix the footer link on the home page.", edit="footer.py")
    user.peek("claude")

    log = user.past("claude", CSV, started_by="claude-desktop")
    assert CSV in user.peek("claude").briefing

    log.turn("Quote every cell of the CSV download.").close()
    assert "Quote every cell" in user.peek("claude").briefing
    assert sum(row["sessions"] for row in user.json("list")) == 2


def test_those_of_another_project_or_from_before_the_setup_stay_out(user):
    user.past("codex", CSV, cwd=user.repository("other"), started_by="Codex Desktop")
    user.past("claude", CSV, at=time.time() - 86400, started_by="claude-desktop")

    assert goals(user) == []


def test_one_from_while_we_were_turned_off_stays_out(user):
    settings = user.write(user.data / "config.toml", "enabled = false")
    user.past("claude", CSV, at=time.time() - 10, started_by="claude-desktop")
    assert goals(user) == []

    settings.write_text("enabled = true")

    assert goals(user) == []


def test_one_that_was_removed_stays_out(user):
    log = user.past("claude", CSV, started_by="claude-desktop")
    user.agent("rm", user.json("list")[0]["name"], "--yes")

    log.turn("One more thing.").close()

    assert goals(user) == []


def test_the_turns_of_a_followed_one_from_while_we_were_off_stay_out(user):
    log = user.past("claude", CSV, started_by="claude-desktop")
    assert goals(user) == [CSV]
    settings = user.write(user.data / "config.toml", "enabled = false")
    log.turn("Draft the Nightjar terms.").close()
    settings.write_text("enabled = true")

    for _ in range(2):
        log.turn("Carry on.").close()
        goals(user)

    assert "Nightjar" not in user.all_stored()


def test_one_for_which_a_launch_had_no_time_is_taken_later(user):
    user.work("claude", "Fix the footer link on the home page.", edit="footer.py")
    user.past("claude", CSV, started_by="claude-desktop")

    with seam.acting_as(user.env, user.project) as home:
        apps.pick_up(Project(home), patience=-1)

    assert not user.stored("launches/*")
    assert CSV in goals(user)


def test_a_command_imports_no_reader_when_no_log_is_new(user):
    code = "import atexit, sys, warmstart.cli.main as m; atexit.register(lambda: print(*sys.modules)); m.main()"

    loaded = user.run(sys.executable, "-c", code, "list").stdout.split()

    assert "warmstart.adapters.claude.locate" in loaded
    assert not [name for name in loaded if name.startswith("warmstart.adapters") and name.endswith(".reader")]
