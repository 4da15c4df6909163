import json
import os
import sys

import pytest

from warmstart.adapters.gemini.spec import SPEC
from warmstart.handoff.markers import BRIEFING_CLOSE, opening_tag
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection

ID = "0123456789abcdef"
BRIEFING = f"{opening_tag(ID)}\nNever use @mock.\n{BRIEFING_CLOSE}"
NO_PROGRAM = Program("gemini", "", "")
TRUST_FILE = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"


class Machine:
    def __init__(self, home):
        self.home = home
        self.project = home / "Code/Shop"
        (self.project / ".git").mkdir(parents=True)
        self.trust({self.project: "TRUST_FOLDER"})

    def put(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def trust(self, rules):
        self.put(".gemini/trustedFolders.json", {str(path): level for path, level in rules.items()})

    def launch(self, *args, system=BRIEFING, message="", program=NO_PROGRAM):
        file = f"{self.home}/store/briefings/{ID}.warmstart.md"
        return SPEC.inject(list(args), program, Injection(system, message, file, "", git_dir=f"{self.project}/.git"))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("GEMINI_") or name in ("CI", "GITHUB_ACTIONS", "SANDBOX"):
            monkeypatch.delenv(name)
    machine = Machine(tmp_path.resolve())
    monkeypatch.setenv("HOME", str(machine.home))
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(machine.home / "system/settings.json"))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.chdir(machine.project)
    return machine


def included(command):
    return [word.partition("=")[2] for word in command.args if word.startswith("--include-directories=")]


@pytest.mark.parametrize(("platform", "warning"), [("darwin", ""), ("linux", "once you trust")])
@pytest.mark.parametrize("level", ["TRUST_FOLDER", "TRUST_PARENT"])
def test_only_on_macos_does_a_lower_case_rule_cover_the_project(machine, monkeypatch, platform, warning, level):
    monkeypatch.setattr(sys, "platform", platform)
    machine.trust({str(machine.project).lower(): level})

    command = machine.launch()

    assert command.is_briefed and not command.env
    assert warning in command.warning and bool(warning) == bool(command.warning)


