import fcntl
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from support.user import REPOSITORY, TASK, write_script

pytestmark = pytest.mark.on_terminal


def starts(user):
    return [json.loads(path.read_text()) for path in (user.home / "starts").iterdir()]


@pytest.mark.parametrize(
    "command",
    [
        "claude mcp list",
        "claude logs",
        "claude remote-control",
        "codex login",
        "claude newer",
        "codex newer x",
        "claude -p hi",
        "codex exec hi",
    ],
)
def test_what_is_no_session_arrives_unchanged(user, command):
    user.seed("auth")

    terminal = user.spawn(command)

    assert terminal.end() == 0 and "warmstart" not in terminal.screen
    (start,) = starts(user)
    assert start["args"] == command.split()[1:]
    assert {
        key: value
        for key, value in start["env"].items()
        if key not in ("PWD", "SHLVL", "_", "OLDPWD", "__CF_USER_TEXT_ENCODING")
    } == user.env


@pytest.mark.parametrize(
    "env", [{"WARMSTART": "off"}, {"WARMSTART_ENABLED": "false"}, {"CLAUDE_CODE_CHILD_SESSION": "1"}]
)
@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_turned_off_or_nested_nothing_is_injected_or_stored(user, cli, env):
    session = user.work(f"{cli} --model x", **env)

    assert session.seen["args"] == ["--model", "x"]
    assert not (user.data / "store").exists() and not (user.project / ".git/warmstart-id").exists()


def test_a_launch_that_has_ended_does_not_make_its_children_nested(user):
    leftover = user.work("claude").seen["env"]["WARMSTART_LAUNCH"]
    user.agent("show")

    assert "billing" in user.peek("codex", WARMSTART_LAUNCH=leftover, CLAUDE_CODE_CHILD_SESSION="1").briefing


def test_a_cli_started_by_a_tool_call_is_not_captured(user):
    user.start("claude").say(TASK, edit="a.py").order("run", "claude -p 'Name a colour. Never say blue.'").quit()

    assert user.json("list")[0]["sessions"] == 1
    assert "blue" not in user.agent("show")


def test_exported_shell_functions_and_odd_names_reach_the_cli(user):
    (user.real / "claude").unlink()
    (user.real / "claude").symlink_to(shutil.which("env"))
    odd = {"BASH_FUNC_module%%": "() { :; }", "a.b": "c"}

    printed = user.run("claude", **odd).stdout

    assert "BASH_FUNC_module%%=" in printed and "a.b=c" in printed


@pytest.mark.parametrize("handover", ["exec ", ""])
@pytest.mark.parametrize("in_terminal", [True, False])
def test_another_shim_that_skips_only_itself_makes_no_loop(user, handover, in_terminal):
    scan = 'IFS=:; for d in $PATH; do [ "$d/claude" -ef "$0" ] || [ ! -x "$d/claude" ] || break; done\n'
    write_script(user.home / "other/claude", f'#!/bin/sh\n{scan}{handover}"$d/claude" "$@"\n')
    path = f"{user.data}/bin:{user.home}/other:{user.real}:{user.home}/tools"

    user.peek("claude", PATH=path) if in_terminal else user.run("claude", PATH=path)

    (start,) = starts(user)
    assert start["args"].count("--append-system-prompt-file") == in_terminal


def test_a_nested_call_gets_the_same_program_where_two_are_installed(user):
    write_script(user.home / "older/claude", "#!/bin/sh\nexit 9\n")

    user.start("claude", PATH=f"{user.env['PATH']}:{user.home}/older").order("run", "claude mcp list").quit()

    assert len(starts(user)) == 2


def test_a_program_that_dispatches_on_its_name_is_run_under_that_name(user):
    dispatcher = write_script(user.home / "manager", '#!/bin/sh\necho "called as ${0##*/}"\n')
    (user.real / "claude").unlink()
    (user.real / "claude").symlink_to(dispatcher)

    assert user.spawn("claude").expect("called as claude").end() == 0


