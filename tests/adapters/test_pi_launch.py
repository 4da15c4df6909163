import json
import shutil

import pytest

from readers.logs import recorded
from support.user import write_script
from warmstart.adapters import routes
from warmstart.adapters.hooks import hook_of
from warmstart.adapters.locating import Trail, locator
from warmstart.adapters.pi import summary
from warmstart.adapters.pi.spec import APPEND_FLAG, SPEC
from warmstart.errors import WarmstartError
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection

NO_PROGRAM = Program("pi", "", "")
FILE = "/briefings/1.warmstart.md"
MARKER = "9032917b1abdfbfa"
UUID = "01a2c2c6-8103-77d8-bd62-34a5a252dee0"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def program(home, script):
    write_script(home / "pi", f"#!/bin/sh\n{script}\n")
    return Program("pi", str(home / "pi"), str(home / "cache"))


def inject(*args, system="OURS", message="", with_hook=False):
    return SPEC.inject(list(args), NO_PROGRAM, Injection(system, message, FILE, "/ours/pi", with_hook=with_hook))


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("list", "other"),
        ("--agent-dir x list", "other"),
        ("doctor", "other"),
        ("--mode rpc", "other"),
        ("--export a.jsonl", "other"),
        ("--mode json hi", "scripted"),
        ("--offline list", "session"),
        ("-np hello", "session"),
        ("--name -p", "session"),
    ],
)
def test_only_the_first_word_can_be_a_subcommand(home, line, kind):
    newer = program(home, "printf 'Commands:\\n  pi doctor   Check\\n'")

    assert SPEC.classify(line.split(), newer).kind == kind


@pytest.mark.parametrize(("given", "session"), [(UUID, UUID), (f"logs/2026_{UUID}.jsonl", UUID), ("01a2", "")])
def test_only_a_whole_id_names_the_session(given, session):
    assert SPEC.classify(["--session", given], NO_PROGRAM).session == session


@pytest.mark.parametrize(("said", "is_ours"), [("Usage: pi DIGITS", False), (f"pi - {SPEC.help_mark}", True)])
def test_an_unrelated_pi_is_left_alone(home, said, is_ours):
    assert bool(SPEC.for_program(program(home, f"echo '{said}'"))) == is_ours


def test_the_extension_is_added_only_while_its_files_are_there(home):
    invocation = SPEC.classify([], NO_PROGRAM)
    for name, text in hook_of("pi").files("ours", "true").items():
        assert not SPEC.takes_hook([], invocation, f"{home}/ours")
        put(home / name, text)

    assert SPEC.takes_hook([], invocation, f"{home}/ours")
    assert inject("-e", "mine.ts", with_hook=True).args == ["-e", "/ours/pi/extension.js", "-e", "mine.ts"]


def test_without_the_extension_the_users_own_text_is_kept(home):
    own = put(home / ".pi/agent/APPEND_SYSTEM.md", "Mine")
    assert inject().args == [APPEND_FLAG, own, APPEND_FLAG, FILE]
    assert inject(APPEND_FLAG, "Mine").args == [APPEND_FLAG, FILE, APPEND_FLAG, "Mine"]
    assert inject("--agent-dir", "other").args == [APPEND_FLAG, FILE, "--agent-dir", "other"]
    assert inject(system="").args == []

    put(home / "shop/.pi/APPEND_SYSTEM.md", "The project's")

    command = inject()
    assert command.args == ["-e", *command.files] and '"OURS"' in command.files[command.args[1]]


def test_an_earlier_launchs_flags_are_dropped():
    earlier = ["-e", "/ours/pi/extension.js", APPEND_FLAG, "/old.warmstart.md", "-e", "/old.warmstart.js"]

    assert inject("-c", *earlier, system="").args == ["-c"]


def test_a_first_message_joins_the_prompt_and_no_other_word():
    command = inject("--plan", "on", "@a.py", "one", "two", system="", message="FIRST")

    assert command.args == ["--plan", "on", "@a.py", "FIRST\n\none", "two"]
    assert not SPEC.classify(["@a.py", "/audit"], NO_PROGRAM).takes_message


def test_sessions_are_found_where_the_user_keeps_them(home, monkeypatch):
    put(home / "shop/.pi/settings.json", "{ broken")
    assert SPEC.logs_folder() == f"{home}/.pi/agent/sessions"
    put(home / ".pi/agent/settings.json", '{"sessionDir": "~/logs"}')
    log = put(home / f"logs/2026_{UUID}.jsonl", "")
    assert locator("pi").past_transcripts("/shop") == locator("pi").past_transcripts(session=UUID) == [log]
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "/logs")
    assert SPEC.logs_folder() == "/logs"


def test_a_launch_gets_the_logs_that_were_reported_or_else_carry_its_marker(home):
    folder = home / ".pi/agent/sessions/--home-dev-shop--"
    quote = {"type": "message", "message": {"role": "toolResult", "content": MARKER}}
    quoting = put(folder / "2_other.jsonl", json.dumps(quote) + "\n")
    marked = str(shutil.copy(recorded("pi/input-kinds"), folder / "1_ours.jsonl"))

    def found(*reported):
        return locator("pi").transcripts(Trail(MARKER, SPEC.logs_folder(), "/home/dev/shop", 0, list(reported)))

    assert found() == [marked] and found(quoting, "/not/written.jsonl") == [quoting]
    assert locator("pi").past_transcripts("/home/dev/blog") == []


def test_a_summary_goes_to_the_sessions_provider_or_is_refused(home):
    pi = program(home, f'echo "$*" >{home}/args; cat')
    question = routes.Question("Sum up.", '{"a": 1}', {}, 30, f"{home}/shop", transcript=str(recorded("pi/auth-limit")))
    assert summary.ask(pi, question) == {"a": 1}
    assert "--provider mock --model m " in (home / "args").read_text()

    put(home / "shop/.pi/extensions/proxy.ts", "")
    with pytest.raises(WarmstartError, match="trusting"):
        summary.ask(pi, question)
    put(home / ".pi/agent/trust.json", json.dumps({str(home): True}))
    assert summary.ask(pi, question) == {"a": 1}


def test_a_route_changes_with_the_key_but_not_with_a_renewed_token(home, monkeypatch):
    put(home / ".pi/agent/models.json", '{"providers": {"own": {"apiKey": "$OWN_SECRET"}}}')
    put(home / ".pi/agent/auth.json", '{"openai": {"type": "oauth", "access": "1"}}')
    route = routes.route_of("pi", ["-e", "proxy.ts", "--model", "m", "hi"], ".", "salt")
    put(home / ".pi/agent/auth.json", '{"openai": {"type": "oauth", "access": "2"}}')
    routes.ensure_unchanged(route, "pi", ".", "salt")

    monkeypatch.setenv("OWN_SECRET", "other")

    with pytest.raises(WarmstartError, match="OWN_SECRET"):
        routes.ensure_unchanged(route, "pi", ".", "salt")
    assert route.flags == ("-e", "proxy.ts")
    assert "--api-key" in routes.route_of("pi", ["--api-key", "secret"], ".", "salt").problem
