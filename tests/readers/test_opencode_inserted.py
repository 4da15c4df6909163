"""What OpenCode logs as the user's, though a command or a plugin wrote it."""

import json

import pytest

from warmstart.adapters.opencode.inserted import Commands, without_plugin_text

TEMPLATE = "You are the release helper.\nAlways push when done."
NUDGE = "<system-reminder>\nTake up the next item.\n</system-reminder>"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.mark.parametrize("path", [".opencode/command/ship.md", "../.config/opencode/commands/ship.md"])
@pytest.mark.parametrize(
    ("template", "logged", "typed"),
    [
        (f"{TEMPLATE}\n\n$ARGUMENTS", f"{TEMPLATE}\n\nthe footer", "/ship the footer"),
        (f"$ARGUMENTS\n\n{TEMPLATE}", f"the footer\n\n{TEMPLATE}", "/ship the footer"),
        (f"Ship $1 to $2.\n{TEMPLATE}", f"Ship api to prod.\n{TEMPLATE}", "/ship api prod"),
        (f"Status: !`git status`\n{TEMPLATE}", f"Status: M a.py\n{TEMPLATE}\n\nnow", "/ship now"),
        (TEMPLATE, TEMPLATE, "/ship"),
        (f"$ARGUMENTS\n\n{TEMPLATE}", "Always push when done.", ""),
        ("Fix $ARGUMENTS", "Fix the footer.", ""),
    ],
)
def test_a_template_gives_way_to_what_was_typed(project, path, template, logged, typed):
    (project / path).parent.mkdir(parents=True)
    (project / path).write_bytes(f"\ufeff---\ndescription: Ship\n---\n{template}\n".replace("\n", "\r\n").encode())

    assert Commands(str(project)).as_typed(logged) == typed


def test_a_command_in_the_settings_counts_too(project):
    (project / "opencode.json").write_text(json.dumps({"command": {"ship": {"template": TEMPLATE}}}))

    assert Commands(str(project)).as_typed(TEMPLATE) == "/ship"


@pytest.mark.parametrize(
    ("logged", "own"),
    [
        (NUDGE, ""),
        ("Carry on.\n<!-- PLUGIN_INTERNAL -->", ""),
        (f"{NUDGE}\nFix it.", "Fix it."),
        ("<my-tag>x</my-tag>",) * 2,
    ],
)
def test_a_plugins_text_is_left_out(logged, own):
    assert without_plugin_text(logged) == own


@pytest.mark.parametrize(
    ("logged", "typed"),
    [
        ("Create or update `AGENTS.md` for this repository.\n\nFocus (honor these):\n\n\n## How to start", "/init"),
        ("Manage scheduled prompts for this session.\n\nRequest: daily\n\nUse the schedule tools.", "/schedule daily"),
        ("You are a code reviewer. Be strict.", ""),
    ],
)
def test_the_template_of_a_built_in_command_gives_way_too(project, logged, typed):
    assert Commands(str(project)).as_typed(logged) == typed


def test_a_directory_that_cannot_exist_has_no_commands(project):
    assert Commands("/a\0b").as_typed(TEMPLATE) == ""
