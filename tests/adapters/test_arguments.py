import shlex
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warmstart import adapters
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection

SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
NO_PROGRAM = Program("x", "", "")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "codex").mkdir()


def inject(cli, args, system="OURS", message=""):
    args = shlex.split(args) if isinstance(args, str) else args
    return adapters.load(cli).inject(
        args, NO_PROGRAM, Injection(system, message, "/ours.md", "/plugin", with_hook=cli == "claude")
    )


def instructions(command):
    setting = next(word for word in reversed(command.args) if word.startswith("developer_instructions="))
    return tomllib.loads(setting)["developer_instructions"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("claude", "session"),
        ("claude --model mcp", "session"),
        ("claude --allowedTools Bash hi", "session"),
        ("claude --allowedTools=Bash hi", "session prompt"),
        ("claude -- mcp", "session prompt"),
        ("claude -p mcp", "scripted prompt"),
        ("claude -pc", "scripted resumes"),
        ("claude -c", "session resumes"),
        ("claude -r", "session resumes"),
        ("claude --resume ID", "session resumes"),
        ("claude --resume=ID hi", "session resumes prompt"),
        ("claude --verbose mcp list", "other"),
        ("claude --new-flag value logs", "other"),
        ("claude --bg hi", "other"),
        ("claude -v", "other"),
        ("codex -p work", "session"),
        ("codex -m exec", "session"),
        ("codex hello exec", "scripted"),
        ("codex exec -i a.png hello", "scripted"),
        ("codex exec -- review", "scripted prompt"),
        ("codex exec review", "other"),
        ("codex exec resume --last hi", "scripted resumes prompt"),
        ("codex resume ID", "session resumes"),
        ("codex fork ID hi", "session resumes prompt"),
        ("codex --remote unix://", "other"),
        ("codex -c a=b login", "other"),
    ],
)
def test_classification(line, expected):
    cli, *args = line.split()

    found = adapters.load(cli).classify(args, NO_PROGRAM)

    assert " ".join([found.kind, *["resumes"] * found.resumes, *["prompt"] * found.has_prompt]) == expected


def test_claude_keeps_the_users_settings_text_and_prompt(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_DIRS", "/theirs")
    (tmp_path / "mine.md").write_text("FILE")

    command = inject(
        "claude", "--settings mine.json --append-system-prompt=INLINE --append-system-prompt-file mine.md 'fix it'"
    )

    assert command.args == ["--settings", "mine.json", *["--append-system-prompt-file", "/ours.md"] * 2, "fix it"]
    assert command.file_text == "OURS\n\nFILE\n\nINLINE\n"
    assert command.env == {"CLAUDE_CODE_PLUGIN_DIRS": "/theirs:/plugin"}


def test_taking_the_users_flag_out_does_not_let_another_swallow_the_prompt():
    command = inject("claude", "--allowedTools Bash --append-system-prompt MINE 'fix it'")

    assert adapters.load("claude").classify(command.args, NO_PROGRAM).has_prompt


@pytest.mark.parametrize(("cli", "args"), [("claude", "--allowedTools Bash"), ("claude", "-r"), ("codex", "-i a.png")])
def test_no_flag_swallows_our_first_message(cli, args):
    command = inject(cli, args, message="Hello there")

    assert adapters.load(cli).classify(command.args, NO_PROGRAM).has_prompt


def test_codex_joins_the_instructions_that_would_have_won(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    write("codex/config.toml", 'developer_instructions = "USER"')
    write("codex/work.config.toml", 'developer_instructions = "PROFILE"')
    write(".codex/config.toml", 'developer_instructions = "PROJECT"')
    assert instructions(inject("codex", "")) == "OURS\n\nUSER"
    assert instructions(inject("codex", "-p work")) == "OURS\n\nPROFILE"
    write("codex/config.toml", f'[projects."{tmp_path}"]\ntrust_level = "trusted"')
    assert instructions(inject("codex", "-p work")) == "OURS\n\nPROJECT"
    assert instructions(inject("codex", "'-cdeveloper_instructions=plain words' hi")) == "OURS\n\nplain words"


@pytest.mark.parametrize(("help_text", "expected"), [("--no-daemon", True), ("--other", False)])
def test_no_daemon_goes_only_to_a_version_that_has_it(tmp_path, help_text, expected):
    path = tmp_path / "codex.js"
    path.write_text(f"#!/bin/sh\necho x >>asked; echo '{help_text}'\n")
    path.chmod(0o755)
    program = Program("codex", str(path), str(tmp_path / "cache"))

    for _ in range(2):
        args = adapters.load("codex").inject([], program, Injection("OURS", "", "", "")).args
        assert ("--no-daemon" in args) == expected
    assert (tmp_path / "asked").read_text() == "x\n"


@SEEDED
@given(st.text(min_size=1) | st.sampled_from(['"""', "\\", "$(id)", "\0\x7f", "😀\n", "123", "-x"]))
def test_any_text_arrives_in_codex_as_it_was(text):
    command = inject("codex", [], system=text)

    assert instructions(command) == text and "\0" not in command.args[-1]


def test_an_image_takes_one_value_where_codex_resumes_a_script():
    changed = inject("codex", "exec resume --last -i a.png hi", message="FIRST").args

    assert changed[-3:] == ["-i", "a.png", "FIRST\n\nhi"]


def test_codex_finds_its_projects_root_by_the_users_markers(tmp_path, monkeypatch):
    for name in ("top/.codex", "top/.hg", "top/src"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "top/.codex/config.toml").write_text('developer_instructions = "PROJECT"')
    trusted = f'[projects."{tmp_path}/top"]\ntrust_level = "trusted"'
    (tmp_path / "codex/config.toml").write_text(f'project_root_markers = [".hg"]\n{trusted}')

    assert instructions(inject("codex", "-C top/src")) == "OURS\n\nPROJECT"