def test_a_script_without_an_interpreter_line_runs_as_in_a_shell(user):
    write_script(user.real / "claude", "exit 7\n")

    assert user.spawn("claude").end() == 7


def test_a_real_cli_that_moves_is_still_found(user):
    user.work("claude")
    user.real.rename(user.home / "moved")

    assert "billing" in user.peek("codex", PATH=f"{user.data}/bin:{user.home}/moved:{user.home}/tools").briefing


@pytest.mark.parametrize("command", ["codex", "codex-review", "agent codex"])
def test_a_missing_cli_says_how_to_install_it(user, command):
    (user.real / "codex").unlink()

    terminal = user.spawn(command)

    assert terminal.end() == 127 and "npm install -g @openai/codex" in terminal.screen


def test_agent_falls_back_on_the_cli_that_is_installed(user):
    (user.real / "claude").unlink()

    assert "/.codex/" in user.peek("agent").seen["transcript"]


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        ("--mode reveiw", 'did you mean "review"?\n  Choose from: dev, research, review'),
        ("--resume auth-refator", "agent --resume auth-refactor"),
        ("--new auth-refactor", "exists already"),
        ("--new ../up", "cannot name a workstream"),
        ("--resume a --new b", "only one"),
        ("--mdoe review", 'did you mean "--mode"?'),
        ("--go codx", 'did you mean "codex"?'),
        ("lsit", 'did you mean "list"?'),
        ("--resume", "Choose from: auth-refactor"),
    ],
)
def test_a_mistake_gets_advice_and_starts_nothing(user, args, advice):
    user.seed("auth-refactor")

    assert advice in user.refused(*args.split())
    assert not starts(user)


def test_a_bad_setting_warns_and_the_handoff_still_arrives(user):
    user.seed("auth")

    session = user.peek("claude", WARMSTART_MODE="reveiw", WARMSTART_BUDGET="lots")

    assert 'did you mean "review"' in session.screen and "WARMSTART_BUDGET" in session.screen
    assert "Mode: dev" in session.briefing and "billing" in session.briefing


def break_settings(user):
    user.write(user.data / "config.toml", "budget = = 3")
    return "config.toml is not valid TOML"


def block_the_store(user):
    shutil.rmtree(user.data / "store")
    user.write(user.data / "store", "")
    return "Not a directory"


def upgrade_the_store(user):
    user.stored("project.json")[0].write_text('{"format": 99}')
    return "newer warmstart"


def break_codex_config(user):
    user.write(user.home / ".codex/config.toml", "developer_instructions = oops")
    return "cannot read your instructions"


@pytest.mark.parametrize("fault", [break_settings, block_the_store, upgrade_the_store, break_codex_config])
def test_any_failure_of_ours_is_one_line_and_the_cli_starts(user, fault):
    user.seed("auth")
    cause = fault(user)

    session = user.start("codex --model x").quit(status=3)

    assert session.seen["args"] == ["--model", "x"]
    assert session.screen.count("warmstart: ") == 1 and cause in session.screen.splitlines()[0]
    assert cause in (user.data / "errors.log").read_text()


def test_a_deleted_working_directory(user):
    write_script(user.real / "claude", '#!/bin/sh\necho "started with $*"\n')

    terminal = user.spawn("sh -c 'mkdir gone && cd gone && rmdir ../gone && exec claude --model x'")

    assert terminal.end() == 0 and "started with --model x" in terminal.screen
    assert "working directory has been deleted" in terminal.screen


def test_a_working_directory_deleted_during_the_session(user):
    user.start("claude").say(TASK).order("run", f"mv {user.project} {user.home}/renamed").quit()

    assert "billing" in user.agent("show", cwd=user.home / "renamed")


