import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from readers.logs import recorded
from warmstart.adapters import routes
from warmstart.adapters.hooks import hook_of
from warmstart.adapters.locating import Trail, locator
from warmstart.adapters.qwen import summary
from warmstart.adapters.qwen.config import DEFAULTS_VARIABLE
from warmstart.adapters.qwen.spec import SPEC
from warmstart.errors import WarmstartError
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection

NO_PROGRAM = Program("qwen", "", "")
ID = "0123456789abcdef"
SESSION = "151286f6-1571-4a02-8c79-7530fdd4ba28"
THEIR_HOOK = {"hooks": [{"type": "command", "command": "true"}]}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("QWEN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("QWEN_CODE_SYSTEM_SETTINGS_PATH", f"{tmp_path}/etc/settings.json")
    put(tmp_path / "plugin/hook.sh", "")
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return str(path)


def inject(args, system="OURS", message="", with_hook=False):
    home = Path.home()
    injection = Injection(system, message, f"{home}/{ID}.warmstart.md", f"{home}/plugin", with_hook=with_hook)
    return SPEC.inject(args, NO_PROGRAM, injection)


def takes_hook(*args):
    return SPEC.takes_hook(list(args), SPEC.classify(list(args), NO_PROGRAM), f"{Path.home()}/plugin")


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("fix it", "scripted"),
        ("-y fix", "scripted"),
        ("-i fix", "session"),
        ("-m big --add-dir a b", "session"),
        ("--chat-recording false", "session"),
        ("--worktree -c", "session"),
        ("-d sessions list", "other"),
        ("--input-format stream-json -o stream-json", "other"),
    ],
)
def test_a_bare_word_is_a_scripted_run(line, kind):
    assert SPEC.classify(line.split(), NO_PROGRAM).kind == kind


def test_only_an_id_that_goes_on_names_the_session():
    lines = [["-r", SESSION], ["-r", "Cookie work"], ["-r", SESSION, "--fork-session"]]

    assert [SPEC.classify(args, NO_PROGRAM).session for args in lines] == [SESSION, "", ""]


@pytest.mark.parametrize("theirs", [["--append-system-prompt", "THEIRS"], ["--appendSystemPrompt=THEIRS"]])
def test_the_users_flag_is_merged_where_it_stands(theirs):
    command = inject(["-e", "one", *theirs, "-c"])

    assert command.args == ["-e", "one", "--append-system-prompt=OURS\n\nTHEIRS", "-c"]


def test_with_nothing_to_give_nothing_is_added():
    command = inject(["-y"], system="")

    assert (command.args, command.env, command.file_text) == (["-y"], {}, "")


def test_only_the_briefing_that_is_pointed_to_may_be_read_unasked(home):
    path = f"{home}/{ID}-full.warmstart.md"

    assert inject(["-c"], f"Read {path}").args[0] == f"--allowed-tools=Read(/{path})"


def test_a_message_never_attaches_a_file():
    briefing = "<warmstart-briefing>@a.py</warmstart-briefing>"

    assert inject([], "marker", f"{briefing}\nGo.").args == [
        f"--append-system-prompt={briefing}",
        "--prompt-interactive=Go.",
    ]
    assert inject([], "", "@a.py").args == ["--prompt-interactive=\\@a.py"]


@pytest.mark.parametrize("named_by", ["nothing", "the environment", "a .env file"])
def test_other_defaults_are_kept_during_the_launch_and_after_it(home, monkeypatch, named_by):
    theirs = {"$version": 4, "permissions": {"deny": ["web_fetch"]}, "hooks": {"SessionStart": [THEIR_HOOK]}}
    path = put(home / ("etc/system-defaults.json" if named_by == "nothing" else "mine.json"), theirs)
    if named_by == "the environment":
        monkeypatch.setenv(DEFAULTS_VARIABLE, path)
    elif named_by == "a .env file":
        put(home / ".qwen/.env", f'export {DEFAULTS_VARIABLE}="{path}" # mine\n')

    command = inject([], with_hook=True)

    merged = json.loads(command.file_text)
    assert merged["permissions"] == theirs["permissions"] and json.loads(command.leftover) == theirs
    assert merged["hooks"]["SessionStart"][0] == THEIR_HOOK and "hook.sh" in str(merged["hooks"]["SessionStart"][1])


