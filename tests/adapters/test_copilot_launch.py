"""How Copilot CLI is started, briefed by its hook, found again, and asked for a summary."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from readers.logs import TIME, as_lines
from warmstart.adapters.copilot import summary
from warmstart.adapters.copilot.spec import FOLDER, INSTRUCTION_DIRS, SPEC
from warmstart.adapters.hooks import hook_of
from warmstart.adapters.locating import Trail, locator
from warmstart.adapters.routes import Question, ensure_unchanged, route_of
from warmstart.errors import WarmstartError
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection

ID = "0123456789abcdef"
SESSION = "46245aa3-86cf-4047-b6aa-0494a989dbbb"
NO_PROGRAM = Program("copilot", "", "")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("COPILOT_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def put(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def script(home, text):
    path = put(home / "bin/copilot", f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return Program("copilot", str(path), str(home / "cache"))


def inject(home, *args, system="OURS", with_hook=True):
    injection = Injection(system, "", f"{home}/{ID}.warmstart.md", f"{home}/plugin", with_hook=with_hook)
    return SPEC.inject(list(args), NO_PROGRAM, injection)


def log(home, session, *records, started=TIME):
    start = {"sessionId": session, "version": 1, "copilotVersion": "1", "startTime": started, "selectedModel": "m"}
    lines = as_lines({"type": kind, "data": data} for kind, data in [("session.start", start), *records])
    return str(put(home / f".copilot/session-state/{session}/events.jsonl", lines.decode()))


@pytest.mark.parametrize(
    ("said", "is_ours"),
    [
        ("GitHub Copilot CLI - An assistant.", True),
        ("Launch and manage containerized applications on AWS.", False),
        ("Cannot find GitHub Copilot CLI", False),
    ],
)
def test_another_program_of_the_name_is_left_alone(home, said, is_ours):
    assert bool(SPEC.for_program(script(home, f"echo '{said}'"))) == is_ours


@pytest.mark.parametrize("args", ["svc deploy", "login", "--model m later", "--acp", "--connect", "--clear", "-v"])
def test_what_opens_no_session_here_passes_through(args):
    assert SPEC.classify(args.split(), NO_PROGRAM).kind == "other"


def test_the_directory_and_the_session_are_taken_from_the_flags(home):
    def classify(*args):
        return SPEC.classify(list(args), NO_PROGRAM)

    assert classify("--allow-tool", "write", "shell", "-C", "app").directory == "app"
    assert classify("--resume", "my feature").session == "" and classify(f"-r{SESSION}").session == SESSION
    assert not classify("--resume").takes_message and not classify("-i", "/review").takes_message
    assert not classify("--session-id", SESSION).resumes
    log(home, SESSION)
    assert classify("--session-id", SESSION).resumes


def test_the_users_folders_and_plugins_stay_and_an_outer_launchs_folder_goes(home, monkeypatch):
    monkeypatch.setenv(INSTRUCTION_DIRS, "/mine,/outer.warmstart-copilot,/team")

    command = inject(home, "--plugin-dir", "theirs")

    assert command.env[INSTRUCTION_DIRS] == f"/mine,/team,{command.env[FOLDER]}"
    assert command.args == [f"--plugin-dir={home}/plugin", "--plugin-dir", "theirs"]


def test_a_comma_in_our_path_does_not_split_the_variable(home):
    command = inject(home / "a,b")

    assert command.files[f"{command.env[INSTRUCTION_DIRS]}/warmstart.instructions.md"] == "OURS"
    assert "," not in command.env[INSTRUCTION_DIRS]


def test_with_nothing_to_give_nothing_is_added(home):
    command = inject(home, "--yolo", system="", with_hook=False)

    assert (command.args, command.env, command.files, command.is_briefed) == (["--yolo"], {}, {}, False)


@pytest.mark.parametrize("path", [".copilot/settings.json", ".github/copilot/settings.json"])
def test_where_hooks_are_off_ours_is_not_added(home, path):
    put(home / "plugin/hooks.json", "{}")
    invocation = SPEC.classify([], NO_PROGRAM)
    assert SPEC.takes_hook([], invocation, f"{home}/plugin")

    put(home / path, '// Mine.\n{"disableAllHooks": true}')

    assert not SPEC.takes_hook([], invocation, f"{home}/plugin")


class Launch:
    """Plays Copilot CLI's calls to the plugin's scripts, with a stand-in for the one that starts Python."""

    def __init__(self, home, monkeypatch, *args):
        self.plugin = home / "plugin"
        self.hook = hook_of("copilot")
        command = inject(home, *args)
        for path, text in (command.files | self.hook.files(str(self.plugin), "cat")).items():
            put(path, text)
        for name, value in command.env.items():
            monkeypatch.setenv(name, value)
        self.instructions = Path(command.env[FOLDER], "warmstart.instructions.md")

    def passed_on(self, event, **payload):
        (entry,) = json.loads((self.plugin / "hooks.json").read_text())["hooks"][event]
        env = {**os.environ, "COPILOT_PLUGIN_ROOT": str(self.plugin)}
        text = json.dumps(payload, separators=(",", ":"), ensure_ascii=False).encode()
        done = subprocess.run(["sh", "-c", entry["bash"]], input=text, env=env, capture_output=True, check=True)
        return json.loads(done.stdout or "null")

    def cause(self, event, session, cwd="/café [1]", **more):
        payload = self.passed_on(event, sessionId=session, cwd=cwd, **more)
        call = payload and self.hook.read(payload)
        return call and call.cause


def test_the_file_serves_the_first_session_and_the_hook_the_later_ones(home, monkeypatch):
    launch = Launch(home, monkeypatch)

    assert launch.cause("sessionStart", "first", source="resume") == "start" and not launch.instructions.read_text()
    assert launch.passed_on("userPromptSubmitted", sessionId="first", cwd="/café [1]", prompt="Hi") is None
    assert launch.cause("sessionStart", "second", source="new") == "clear"
    assert launch.cause("sessionStart", "third", source="resume") == "resume"


def test_a_session_that_lost_its_briefing_gets_it_again_once(home, monkeypatch):
    launch = Launch(home, monkeypatch)
    for session in ("first", "second"):
        launch.cause("sessionStart", session, source="new")
        assert launch.cause("preCompact", session, trigger="auto") is None

    def prompted(session, **more):
        return launch.cause("userPromptSubmitted", session, prompt="Hi", **more)

    assert prompted("first") is prompted("second", agentId="sub") is None
    assert [prompted("second"), prompted("second")] == ["compact", None]
    assert [prompted("first", cwd="/other"), prompted("first", cwd="/other")] == ["resume", None]


def test_without_instruction_files_the_hook_briefs_the_first_session_too(home, monkeypatch):
    launch = Launch(home, monkeypatch, "--no-custom-instructions")

    assert launch.cause("sessionStart", "first", source="new") == "clear" and not launch.instructions.exists()


def test_sessions_are_bound_by_report_or_marker_and_not_by_a_quotation_or_a_nested_run(home):
    ours = log(home, "aaaa", ("system.message", {"content": ID}))
    nested = {"content": f"You are running in non-interactive mode. {ID}"}
    log(home, "bbbb", ("system.message", nested), started="2026-03-01T11:00:00Z")
    other = log(home, "cccc", ("tool.execution_complete", {"result": {"content": ID}}))

    def bound(*reported):
        return locator("copilot").transcripts(Trail(ID, SPEC.logs_folder(), str(home), 0, list(reported)))

    assert bound() == [ours] and bound("cccc") == [ours, other] and bound(other, f"{home}/gone") == [other]
    assert locator("copilot").past_transcripts(session="cc") == [other]


def used(is_own_provider):
    return "session.usage_record", {"usage": {"isByok": is_own_provider}}


def ask(program, home, *records):
    return summary.ask(program, Question("Sum up.", "PRIVATE", {}, 20, str(home), transcript=log(home, "a", *records)))


def test_a_summary_has_the_login_and_the_sessions_model_but_no_trust_or_plugins(home):
    put(home / ".copilot/config.json", '// Managed.\n{"lastLoggedInUser": "dev", "trustedFolders": ["/"]}')
    program = script(home, 'echo "$@" >args; cat >text; cat "$COPILOT_HOME/config.json"')

    state = ask(program, home, used(False), ("session.model_change", {"newModel": "later"}))

    assert state == {"lastLoggedInUser": "dev"} and "PRIVATE" in (home / "text").read_text()
    assert "--model=later" in (home / "args").read_text() and "PRIVATE" not in (home / "args").read_text()


@pytest.mark.parametrize(
    ("records", "endpoint", "reason"),
    [
        ([used(True)], "", "not set now"),
        ([used(False)], "x", "by GitHub"),
        ([used(True), used(False)], "x", "just one"),
    ],
)
def test_a_summary_goes_to_no_other_provider(home, monkeypatch, records, endpoint, reason):
    monkeypatch.setenv("COPILOT_PROVIDER_BASE_URL", endpoint)

    with pytest.raises(WarmstartError, match=reason):
        ask(script(home, "touch ran"), home, *records)

    assert not (home / "ran").exists()


def test_another_account_is_another_route(home):
    put(home / "own/config.json", '{"lastLoggedInUser": {"login": "dev"}}')
    route = route_of("copilot", ["--config-dir", "own"], str(home), "salt")

    put(home / "own/config.json", '{"lastLoggedInUser": {"login": "other"}}')

    with pytest.raises(WarmstartError, match="the GitHub account"):
        ensure_unchanged(route, "copilot", str(home), "salt")


@pytest.mark.parametrize("args", ["--ahp", "--ahp=HOST --continue", "--experimental --relay --environment-id e"])
def test_a_remote_runtime_passes_through(args):
    assert SPEC.classify(args.split(), NO_PROGRAM).kind == "other"


def test_a_summary_logs_in_as_the_session_did(home, monkeypatch):
    args = ["--no-auto-login", "--auth-token-env", "WORK_TOKEN"]
    monkeypatch.setenv("WORK_TOKEN", "one")
    route = route_of("copilot", args, str(home), "salt")

    summary.ask(script(home, 'echo "$@" >args; echo {}'), Question("Sum up.", "", {}, 20, str(home), route.flags))

    assert SPEC.classify(args, NO_PROGRAM).takes_message
    assert "--no-auto-login --auth-token-env=WORK_TOKEN" in (home / "args").read_text()
    monkeypatch.setenv("WORK_TOKEN", "two")
    with pytest.raises(WarmstartError, match="WORK_TOKEN"):
        ensure_unchanged(route, "copilot", str(home), "salt")


def test_a_summary_inherits_no_leave_to_run_the_projects_code(home, monkeypatch):
    names = [f"GITHUB_COPILOT_PROMPT_MODE_{part}" for part in ("WORKSPACE_MCP", "EXTENSIONS", "REPO_HOOKS")]
    for name in names:
        monkeypatch.setenv(name, "true")

    ask(script(home, f"echo ${' $'.join(names)} >values; echo {{}}"), home)

    assert (home / "values").read_text().split() == ["false"] * 3


def chose(provider, model="m"):
    return "session.model_change", {"newModel": model, "providerId": provider}


REPLY = ("assistant.message", {"content": "Done."})


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([chose("one"), REPLY, used(True), chose("two"), REPLY], "just one"),
        ([REPLY, used(False), chose("local")], "just one"),
        ([chose("local"), REPLY, used(True)], "cannot name"),
    ],
)
def test_a_provider_that_only_its_id_tells_apart_gets_no_summary(home, records, reason):
    put(home / ".copilot/providers.json", '{"providers": [{"name": "one"}]}')

    with pytest.raises(WarmstartError, match=reason):
        ask(script(home, "touch ran"), home, *records)

    assert not (home / "ran").exists()


def test_a_provider_id_is_no_obstacle_if_it_is_githubs_or_part_of_the_model(home):
    program = script(home, 'echo "$@" >args; echo {}')
    ask(program, home, REPLY, used(False), chose("hub", "later"), REPLY, used(False))
    assert "--model=later" in (home / "args").read_text()

    put(home / ".copilot/providers.json", '{"providers": [{"name": "one"}]}')
    ask(Program("copilot", program.path, ""), home, chose("one", "one/m"), REPLY, used(True))
    assert "--model=one/m" in (home / "args").read_text()