def test_a_full_disk_loses_nothing(user):
    user.work("claude")
    user.start("codex").say("Carry on. Never use MD5.", edit="b.py").kill_everything()
    write_script(user.real / "claude", '#!/bin/sh\necho "started with $*"\n')

    terminal = user.spawn("sh -c 'ulimit -f 0; exec claude --model x'")

    assert terminal.end() == 0 and "started with --model x" in terminal.screen
    assert "File too large" in terminal.screen
    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never use MD5."]
    assert not list(user.data.rglob("*.unfinished"))


def test_a_read_only_home(user):
    user.seed("auth")
    write_script(user.real / "claude", '#!/bin/sh\necho "started with $*"\n')
    # Root ignores permissions unless it gives up that power.
    as_user = "setpriv --bounding-set=-dac_override " if os.geteuid() == 0 else ""
    subprocess.run(["chmod", "-R", "a-w", user.data], check=True)
    try:
        terminal = user.spawn(f"{as_user}claude --model x")
        assert terminal.end() == 0 and "Permission denied" in terminal.screen
        assert (
            re.search(r"started with .*--append-system-prompt-file", terminal.screen) and "--model x" in terminal.screen
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", user.data], check=True)


def test_a_stuck_lock_holder_delays_the_capture_and_blocks_nothing(user):
    user.seed("auth")
    with user.stored("lock")[0].open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)

        first = user.work("codex", "Carry on. Never use MD5.")
        second = user.peek("claude")

    assert "still saving" in first.screen and "billing" in second.briefing
    assert "Never use MD5." in user.json("show")["rules"]


@pytest.mark.parametrize("git", [None, "#!/bin/sh\nsleep 600\n"])
def test_git_missing_or_hanging(user, git):
    (user.project / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")  # Reftable: the one case that asks git.
    if git:
        write_script(user.real / "git", git.replace("sleep", shutil.which("sleep")))
    path = f"{user.data}/bin:{user.real}"

    user.work("claude", PATH=path)

    assert "billing" in user.peek("codex", PATH=path).briefing


def test_arguments_too_long_to_add_to_start_the_cli_as_typed(user):
    user.seed("auth")
    write_script(user.real / "codex", '#!/bin/sh\necho "got $# of ${#1}"\n')

    terminal = user.spawn("codex " + "X" * 131_000, WARMSTART_INJECT="message")

    assert terminal.end() == 0 and ("got 1 of 131000" in terminal.screen or sys.platform != "linux")


def test_a_hook_imports_little_before_it_passes_its_call_on(user):
    code = "import sys; sys.path += sys.argv[1:]; import warmstart.running.hook_line; print(*sys.modules)"

    imported = user.run(sys.executable, "-IS", "-c", code, REPOSITORY / "wrapper").stdout.split()

    assert "socket" in imported and not {"json", "re", "pathlib", "tempfile", "typing"}.intersection(imported)


def test_imports_before_the_launch_are_pinned(user):
    """Each module here costs every launch. Measure with `python -m benchmarks` before adding one."""
    user.write(user.data / "config.toml", "budget = 900\n")
    user.work("claude")
    user.agent("show")
    spy = f"""
import os, sys
known = set(sys.modules)
def spy():
    print("imported:", *sorted({{name.partition(".")[0] for name in set(sys.modules) - known}}))
    os._exit(0)
os.fork = spy
sys.argv[1:] = [{str(REPOSITORY / "wrapper")!r}, "", "", "", "cli", sys.argv[1], sys.argv[2], ""]
exec(open(sys.argv[1] + "/warmstart/boot.py").read())
"""
    script = user.write(user.home / "spy.py", spy)
    for cli in ("claude", "codex"):
        terminal = user.spawn(f"{sys.executable} -IS {script} {cli} {user.real / cli}")
        terminal.end()
        imported = terminal.screen.partition("imported:")[2].split()
        assert "warmstart" in imported
        assert set(imported) <= {"warmstart", "__future__", "_json", "fcntl", "gc", "select", "termios"}