def test_an_inherited_copy_of_the_defaults_adds_no_second_hook_and_may_be_gone(home, monkeypatch):
    put(home / "etc/system-defaults.json", {"proxy": "theirs"})
    outer = inject([], with_hook=True).file_text
    monkeypatch.setenv(DEFAULTS_VARIABLE, put(home / "outer.warmstart.md", outer))

    assert inject([], with_hook=True).file_text == outer
    (home / "outer.warmstart.md").unlink()
    assert inject([], with_hook=True).file_text == outer


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".qwen/settings.json", {"disableAllHooks": True}),
        ("shop/.qwen/settings.json", {"disableAllHooks": True}),
        ("etc/settings.json", {"tools": {"executionSandbox": {"network": "closed"}}}),
        (".qwen/settings.json", {"tools": {"sandbox": "docker"}}),
        ("etc/system-defaults.json", "{ torn"),
        ("etc/system-defaults.json", {"hooks": {"SessionStart": 1}}),
        (".env", "QWEN_CODE_SAFE_MODE=1"),
    ],
)
def test_we_stand_back_where_the_hook_may_not_or_cannot_run(home, path, content):
    assert takes_hook()
    put(home / path, content)

    assert not takes_hook() and inject([]).args[-1] == "--append-system-prompt=OURS"


def test_flags_turn_the_hook_off():
    assert not any(takes_hook(flag) for flag in ("--bare", "--safe-mode", "-s"))
    assert takes_hook("--bare=false") and takes_hook("--sandbox", "false")


@pytest.mark.parametrize(
    ("rule", "answers"),
    [("Bash", False), ("Bash(agent *)", False), ("Bash(*)", False), ("Read", False), ("Bash(git push *)", True)],
)
def test_a_rule_to_ask_is_not_overridden(home, rule, answers):
    put(home / "etc/settings.json", {"permissions": {"ask": [rule]}})

    assert ("PermissionRequest" in inject([], with_hook=True).file_text) == answers


def test_the_hook_names_only_plain_lookups_and_reads():
    def access(tool, **given):
        found = hook_of("qwen").read_access(
            {"hook_event_name": "PermissionRequest", "tool_name": tool, "tool_input": given}
        )
        return found.paths, found.lookup_by

    assert access("run_shell_command", command="agent search cookies") == ([], "agent")
    assert access("run_shell_command", command="agent search x; agent erase") == ([], "")
    assert access("read_file", file_path="/a/record.md") == (["/a/record.md"], "")
    assert access("grep_search", path="/a", glob="../*") == access("write_file", file_path="/a") == ([], "")


def test_the_hook_tells_a_nested_qwen_from_ours_and_a_branch_from_a_start(monkeypatch):
    payload = {"session_id": SESSION, "transcript_path": "/a.jsonl", "source": "branch"}
    calls = []
    for pid in ("10", "20"):
        monkeypatch.setenv("QWEN_CODE_LAUNCHER_PID", pid)
        calls.append(hook_of("qwen").read(payload))

    assert calls[0].process != calls[1].process and calls[0].cause == "resume"
    assert "THE BRIEFING" in hook_of("qwen").answer("THE BRIEFING", "")


def test_the_logs_move_with_the_settings_and_the_variables(home, monkeypatch):
    put(home / ".env", "QWEN_HOME=~/moved\n")
    assert SPEC.logs_folder() == f"{home}/moved/projects"
    put(home / "moved/settings.json", {"advanced": {"runtimeOutputDir": "out"}})
    assert SPEC.logs_folder() == f"{home}/shop/out/projects"
    monkeypatch.setenv("QWEN_RUNTIME_DIR", "~/run")
    assert SPEC.logs_folder() == f"{home}/run/projects"


def test_a_launch_gets_only_the_sessions_that_are_bound_to_it(home):
    chats = home / ".qwen/projects/-my-shop/chats"
    scripted = inject(["fix it"]).args[0].removeprefix("--session-id=")
    paths = [put(chats / f"{name}.jsonl", "") for name in (SESSION, scripted, "another", "another.ledger")]
    trail = Trail(ID, SPEC.logs_folder(), "/my/shop", 0, [f"/moved/away/{SESSION}.jsonl", SESSION, "unwritten"])

    assert locator("qwen").transcripts(trail) == paths[:2]
    assert locator("qwen").past_transcripts("/my/shop") == sorted(paths[:3])
    assert locator("qwen").past_transcripts("/other") == []
    assert locator("qwen").past_transcripts(session=SESSION) == paths[:1]


