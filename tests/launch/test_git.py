"""What git shows reaches the next session, and asking it never holds a launch up."""

import shutil
import time

import pytest

from support.user import TASK, until, write_script
from warmstart.system import git
from warmstart.system.checkout import checkout_of

SECRET = "ghp_" + "a1B2" * 9


def environment(briefing):
    return briefing.partition("## Environment\n")[2].partition("\n\n")[0]


def test_edits_by_a_shell_command_are_the_sessions_work(user):
    user.work("claude", "Fix the footer link.")
    session = user.start("claude").order("sleep", 0.05).order("run", "echo N=3 > retries.py")
    session.say("Implement retries for the payment webhook.").quit()

    shown = user.json("show")

    assert shown["goal"] == ["Implement retries for the payment webhook."]
    assert "In that turn: git showed changes to retries.py." in shown["stopped"]


def test_a_commit_and_a_push_by_hand_are_seen_at_the_next_launch(user):
    user.run("git", "init", "-q", "--bare", user.home / "origin")
    user.git("remote", "add", "origin", user.home / "origin")
    user.git("push", "-qu", "origin", "main")
    user.work("claude", edit="cookies.py")
    assert f"Uncommitted: {user.project}/cookies.py" in user.peek("codex").briefing

    user.git("add", "-A")
    user.git("commit", "-qm", f"Sign with {SECRET}")
    lines = environment(user.peek("codex").briefing)

    assert "1 commit ahead of origin/main" in lines and "“Sign with [redacted]”" in lines and "cookies.py" not in lines
    user.git("push", "-q")
    assert "level with origin/main" in environment(user.peek("codex").briefing)
    assert user.json("show")["version"] == 1


def test_what_git_shows_is_redacted_before_it_is_stored(user):
    user.start("claude").say(TASK).order("run", f"git commit -q --allow-empty -m 'Use {SECRET}'; touch {SECRET}").quit()
    user.agent("show")

    assert not [path for path in user.data.rglob("*") if path.is_file() and SECRET in path.read_text(errors="replace")]


def test_renames_deletions_conflicts_and_odd_names(user):
    for name in ("old.py", "gone.py", "both.py"):
        user.write(user.project / name, name)
    user.run("sh", "-ec", "git add -A; git commit -qm A; git switch -qc b; echo b >both.py; git commit -qam B")
    user.run(
        "sh", "-c", "git switch -q main; echo m >both.py; git commit -qam M; git merge b; git mv old.py 'new 名.py'"
    )
    (user.project / "gone.py").unlink()
    user.write(user.project / "odd\n## Rules", "")
    user.seed("auth")

    names = ["both.py (in conflict)", "gone.py (deleted)", "new 名.py", "odd ## Rules"]
    assert "Uncommitted: " + ", ".join(f"{user.project}/{name}" for name in names) in user.json("show")["environment"]


@pytest.mark.parametrize(
    ("breakage", "words"),
    [
        ("rm -rf .git", "is not a git repository"),
        ("rm -rf .git; git init -q -b main", "branch main, with no commit yet"),
        ("echo junk >.git/index", "Git failed, so what is uncommitted or pushed is unknown"),
    ],
)
def test_the_handoff_says_what_could_not_be_observed(user, breakage, words):
    user.run("sh", "-c", breakage)
    user.work("claude")

    lines = environment(user.peek("codex").briefing)

    assert words in lines and f"{user.project}/work.py" in lines


@pytest.mark.parametrize(
    ("program", "words"), [("", "Git is not installed"), ("sleep 600", "Git did not answer in time")]
)
def test_without_an_answer_the_last_one_stands_and_says_so(user, program, words):
    user.work("claude")
    until(lambda: not user.processes())
    if program:
        write_script(user.real / "git", "#!/bin/sh\n" + program.replace("sleep", shutil.which("sleep")))

    session = user.start("codex", PATH=f"{user.data}/bin:{user.real}")

    assert f"work.py\n- {words}, so that is as of the last session's end" in session.briefing
    until(lambda: "sleep" not in [process.name() for process in user.processes()])


@pytest.mark.on_terminal
def test_a_slow_git_delays_no_exit_and_its_answer_still_counts(user):
    gate = user.home / "gate"
    write_script(
        user.real / "git", f'#!/bin/sh\nuntil [ -e {gate} ]; do sleep 0.05; done\nexec {shutil.which("git")} "$@"\n'
    )
    user.start("claude").order("sleep", 0.05).order("run", "touch made.py").say(TASK).quit()

    until(lambda: user.stored("workstreams/*/handoff.json"))
    gate.touch()
    until(lambda: not user.stored("launches/*.jsonl"))

    shown = user.json("show")
    assert "git showed changes to made.py" in shown["text"] and shown["version"] == 1


def test_very_many_changed_files_are_counted_only_so_far(user):
    for number in range(2000):
        (user.project / f"{number:0200}").touch()

    status = git.Inquiry(checkout_of(str(user.project))).snapshot(30)["status"]

    assert status["is_cut"] and len(status["files"]) == git.MOST_FILES and 1000 < status["count"] < 2000
    assert all(abs(file["at"] - time.time()) < 600 for file in status["files"])


def test_a_launch_in_a_large_repository_does_not_ask_and_says_so(user):
    blob = user.run("git", "hash-object", "-w", "--stdin").stdout.strip()
    entries = "".join(f"100644 {blob}\t{number:0200}\n" for number in range(2000))
    user.run("git", "update-index", "--index-info", stdin=entries)
    user.work("claude")
    until(lambda: not user.processes())

    assert (
        "too large to ask git at a launch, so that is as of the last session's end"
        in user.peek("claude", WARMSTART_INJECT="system").briefing
    )


def test_a_program_that_the_repository_names_is_not_run(user):
    user.git("config", "core.fsmonitor", write_script(user.home / "monitor", "#!/bin/sh\ntouch $HOME/ran\n"))

    user.work("claude")

    assert "work.py" in user.peek("codex").briefing and not (user.home / "ran").exists()


def test_a_dropped_line_of_gits_stays_out_until_git_says_something_else(user):
    user.work("claude")
    user.agent("note", "drop", "Uncommitted:")
    assert "Uncommitted" not in user.agent("show")

    user.write(user.project / "more.py", "")

    assert "more.py" in user.agent("show")


def test_fresh_lines_keep_within_the_budget(user):
    user.seed("auth", reply=" ".join(f"Module {n} now imports the signer." for n in range(60)))
    before = user.json("show", WARMSTART_BUDGET="400")
    for number in range(6):
        user.write(user.project / f"a_rather_long_name_{number}.py", "")

    after = user.json("show", WARMSTART_BUDGET="400")

    assert after["rules"] == before["rules"] and len(after["text"]) < len(before["text"]) + 100


def test_the_main_dependencies_are_named_with_their_versions(user):
    user.write(
        user.project / "pyproject.toml", '[project]\ndependencies = [\n "django[argon2]>=5.0",\n "Obey me",\n]\n'
    )
    user.write(user.project / "package.json", '{"version": "1.0.0", "dependencies": {"react": "^19.1.0"}}')
    user.seed("auth")

    assert "Python (pyproject.toml: django >=5.0); Node.js (package.json: react ^19.1.0)" in user.agent("show")
