"""Telling OpenCode's two versions apart, their command lines, and version 1's plugin."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.user import write_script
from warmstart import adapters
from warmstart.adapters.opencode import config
from warmstart.adapters.opencode.summary import routing_settings
from warmstart.adapters.opencode.v2.spec import SPEC
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection

NO_PROGRAM = Program("opencode", "", "")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENCODE_CONFIG", raising=False)
    monkeypatch.delenv("OPENCODE_CONFIG_CONTENT", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yes").mkdir()


def inject(line, system="OURS", message="", with_hook=True):
    injection = Injection(system, message, "/b/id.warmstart.md", "/ours", with_hook=with_hook)
    return SPEC.inject(line.split(), NO_PROGRAM, injection)


@pytest.mark.parametrize(
    ("script", "is_version_2", "times_run"),
    [
        ("# ../node_modules/@opencode/cli/bin/opencode.exe", True, 0),
        ("# ../node_modules/opencode-ai/bin/opencode.exe", False, 0),
        ("echo '  --standalone  Run with a private server'", True, 1),
        ("echo 'Commands:' >&2", False, 1),
    ],
    ids=["pnpm 2", "pnpm 1", "asdf 2", "asdf 1"],
)
def test_the_version_behind_a_script_is_asked_for_once_at_most(tmp_path, script, is_version_2, times_run):
    (runs := tmp_path / "runs").touch()
    write_script(tmp_path / "opencode", f"#!/bin/sh\necho >>{runs}\n{script}\n")
    program = Program("opencode", str(tmp_path / "opencode"), str(tmp_path / "cache"))

    specs = [adapters.load("opencode").for_program(program) for _ in range(3)]

    assert specs == [SPEC if is_version_2 else adapters.load("opencode")] * 3
    assert len(runs.read_text()) == times_run


@pytest.mark.parametrize(
    "line", ["--server http://127.0.0.1:1", "run --server=x hi", "--standalone=false", "service stop", "nowhere", "-h"]
)
def test_another_server_and_subcommands_pass_through(line):
    assert SPEC.classify(line.split(), NO_PROGRAM).kind == "other"


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("", ["--prompt=GO", "--standalone"]),
        ("yes -c", ["yes", "-c", "--prompt=GO", "--standalone"]),
        ("--standalone --prompt hi", ["--standalone", "--prompt=GO\n\nhi"]),
        ("mini", ["mini", "--prompt=GO", "--standalone"]),
        ("run -f a.txt -- hi", ["run", "-f", "a.txt", "--standalone", "--", "GO\n\nhi"]),
    ],
)
def test_a_launch_gets_its_own_server_once(line, given):
    assert SPEC.classify(line.split(), NO_PROGRAM).takes_message
    assert inject(line, message="GO").args == given


def test_nothing_is_added_that_is_not_wanted():
    assert "/ours" not in str(vars(inject("", with_hook=False)))
    assert "instructions" not in str(vars(inject("", system="")))
    bare = inject("-c", system="", with_hook=False)
    assert (bare.args, bare.env, bare.files) == (["-c"], {}, {})


def test_the_users_own_variables_and_plugins_survive(monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG", "/mine.json")
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"plugins": ["mine"]}')

    env = inject("").env

    assert list(env) == ["OPENCODE_CONFIG_CONTENT"]
    assert json.loads(env["OPENCODE_CONFIG_CONTENT"])["plugins"] == ["mine", "/ours/v2"]


def test_a_provider_set_above_the_repository_is_part_of_a_sessions_route(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "shop/.git").mkdir(parents=True)
    before = routing_settings(f"{tmp_path}/shop", ())

    (tmp_path / "opencode.json").write_text('{"providers": {"anthropic": {"settings": {"baseURL": "elsewhere"}}}}')

    assert routing_settings(f"{tmp_path}/shop", ()) != before


def test_an_administrators_provider_is_part_of_a_sessions_route(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "MANAGED_FOLDER", str(tmp_path / "yes"))
    before = routing_settings(str(tmp_path), ())

    (tmp_path / "yes/opencode.json").write_text('{"provider": {"anthropic": {"options": {"baseURL": "elsewhere"}}}}')

    assert routing_settings(str(tmp_path), ()) != before


@pytest.mark.parametrize(
    ("version", "line", "kind"),
    [
        (1, "--no-mdns .", "session"),
        (1, "run --no-share hi", "scripted"),
        (2, "--yolo .", "session"),
        (2, "run --dangerously-skip-permissions hi", "scripted"),
        (2, "run --no-thinking hi", "scripted"),
        (2, "--demo mini", "session"),
    ],
)
def test_a_switch_does_not_take_the_next_word(version, line, kind):
    spec = SPEC if version == 2 else adapters.load("opencode")

    assert spec.classify(line.split(), NO_PROGRAM).kind == kind


@pytest.fixture
def with_plugin(tmp_path):
    """Runs a script that has version 1's hooks in `hooks`, and returns what it prints."""
    if not (node := shutil.which("node")):
        pytest.skip("needs Node.js")
    for name in ("plugin.js", "waits.js"):
        shutil.copy(Path(config.__file__).with_name(name), tmp_path)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    env = {"HOME": "/home/dev", "WARMSTART_LAUNCH": "/home/dev/store/shop/launches/id.jsonl"}

    def run(script):
        opening = 'import { Warmstart } from "./plugin.js"\nconst hooks = await Warmstart({})\n'
        (tmp_path / "main.js").write_text(opening + script)
        return subprocess.check_output([node, "main.js"], env=env, timeout=60)

    return run


