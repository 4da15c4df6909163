import shutil
import sys

import pytest

from support.user import REPOSITORY, WARMSTART, User, write_script

RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
SHELLS = [
    pytest.param(name, marks=pytest.mark.skipif(not shutil.which(name), reason=f"no {name}")) for name in RC_FILES
]
# What nvm does once, and what mise does at every prompt.
MANAGERS = {
    "bash": 'PATH="$HOME/real:$PATH"\nmanager() { PATH="$HOME/real:$PATH"; }\n'
    'PROMPT_COMMAND="manager;$PROMPT_COMMAND"\n',
    "zsh": 'PATH="$HOME/real:$PATH"\nmanager() { PATH="$HOME/real:$PATH" }\nprecmd_functions+=(manager)\n',
    "fish": "function manager --on-event fish_prompt; set -gx PATH $HOME/real $PATH; end\nmanager\n",
}


@pytest.fixture
def person(tmp_path):
    """With an awkward HOME, the default folders, and no shims on PATH yet."""
    user = User(tmp_path.resolve() / "张 伟's $(home)")
    del user.env["WARMSTART_HOME"]
    user.env["PATH"] = user.env["PATH"].partition(":")[2]
    user.data = (
        user.home / ("Library/Application Support" if sys.platform == "darwin" else ".local/share") / "warmstart"
    )
    # Fish would otherwise index the manual pages.
    (user.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    yield user
    user.close()


def set_up(user, shell="bash", *args):
    user.env["SHELL"] = shutil.which(shell)
    return user.run(*WARMSTART, "setup", *args).stdout


def dotfiles(user):
    paths = (path for top in user.home.glob(".*") if top.name != ".local" for path in (top, *top.rglob("*")))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize("login", ["-l", ""])
@pytest.mark.parametrize("shell", SHELLS)
def test_a_new_shell_runs_the_shims_even_with_a_version_manager_after_us(person, shell, login):
    set_up(person, shell)
    # The system's profile sets PATH afresh, so a login shell finds the stand-ins through the manager alone.
    rc = person.home / (".profile" if login and shell == "bash" else RC_FILES[shell])
    person.write(rc, (rc.read_text() if rc.exists() else "") + MANAGERS[shell])

    terminal = person.spawn(f"{shell} {login} -i")
    terminal.child.send("claude\r")

    assert "Mode: dev" in terminal.ready().briefing
    assert terminal.seen["env"]["PATH"].count(str(person.data / "bin")) == 1


@pytest.mark.parametrize("shell", SHELLS)
def test_names_and_modes_complete(person, shell):
    person.write(person.home / ".zshrc", "autoload -Uz compinit && compinit -u -D\n")
    set_up(person, shell)
    person.run(*WARMSTART, "import", person.past("claude").path, "--as", "auth-refactor")

    terminal = person.spawn(f"{shell} -i")
    terminal.child.send("echo up$SHLVL-\r")
    terminal.expect("up1-", "agent --mode rev\t--resume au\tcod\t\r")

    briefing = terminal.ready().briefing
    assert (
        "Mode: review" in briefing
        and "# Handoff: auth-refactor" in briefing
        and ".codex" in terminal.seen["transcript"]
    )


@pytest.mark.parametrize("content", [None, b"", b"no final newline", b"crlf\r\n\r\n", b"caf\xe9\n"])
def test_setup_repeats_and_remove_restores_every_byte_and_keeps_handoffs(person, content):
    for name in RC_FILES.values() if content is not None else ():
        person.write(person.home / name, content)
    before = dotfiles(person)
    set_up(person, "bash")
    once = dotfiles(person)
    person.run(*WARMSTART, "note", "goal", "Rotate the keys.")

    set_up(person, "bash")
    assert dotfiles(person) == once != before
    set_up(person, "bash", "--remove")

    assert dotfiles(person) == before and not (person.data / "bin").exists()
    assert "Rotate the keys." in person.run(*WARMSTART, "show").stdout


@pytest.mark.parametrize("shell", SHELLS)
def test_after_a_removal_the_same_shell_finds_the_real_cli(person, shell):
    set_up(person, shell)
    terminal = person.spawn(f"{shutil.which(shell)} -i")

    for line in ("claude --version", "agent setup --remove", "claude --version", "exit"):
        terminal.child.sendline(line)

    assert terminal.end() == 0 and terminal.screen.count("A subcommand that we do not know") == 2


def test_lines_added_after_ours_stay_lines_of_their_own(person):
    rc = person.write(person.home / ".bashrc", "first")
    set_up(person)
    rc.write_text(rc.read_text() + "second\n")

    set_up(person, "bash", "--remove")

    assert rc.read_text() == "first\nsecond\n"


def test_a_linked_rc_file_stays_a_link_and_a_read_only_one_gets_advice(person):
    target = person.write(person.home / "dotfiles/bashrc", "mine\n")
    (person.home / ".bashrc").symlink_to(target)
    person.write(person.home / ".bash_profile", "locked\n").chmod(0o444)

    said = set_up(person)

    assert (person.home / ".bashrc").is_symlink() and "warmstart" in target.read_text()
    assert (person.home / ".bash_profile").read_text() == "locked\n" and "Add this line to it yourself" in said


def test_another_programs_agent_is_left_alone_unless_asked(person):
    write_script(person.real / "agent", "#!/bin/sh\n")

    assert "use `warmstart` instead" in set_up(person)
    assert not (person.data / "bin/agent").exists()
    assert "warmstart import" in person.run(person.data / "bin/warmstart", "show", status=1).stderr
    set_up(person, "bash", "--agent")
    set_up(person)
    assert (person.data / "bin/agent").exists()


def test_a_program_that_we_did_not_write_is_never_replaced(person):
    theirs = write_script(person.data / "bin/claude", "#!/bin/sh\n")

    assert "left alone" in person.run(*WARMSTART, "setup", status=1).stderr
    assert theirs.read_text() == "#!/bin/sh\n"


@pytest.fixture
def fragile(newcomer):
    """An installation whose Python and package we may break."""
    newcomer.run(sys.executable, "-m", "venv", "--without-pip", newcomer.home / "env")
    shutil.copytree(REPOSITORY / "wrapper/warmstart", newcomer.home / "package/warmstart")
    path = ":".join([str(newcomer.home / "package"), *(folder for folder in sys.path if folder.endswith("-packages"))])
    newcomer.run(newcomer.home / "env/bin/python", "-m", "warmstart", "setup", "--no-modify-path", PYTHONPATH=path)
    return newcomer


def replace_python(home, text):
    (home / "env/bin/python").unlink()
    write_script(home / "env/bin/python", text)


BREAKAGES = {
    "python deleted": lambda home: shutil.rmtree(home / "env"),
    "python fails": lambda home: replace_python(home, "#!/bin/sh\nexit 1\n"),
    "python is no program": lambda home: replace_python(home, "\0\0"),
    "package deleted": lambda home: shutil.rmtree(home / "package"),
    "boot emptied": lambda home: (home / "package/warmstart/boot.py").write_text(""),
    "planner broken": lambda home: (home / "package/warmstart/briefing/planning.py").write_text("def ("),
    "module broken": lambda home: (home / "package/warmstart/launcher/start.py").write_text("def ("),
    "adapter deleted": lambda home: shutil.rmtree(home / "package/warmstart/adapters/claude"),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_broken_installation_still_starts_the_cli(fragile, breakage):
    BREAKAGES[breakage](fragile.home)

    session = fragile.start("claude --model x").quit(status=5)

    assert session.seen["args"] == ["--model", "x"] and session.screen.count("warmstart: ") == 1


def test_without_a_terminal_or_when_off_no_python_starts(fragile):
    replace_python(fragile.home, '#!/bin/sh\ntouch "$HOME/python-started"\n')

    fragile.run("claude", "-p", "hi")
    fragile.peek("codex", WARMSTART="off")
    assert not (fragile.home / "python-started").exists()
    fragile.peek("codex")
    assert (fragile.home / "python-started").exists()


def test_the_users_own_python_set_up_cannot_reach_ours(user):
    for name in ("json", "os", "msgspec", "warmstart", "sitecustomize"):
        user.write(user.project / f"{name}.py", "raise SystemExit(99)")
    write_script(user.real / "python3", "#!/bin/sh\nexit 99\n")
    hostile = dict.fromkeys(["PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV"], str(user.project))

    user.work("claude", **hostile)

    assert "billing" in user.peek("codex", **hostile).briefing and "billing" in user.agent("show", **hostile)