def test_on_macos_a_later_answer_overrules_one_in_another_case(machine, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    machine.trust({machine.project: "TRUST_FOLDER", str(machine.project).lower(): "DO_NOT_TRUST"})

    assert "does not trust" in machine.launch().warning


def test_the_administrators_setting_about_trust_overrules_the_users(machine):
    machine.trust({})
    machine.put(".gemini/settings.json", {"security": {"folderTrust": {"enabled": False}}, "tools": None})
    assert not machine.launch().warning

    machine.put("system/settings.json", {"security": {"folderTrust": {"enabled": True}}})

    assert "once you trust" in machine.launch().warning


@pytest.mark.parametrize("args", [(), ("-r",), ("--session-id", "mine")])
def test_an_untrusted_project_is_marked_by_an_empty_folder_and_never_by_a_session_id(machine, args):
    machine.trust({machine.project: "DO_NOT_TRUST"})

    command = machine.launch(*args)

    folder = f"{machine.project}/.git/warmstart-{ID}"
    assert command.args == [f"--include-directories={folder}", *args] and not command.is_briefed
    assert list(command.files) == [f"{folder}/.gitignore"] and "saved" not in command.warning


def test_where_the_log_will_not_name_that_folder_the_start_says_so(machine):
    machine.trust({machine.project: "DO_NOT_TRUST"})
    machine.put(".gemini/settings.json", {"context": {"includeDirectoryTree": False}})

    assert machine.launch().warning.endswith("will not be saved. To bring it in later:  agent import")
    assert "saved" not in machine.launch("-r", "76574122-d916-4aa5-bdcc-fe95dfd503bb").warning


@pytest.mark.parametrize(("version", "is_saved"), [("0.38.2", False), ("0.44.1", True), ("1.0.0-preview", True)])
def test_a_version_that_does_not_log_its_context_is_briefed_and_the_start_says_so(machine, version, is_saved):
    package = machine.put("node_modules/@google/gemini-cli/package.json", {"version": version}).parent

    command = machine.launch(program=Program("gemini", f"{package}/dist/index.js", ""))

    assert command.is_briefed and ("agent import" not in command.warning) == is_saved


def test_without_system_text_no_folder_is_included(machine):
    bare = machine.launch("-y", system="")
    spoken = machine.launch(system="", message=BRIEFING)

    assert (bare.args, bare.files, bare.is_briefed) == (["-y"], {}, False) and "agent import" in bare.warning
    assert spoken.args == ["--prompt-interactive=" + BRIEFING.replace("@", "\\@")]
    assert (spoken.files, spoken.warning, spoken.is_briefed) == ({}, "", True)


@pytest.mark.parametrize(
    ("args", "variable", "file", "content", "is_contained"),
    [
        (["-s"], "false", "", "", True),
        (["-ys"], None, "", "", True),
        ([], " Podman", "", "", True),
        ([], "1", "", "", True),
        ([], None, ".gemini/settings.json", {"tools": {"sandbox": True}}, True),
        ([], None, "Code/Shop/.gemini/settings.json", {"tools": {"sandbox": "runsc"}}, True),
        ([], None, "system/system-defaults.json", {"tools": {"sandbox": {"enabled": True, "command": "lxc"}}}, True),
        ([], None, "Code/.env", 'A=1\nexport GEMINI_SANDBOX="docker" # Safer\n', True),
        ([], None, ".gemini/settings.json", {"tools": {"sandbox": {"enabled": False, "command": "docker"}}}, False),
        ([], "0", ".gemini/settings.json", {"tools": {"sandbox": True}}, False),
        (["--no-sandbox"], None, ".gemini/settings.json", {"tools": {"sandbox": True}}, False),
        (["--sandbox=false"], None, ".gemini/settings.json", {"tools": {"sandbox": True}}, False),
        (["--sandbox", "false"], None, "", "", False),
    ],
)
def test_a_container_gets_a_folder_that_it_can_see_and_the_start_says_that_nothing_is_saved(
    machine, monkeypatch, args, variable, file, content, is_contained
):
    machine.trust({machine.home: "TRUST_FOLDER"})
    if variable:
        monkeypatch.setenv("GEMINI_SANDBOX", variable)
    if file:
        machine.put(file, content)

    command = machine.launch(*args)

    assert ("will not be saved" in command.warning) == is_contained and command.is_briefed
    assert included(command)[0].startswith(str(machine.project)) == is_contained


def test_below_the_root_of_a_repository_a_sandbox_sees_only_the_working_directory(machine, monkeypatch):
    (below := machine.project / "api").mkdir()
    monkeypatch.chdir(below)

    assert included(machine.launch("-s")) == [f"{below}/.warmstart-{ID}"]


def test_a_container_that_would_ask_about_our_folder_gets_none(machine):
    command = machine.launch("-s", "--skip-trust")

    assert (included(command), command.is_briefed) == ([], False)


def test_seatbelt_is_told_of_our_folder_and_not_of_the_users_other_answers(machine, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    machine.trust({machine.home: "TRUST_FOLDER", "/secret": "DO_NOT_TRUST"})

    command = machine.launch("-s")

    (folder,) = included(command)
    assert folder.startswith(str(machine.project)) and command.env[TRUST_FILE].startswith(folder)
    assert set(json.loads(command.files[command.env[TRUST_FILE]])) == {folder, str(machine.project)}
    assert command.is_briefed and not command.warning


def test_an_answer_before_seatbelt_starts_goes_to_the_users_own_file(machine, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    machine.trust({})

    assert machine.launch("-s").env == {}


def test_trust_for_one_launch_is_extended_in_a_file_that_the_agent_is_not_shown(machine):
    machine.trust({"/other": "DO_NOT_TRUST"})

    command = machine.launch("--skip-trust")

    (folder,) = included(command)
    assert json.loads(command.files[command.env[TRUST_FILE]]) == {"/other": "DO_NOT_TRUST", folder: "TRUST_FOLDER"}
    assert not command.env[TRUST_FILE].startswith(f"{folder}/")


@pytest.mark.parametrize(
    ("args", "takes_message"), [(["config", "list"], False), (["--", "hi"], False), (["config is broken"], True)]
)
def test_no_message_goes_where_it_would_be_dropped_or_hide_an_error(machine, args, takes_message):
    assert SPEC.classify(args, NO_PROGRAM).takes_message == takes_message
