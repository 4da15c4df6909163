"""What OpenCode logs as the user's, though a command or a plugin wrote it."""

import json

import pytest

from readers.logs import prompts
from warmstart.adapters.opencode import config
from warmstart.adapters.opencode.inserted import Commands, without_plugin_text
from warmstart.adapters.opencode.messages import Conversation1
from warmstart.adapters.opencode.stored import Row
from warmstart.adapters.readers import Head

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
        (
            "<!--\n  Built-in skill.\nthe prompt opencode runs, with red for the user's input)",
            "/customize-opencode red",
        ),
        ("You are a code reviewer. Be strict.", ""),
    ],
)
def test_the_template_of_a_built_in_command_gives_way_too(project, logged, typed):
    assert Commands(str(project)).as_typed(logged) == typed


def test_a_directory_that_cannot_exist_has_no_commands(project):
    assert Commands("/a\0b").as_typed(TEMPLATE) == ""


def test_an_administrators_commands_count_too(project, monkeypatch):
    (managed := project.parent / "managed").mkdir()
    monkeypatch.setattr(config, "MANAGED_FOLDER", str(managed))
    (managed / "opencode.json").write_text(json.dumps({"command": {"ship": {"template": TEMPLATE}}}))
    (managed / "commands").mkdir()
    (managed / "commands/audit.md").write_text("Always check each licence of $ARGUMENTS.")

    assert Commands(str(project)).as_typed(TEMPLATE) == "/ship"
    assert Commands(str(project)).as_typed("Always check each licence of api.") == "/audit api"


def prompts_in(project, part):
    conversation = Conversation1(Head("ses_1", str(project), 0, False, False), {})
    return prompts(list(conversation.events(Row("msg_1", '{"role": "user"}', [json.dumps(part)]))))


@pytest.mark.parametrize(
    ("body", "logged", "after", "typed"),
    [
        (TEMPLATE, TEMPLATE, "", "/ship"),
        (TEMPLATE, TEMPLATE, "\n\nthe footer", "/ship the footer"),
        (f"{TEMPLATE}\n$ARGUMENTS", f"{TEMPLATE}\nthe footer", "", "/ship the footer"),
        ("Rewritten since, for $1.", TEMPLATE, "", "/ship"),
        (None, TEMPLATE, "\n\nthe footer", "/shipping the footer"),
    ],
)
def test_a_skill_gives_way_to_what_was_typed(project, body, logged, after, typed):
    (folder := project / "shipping").mkdir()
    if body:
        (folder / "SKILL.md").write_text(f"---\nname: 'ship'\n---\n\n{body}\n")
    trailer = (
        f"Base directory for this skill: {folder}\n"
        "Relative paths in this skill (e.g., scripts/, references/) are relative to this base directory."
    )

    assert prompts_in(project, {"type": "text", "text": f"{logged}\n\n\n{trailer}{after}"}) == [(typed, "command")]


@pytest.mark.parametrize(
    ("command", "logged", "typed"),
    [
        ("review", "You are a code reviewer. Go.\n\n---\n\nInput: main\n\n---\n\n## Determining", ["/review main"]),
        ("fix", "Fix the footer", ["/fix the footer"]),
        ("gone", TEMPLATE, ["/gone"]),
        (None, TEMPLATE, []),
    ],
)
def test_a_command_that_runs_in_a_subagent_is_a_prompt(project, command, logged, typed):
    (project / "opencode.json").write_text(json.dumps({"command": {"fix": {"template": "Fix $ARGUMENTS"}}}))

    found = prompts_in(project, {"type": "subtask", "command": command, "prompt": logged})

    assert found == [(text, "command") for text in typed]
