"""Telling OpenCode's two versions apart, and the command line of version 2."""

import json

import pytest

from support.user import write_script
from warmstart import adapters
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
