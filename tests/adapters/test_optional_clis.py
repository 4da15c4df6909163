import json

import pytest

from readers.logs import recorded
from support.logs import opencode_session
from support.user import WARMSTART, until, write_script

pytestmark = pytest.mark.on_terminal

SHOWS = (
    '#!/bin/sh\necho "ARGS $*"; env >$HOME/env; cat "$OPENCODE_CONFIG" .git/warmstart-*/GEMINI.md 2>/dev/null; true\n'
)


@pytest.fixture
def person(newcomer):
    for cli in ("opencode", "gemini"):
        write_script(newcomer.real / cli, SHOWS)
    newcomer.set_up().seed("auth", "Add a signer. Never use @pytest.fixture here.")
    return newcomer


def screen(person, command, **options):
    terminal = person.spawn(command, **options)
    assert terminal.end() == 0
    until(lambda: not person.processes())
    return terminal.screen


def variables(person):
    return dict(line.partition("=")[::2] for line in (person.home / "env").read_text().splitlines())


def test_a_shim_is_written_once_its_cli_is_installed(newcomer):
    newcomer.set_up().seed("gemini")
    assert not list(newcomer.data.glob("bin/gemini*")) and "gemini:" not in newcomer.agent("doctor", status=None)

    write_script(newcomer.real / "gemini", SHOWS)

    assert "lacks gemini" in newcomer.agent("doctor", status=1)
    newcomer.run(*WARMSTART, "setup", "--no-modify-path")
    assert (newcomer.data / "bin/gemini-review").exists()
    assert "billing" in newcomer.peek("agent --resume gemini claude").briefing


def test_opencode_gets_a_plugin_only_where_it_will_not_wait_for_an_install(person):
    assert "instructions" in (shown := screen(person, "opencode")) and "plugin.js" not in shown
    locked = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    person.write(person.home / ".config/opencode/package-lock.json", json.dumps(locked))
    (person.home / ".config/opencode/node_modules").mkdir()
    assert "plugin.js" in screen(person, "opencode")
    (person.project / ".opencode").mkdir()
    assert "plugin.js" not in screen(person, "opencode")


def test_the_users_own_opencode_variables_survive(person):
    own = '{"instructions": ["a//b.md",], /* mine */ "model": "{env:MODEL}"}'

    assert "agent import" in screen(person, "opencode", OPENCODE_CONFIG="/mine.json", OPENCODE_CONFIG_CONTENT=own)

    given = json.loads(variables(person)["OPENCODE_CONFIG_CONTENT"])
    assert variables(person)["OPENCODE_CONFIG"] == "/mine.json" and given["model"] == "{env:MODEL}"
    assert given["instructions"][0] == "a//b.md" and len(given["instructions"]) == 2


def test_a_damaged_database_leaves_the_handoff_and_is_named(person):
    person.write(person.home / ".local/share/opencode/opencode.db", "x" * 5000)
    report = """printf '\\n{"transcript": "ses_1"}' >>$WARMSTART_LAUNCH; sleep 1"""
    write_script(person.real / "opencode", f'#!/bin/sh\n[ "$1" ] || {{ {report}; }}\n')

    screen(person, "opencode")

    assert "not a database" in person.agent("doctor", status=None) and person.json("show")["version"] == 1
    assert "not a database" in person.run("agent", "import").stderr


@pytest.mark.parametrize(
    ("level", "is_given", "said"),
    [("TRUST_FOLDER", True, "auth v1"), (None, True, "once you trust"), ("DO_NOT_TRUST", False, "does not trust")],
)
def test_gemini_is_briefed_as_far_as_the_user_trusts_the_project(person, level, is_given, said):
    answers = f"// Mine\n{json.dumps({str(person.project): level} if level else {})}"
    path = person.write(person.home / ".gemini/trustedFolders.json", answers)

    shown = screen(person, "gemini")

    assert said in shown and ("Never use @pytest.fixture" in shown) == is_given and "--session-id" not in shown
    assert path.read_text() == answers and not any("TRUST" in name for name in variables(person))
    assert not list(person.project.glob(".git/warmstart-*/"))


def test_gemini_outside_git_uses_the_users_own_answers_and_leaves_nothing(person):
    (folder := person.home / "plain").mkdir()
    person.write(person.home / ".gemini/trustedFolders.json", json.dumps({str(folder): "TRUST_FOLDER"}))

    assert f"--include-directories={folder}/.warmstart-" in screen(person, "gemini", cwd=folder)

    assert not any("TRUST" in name for name in variables(person)) and not list(folder.iterdir())


def test_past_sessions_of_both_are_imported(person):
    address = opencode_session(person.home / ".local/share/opencode/opencode.db", "auth-refactor", person.project)
    log = recorded("gemini/*76574122")
    person.write(
        person.home / ".gemini/tmp/shop/chats" / log.name,
        log.read_text().replace("/home/dev/shop", str(person.project)),
    )

    assert [row["cli"] for row in person.json("import")] == ["opencode", "gemini"]
    person.agent("import", address.rpartition("#")[2], "--as", "both")
    person.agent("import", "--yes", "--as", "both")
    assert person.json("show", "both")["rules"][1:] == ["Always name the cookie sid.", "Never log the cookie value."]
