import json
import re
import signal

import pytest

from support.user import TASK, until

BOTH_WAYS = pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])


@BOTH_WAYS
def test_goal_rule_progress_and_files_reach_the_other_cli(user, first, second):
    user.work(first, TASK, "Signing works. Key rotation is left.", "cookies.py")

    briefing = user.peek(second).briefing

    for fact in (
        "Move login to signed cookies.",
        "Do not touch billing/.",
        "Key rotation",
        f"{user.project}/cookies.py",
    ):
        assert fact in briefing
    assert "Mode: dev" in briefing and "background" in briefing


def test_start_line_and_exit_line_say_what_happened(user):
    user.seed("api-v2", "Paginate the orders endpoint.")
    user.work("agent --new auth claude")

    screen = user.work("codex", "Carry on. Never log the cookie value.").screen

    assert "warmstart: auth v1 (just now, from Claude Code, " in screen
    assert "tokens), dev mode. Goal: “Move login to signed cookies.” Also here: api-v2" in screen
    assert re.fullmatch(r"saved auth v\d+ \(\d+ tokens\)\.", user.exit_line("claude", lambda cli: cli.say("Go on.")))


def test_quiet_prints_nothing(user):
    assert "warmstart" not in user.work("claude", WARMSTART_QUIET="1").screen


def test_ten_hops_neither_nest_nor_lose_the_first_rule(user):
    user.work("claude")
    for hop in range(10):
        user.work(("codex", "claude")[hop % 2], "Carry on.", WARMSTART_INJECT=("system", "message")[hop % 3 == 0])

    briefing = user.peek("claude").briefing

    assert briefing.count("# Handoff") == briefing.count("Do not touch billing/") == briefing.count("Mode: dev") == 1


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_resume_uses_the_last_cli_and_asks_to_restate(user, cli):
    user.work(f"agent --new auth-refactor {cli}")

    session = user.peek("agent --mode review --resume auth-refactor")

    assert f"/.{cli}/" in session.seen["transcript"]
    assert "Mode: review" in session.briefing and "Do not touch billing/" in session.briefing
    assert "restate the goal and the rules" in session.seen["prompt"]
    assert user.json("show")["version"] == 1


@pytest.mark.parametrize(
    ("command", "env", "first_message"),
    [
        ("agent --resume auth --go codex", {}, "Pick up the work"),
        ("agent --resume auth codex 'Fix the test'", {}, "Fix the test"),
        ("agent --resume auth claude", {"WARMSTART_HANDSHAKE": "off"}, None),
        ("claude", {}, None),
    ],
)
def test_first_message(user, command, env, first_message):
    user.seed("auth")

    prompt = user.peek(command, **env).seen["prompt"]

    assert prompt is None if first_message is None else first_message in prompt and "restate" not in prompt


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_message_injection_precedes_the_users_prompt_and_is_not_extracted(user, cli):
    user.seed("auth")

    session = user.peek(f"{cli} 'Carry on. Never log the cookie value.'", WARMSTART_INJECT="message")

    assert "billing" not in session.briefing
    assert "Do not touch billing/" in session.seen["prompt"]
    assert session.seen["prompt"].endswith("\n\nCarry on. Never log the cookie value.")
    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never log the cookie value."]


def test_file_injection_keeps_the_text_out_of_the_arguments(user):
    user.seed("auth")

    session = user.start("codex", WARMSTART_INJECT="file")

    (path,) = user.stored("briefings/*")
    assert "billing" not in json.dumps(session.seen["args"])
    assert str(path) in session.briefing and "Do not touch billing/" in path.read_text()
    session.quit()
    until(lambda: not path.exists())


def test_mode_shims_and_the_last_mode(user):
    assert "Mode: research" in user.work("codex-research").briefing
    assert "Mode: research" in user.peek("claude").briefing
    assert "Mode: review" in user.work("claude-review", "Review it.").briefing
    assert "Mode: review" in user.peek("agent").briefing
    assert "Mode: dev" in user.peek("claude").briefing


@BOTH_WAYS
def test_usage_limit_gives_the_command_for_the_other_cli(user, first, second):
    user.seed("auth")

    line = user.exit_line(first, lambda cli: cli.say("Go on.", edit="a.py").say("Now add key rotation.", limit=True))

    assert line.endswith(f": agent --resume auth --go {second}") and "Usage limit" in line
    assert "Now add key rotation" in user.agent("show") and "hit your" not in user.agent("show")


def test_a_secret_reaches_no_file_of_ours_and_no_other_cli(user):
    token = "ghp_" + "a1B2" * 9
    user.work("claude", f"Always push with {token}. {TASK}")
    user.agent("note", "rule", f"Deploy with {token} only.")
    user.agent("remember", f"Use {token} for releases.")

    seen = json.dumps(user.peek("codex").seen)

    stored = "".join(path.read_text(errors="replace") for path in (user.data / "store").rglob("*") if path.is_file())
    assert "Always push with" in seen and "Always push with" in stored
    assert token not in seen + stored


@pytest.mark.on_terminal
def test_exit_status_is_the_clis_and_no_process_is_left(user):
    user.start("claude").say(TASK).quit(status=42)

    until(lambda: not user.processes())
    assert len(list((user.home / "starts").iterdir())) == 1
    assert not (user.data / "errors.log").exists()


@pytest.mark.on_terminal
def test_a_killed_cli_leaves_a_working_terminal(user):
    session = user.start("codex").order("show", "\x1b[?1049h\x1b[?1000;1006h\x1b[>7u\x1b[?25l")
    session.screen = ""

    user.run("kill", "-KILL", session.pid)

    assert session.end() == -signal.SIGKILL
    assert session.screen.lstrip("\r\n").startswith("\x1b[?25h\x1b[<u\x1b[?1006l\x1b[?1000l\x1b[?1049l")


def test_dry_run_shows_the_launch_and_starts_nothing(user):
    def kept():
        """All but the cache, which any command may fill."""
        return sorted(path for path in user.data.rglob("*") if not path.is_relative_to(user.data / "cache"))

    user.seed("auth")
    user.agent("list")  # Any command notes which logs it has looked at.
    before = kept()

    report = json.loads(user.agent("--mode", "review", "--resume", "auth", "--dry-run", "--json", "codex", "--search"))

    assert (report["cli"], report["mode"], report["workstream"]) == ("codex", "review", "auth")
    assert "--search" in report["argv"] and "Do not touch billing/" in report["briefing"]
    assert "Would run: " in user.agent("--dry-run")
    assert kept() == before and not list((user.home / "starts").iterdir())


@pytest.mark.parametrize("scripted", [["claude", "-p"], ["codex", "exec"]])
def test_scripted_runs_opt_in_through_agent(user, scripted):
    user.seed("auth")

    user.agent(*scripted, "Carry on. Never log the cookie value.")

    (start,) = (user.home / "starts").iterdir()
    seen = json.loads(start.read_text())
    assert "Do not touch billing/" in "".join([seen["system"], *seen["hooks"]])
    assert "Never log the cookie value." in user.json("show")["rules"]