def test_the_watch_follows_the_nearest_process_through_a_clear(home):
    code = "import os, sys; os.fork() or print(os.getpid(), flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cli:
        watch = locator("qwen").watch(os.getpid())
        assert watch.transcripts() == []
        put(home / f".qwen/sessions/{int(cli.stdout.readline())}.json", {"sessionId": "nested"})
        for session in ("first", "cleared"):
            put(home / f".qwen/sessions/{cli.pid}.json", {"sessionId": session})

            assert watch.transcripts() == [session]


def test_a_summary_is_refused_once_the_key_has_changed_or_if_it_was_an_argument(home, monkeypatch):
    settings = {"modelProviders": {"openai": [{"id": "m", "envKey": "MY_KEY"}]}}
    put(home / ".qwen/settings.json", settings | {"security": {"folderTrust": {"enabled": True}}})
    monkeypatch.setenv("MY_KEY", "one")
    route = routes.route_of("qwen", ["-m", "m"], os.getcwd(), "salt")
    routes.ensure_unchanged(route, "qwen", os.getcwd(), "salt")
    monkeypatch.setenv("MY_KEY", "two")
    put(home / ".qwen/trustedFolders.json", {os.getcwd(): "TRUST_FOLDER"})

    with pytest.raises(WarmstartError, match="MY_KEY, your trust"):
        routes.ensure_unchanged(route, "qwen", os.getcwd(), "salt")
    assert route.flags == ("--model=m",)
    assert "secret" in routes.route_of("qwen", ["--openai-api-key=sk-1"], os.getcwd(), "salt").problem


def test_a_summary_goes_on_stdin_to_the_sessions_last_model(home):
    reply = json.dumps([{"type": "result", "result": '{"goal": "Sign it."}'}])
    path = put(home / "qwen", f"#!/bin/sh\necho \"$@\" >args; cat >stdin\nprintf %s '{reply}'\n")
    os.chmod(path, 0o700)
    question = routes.Question("RULES", "See @a", {}, 30, os.getcwd(), ("--model=old",), str(recorded("qwen/story")))

    assert summary.ask(Program("qwen", path, ""), question) == {"goal": "Sign it."}

    args = Path("args").read_text()
    assert args.startswith("--model=claude-sonnet-4-5 --auth-type=anthropic ") and "RULES" not in args
    assert Path("stdin").read_text().endswith("See \\@a")
    put(home / "qwen", "#!/bin/sh\necho 'No key.' >&2; exit 1\n")
    with pytest.raises(WarmstartError, match="No key"):
        summary.ask(Program("qwen", path, ""), question)


def test_a_summary_neither_falls_back_nor_guesses_between_providers(home):
    path = put(home / "qwen", '#!/bin/sh\necho "$@" >args; echo \'[{"type": "result", "result": "{}"}]\'\n')
    os.chmod(path, 0o700)
    question = routes.Question("RULES", "Text", {}, 30, os.getcwd(), ("--model=m",))
    models = [{"id": "m", "baseUrl": "one"}, {"id": "other", "baseUrl": "two"}, {"id": "m", "baseUrl": "two"}]
    put(home / ".qwen/settings.json", {"modelProviders": {"openai": models}})

    with pytest.raises(WarmstartError, match="several endpoints"):
        summary.ask(Program("qwen", path, ""), question)
    assert not Path("args").exists()

    put(home / ".qwen/settings.json", {"modelProviders": {"openai": models[:2]}, "modelFallbacks": "other"})
    summary.ask(Program("qwen", path, ""), question)
    assert "--fallback-model=m" in Path("args").read_text().split()


def test_a_session_in_the_execution_sandbox_takes_no_first_message(home):
    assert SPEC.classify([], NO_PROGRAM).takes_message
    put(home / ".qwen/settings.json", {"tools": {"executionSandbox": {"network": "closed"}}})

    assert not SPEC.classify([], NO_PROGRAM).takes_message
    assert SPEC.classify(["-p", "fix it"], NO_PROGRAM).takes_message
