"""What holds for every adapter."""

import importlib.util
import json
import shutil
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readers.logs import RECORDED
from support.logs import opencode_session
from warmstart import adapters
from warmstart.adapters.locating import Locator, Trail, locator
from warmstart.adapters.transcripts import Cursor, Reading, identify
from warmstart.handoff.events import Limit, Place, Prompt
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection, Spec

pytestmark = pytest.mark.parametrize("cli", adapters.names())
LIMITED = {
    "claude": "claude/rate-limited.jsonl",
    "codex": "codex/0.177.3-exec-usage-limit/*.jsonl",
    "copilot": "copilot/usage-limit/events.jsonl",
    "gemini": "gemini/*76574122.jsonl",
    "pi": "pi/auth-limit.jsonl",
    "qwen": "qwen/usage-limit.jsonl",
}
SCRIPTED = {cli: ["-p", "hi"] for cli in adapters.names()} | {"codex": ["exec", "hi"], "opencode": ["run", "hi"]}
RESUMING = {cli: ["--continue"] for cli in adapters.names()} | {"codex": ["resume", "--last"], "gemini": ["-r"]}
NO_PROGRAM = Program("x", "", "")
ID = "0123456789abcdef"
PRELOADED_CAPTURE = """
import re, sys
from warmstart.adapters.transcripts import Reading, identify
from warmstart.capture.preload import Record, Session, extend, fold, preload

list(preload(sys.argv[1]))
loaded, compilers, compile_now = set(sys.modules), set(), re.compile
re.compile = lambda *args: compilers.add(sys._getframe(1).f_globals["__name__"]) or compile_now(*args)
fold([Session("", "", extend(Record(), Reading(identify(sys.argv[2]))))])
print(sorted(name for name in sys.modules.keys() - loaded | compilers if name.startswith("warmstart")))
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("CI", "GITHUB_ACTIONS", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini/trustedFolders.json").write_text(json.dumps({str(tmp_path): "TRUST_FOLDER"}))
    return tmp_path


def inject(cli, args, home, message=""):
    return adapters.load(cli).inject(
        args, NO_PROGRAM, Injection("OURS", message, f"{home}/{ID}.warmstart.md", "/plugin")
    )


def test_command_lines_are_told_apart(cli):
    lines = [[], RESUMING[cli], SCRIPTED[cli], ["--help"], ["--version"], ["mcp", "list"]]

    found = [adapters.load(cli).classify(args, NO_PROGRAM) for args in lines]

    assert [one.kind for one in found] == ["session", "session", "scripted", "other", "other", "other"]
    assert [one.resumes for one in found[:3]] == [False, True, False] and found[2].has_prompt


@pytest.mark.parametrize("is_scripted", [False, True])
def test_the_briefing_and_a_first_message_are_given_once(cli, home, is_scripted):
    command = inject(cli, SCRIPTED[cli] * is_scripted, home, "FIRST")

    everything = "\0".join([*command.args, command.file_text, *command.files.values()])
    assert everything.count("OURS") == everything.count("FIRST") == 1 and ("FIRST\n\nhi" in everything) == is_scripted
    assert adapters.load(cli).classify(command.args, NO_PROGRAM).has_prompt


def test_any_command_line_keeps_its_words_and_its_meaning(cli, home):
    flags = [flag for flag in adapters.load(cli).arities if "systemprompt" not in flag.lower().replace("-", "")]

    @settings(derandomize=True, max_examples=200, deadline=None, database=None)
    @given(st.lists(st.sampled_from([*flags, "--", "-", ".", "run", "exec", "a b"]), max_size=6))
    def check(args):
        if (before := adapters.load(cli).classify(args, NO_PROGRAM)).kind != "other":
            changed = inject(cli, args, home).args
            rest = iter(changed)
            assert all(word in rest for word in args)
            assert vars(adapters.load(cli).classify(changed, NO_PROGRAM)) == vars(before)

    check()


def test_with_no_history_nothing_is_found(cli, home):
    trail = Trail(ID, adapters.load(cli).logs_folder(), str(home), 0, [])

    assert locator(cli).transcripts(trail) == locator(cli).past_transcripts("/") == []


def test_what_is_declared_is_there(cli):
    adapter = adapters.load(cli)

    assert adapter.can_ask == bool(importlib.util.find_spec(f"warmstart.adapters.{cli}.summary"))
    assert adapter.has_database == bool(importlib.util.find_spec(f"warmstart.adapters.{cli}.source"))
    assert adapter.has_database == (type(locator(cli)).owns is not Locator.owns)
    assert adapter.has_apps == (type(locator(cli)).app_folders is not Locator.app_folders)
    assert bool(adapter.hook) == (type(adapter).takes_hook is not Spec.takes_hook)


@pytest.fixture
def address(cli, home):
    if cli in LIMITED:
        return str(shutil.copy(next(RECORDED.glob(LIMITED[cli])), home))
    return opencode_session(home / "opencode.db", "usage-limit")


def test_a_session_is_read_once_and_ends_on_its_limit(cli, address):
    transcript = identify(address)
    events = list(reading := Reading(transcript))

    again = Reading(transcript, msgspec.json.decode(msgspec.json.encode(reading.cursor), type=Cursor))

    assert transcript.cli == cli and transcript.cwd.startswith("/home/dev/") and locator(cli).revision(address)
    assert {Place, Prompt} <= set(map(type, events)) and isinstance(events[-1], Limit)
    assert [one.at for one in events] == sorted(one.at for one in events) and (list(again), again.restarted) == (
        [],
        False,
    )


def test_what_a_capture_needs_is_imported_and_compiled_while_the_session_runs(cli, address):
    done = subprocess.run([sys.executable, "-c", PRELOADED_CAPTURE, cli, address], capture_output=True, text=True)

    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_with_no_hook_and_no_system_text_nothing_of_the_hook_is_added(cli, home):
    command = adapters.load(cli).inject([], NO_PROGRAM, Injection("", "FIRST", f"{home}/{ID}.warmstart.md", "/plugin"))

    everything = "\0".join([*command.args, *command.env.values(), command.file_text, *command.files.values()])
    assert "FIRST" in everything and "/plugin" not in everything


def test_no_reader_claims_another_clis_recordings(cli):
    folders = RECORDED.glob(f"{cli}*")
    logs = [path for folder in folders for path in folder.rglob("*.jsonl")]

    assert {identify(str(path)).cli for path in logs} <= {cli}