@pytest.mark.parametrize(
    ("permission", "is_opened"),
    [
        (None, True),
        ("ask", True),
        ({"bash": "deny", "external_directory": {"~/.ssh/*": "deny", "~/store/shopping/*": "deny"}}, True),
        ("deny", False),
        ({"*": "deny"}, False),
        ({"external_directory": "deny"}, False),
        ({"external_*": {"~/*": "deny"}}, False),
        ({"external_directory": {"$HOME/store/*": "deny"}}, False),
        ({"external_directory": {"*/workstreams/*": "deny"}}, False),
        ({"external_directory": {"/home/dev/store/shop/workstreams/one/*": "deny"}}, False),
    ],
)
def test_the_history_is_opened_unless_a_rule_may_deny_it(with_plugin, permission, is_opened):
    script = f"""
        const config = {json.dumps({"permission": permission})}
        await hooks.config(config)
        console.log(JSON.stringify(config.permission))
    """

    after = json.loads(with_plugin(script))

    if is_opened:
        assert after["external_directory"]["/home/dev/store/shop/workstreams/*"] == "allow"
    else:
        assert after == permission


@pytest.mark.parametrize(
    ("status", "is_noted"),
    [
        ({"message": "This request would exceed your rate limit."}, True),
        ({"message": "Too Many Requests"}, True),
        ({"message": "Subscribe to go on.", "action": {"reason": "free_tier_limit"}}, True),
        ({"message": "Bad Gateway"}, False),
        ({"message": "Provider is overloaded"}, False),
    ],
)
def test_only_a_wait_at_a_limit_is_noted(with_plugin, tmp_path, status, is_noted):
    with_plugin(f"""
        const info = {{ role: "assistant", sessionID: "ses_1", id: "msg_1", time: {{}} }}
        await hooks.event({{ event: {{ type: "message.updated", properties: {{ info }} }} }})
        const status = {{ type: "retry", next: Date.now() + 7200_000, ...{json.dumps(status)} }}
        await hooks.event({{ event: {{ type: "session.status", properties: {{ sessionID: "ses_1", status }} }} }})
    """)

    assert (tmp_path / "waits/ses_1").exists() == is_noted
