import json
import socket
import subprocess
import time

import pytest

from support.user import TASK, until, write_script
from warmstart.home import Home
from warmstart.sharing import remote as remotes
from warmstart.sharing import transfer
from warmstart.sharing.outgoing import bundle_of
from warmstart.store import workstreams
from warmstart.store.project import Project

RULE = "Never log addresses."


def on_remote(person):
    origin = person.home.parent / "origin.git"
    return person.run("sh", "-c", "git log -p --glob=refs/warmstart/ | cat", cwd=origin).stdout


def rules(person, name="auth"):
    return person.json("show", name)["rules"]


def test_only_the_named_work_leaves_and_the_repository_is_untouched(people):
    ana, ben, _ = people
    ana.seed("other", "Paginate the orders endpoint.")
    ana.work("agent --new auth claude", f"{TASK} See {ana.home}/notes.md and file://{ana.project}.")
    ana.work("claude", "What does the rate limiter do?", edit=None)
    before = [
        person.run("sh", "-c", "find . -type f ! -name warmstart-id | sort | xargs cksum").stdout for person in people
    ]

    assert "readable by all" in ana.refused("push", "auth", status=1) and not on_remote(ana)
    ana.agent("push", "auth", "--yes")
    assert TASK in ben.run("agent", "pull", status=1).stdout and ben.json("list") == []
    ben.agent("pull", "--yes")

    assert "~/notes.md" in (sent := on_remote(ana))
    assert not any(text in sent for text in (str(ana.home), "Paginate", "limiter"))
    assert [
        person.run("sh", "-c", "find . -type f ! -name warmstart-id | sort | xargs cksum").stdout for person in people
    ] == before
    assert "had all of it" in ana.run("agent", "push", "auth", "--yes").stderr
    assert ["Nothing new" in person.run("agent", "pull").stderr for person in (ana, ben)] == [True, True]


def test_pulled_work_keeps_its_author_and_says_what_is_not_here(people):
    ana, ben, _ = people
    ana.commit()
    ana.work("agent --new auth claude", f"{TASK} {RULE}")
    ana.work("agent --resume auth codex", f"Add rotation. {RULE}")
    ana.agent("push", "--yes")

    ben.agent("pull", "--yes")

    briefing = ben.peek("codex").briefing
    assert "From Codex, by ana" in briefing and "which is not on this machine: fetch it" in briefing
    assert "uncommitted changes that are not on this machine: work.py" in briefing and ben.json("instincts") == []
    ana.run("sh", "-ec", "git add -A; git commit -qm Work; git push -q origin main; agent push --yes")
    ben.run("sh", "-ec", "git fetch -q; git reset -q --hard origin/main; agent pull --yes")
    assert "this machine" not in ben.agent("show")


def test_two_workstreams_with_one_name_stay_two(people):
    ana, ben, _ = people
    ana.seed("auth")
    ben.seed("auth", f"Add passkeys. {RULE}")
    ana.agent("push", "--yes")

    ben.agent("pull", "--yes")

    assert (rules(ben), rules(ben, "auth-2")) == ([RULE], ["Do not touch billing/."])
    assert "billing" not in ben.peek("codex").briefing
    ana.agent("alias", "cookies")
    ana.agent("push", "--yes")
    ben.agent("pull", "cookies", "--yes")
    assert rules(ben, "cookies") == ["Do not touch billing/."]


def test_erased_text_is_never_pushed_again_and_a_delete_clears_the_remote(people):
    ana, ben, _ = people
    ana.agent("import", ana.past("claude", "Bill Bluefinch monthly. Never email Bluefinch.").path)
    ana.agent("push", "--yes")
    ben.agent("pull", "--yes")
    ben.agent("note", "next", "Call Bluefinch")
    ben.agent("push", "--yes")

    ana.agent("erase", "Bluefinch", "--yes")
    ana.agent("pull", "--yes")
    ana.agent("push", "--yes")

    ben.agent("pull", "--yes")
    assert "bluefinch" not in (ana.all_stored() + ben.agent("show")).lower()
    people[2].agent("push", "--delete", name := ana.json("list")[0]["name"], "--yes")
    assert not on_remote(ana) and "no workstreams" in ana.refused("push", "--delete", name, "--yes")
    ana.agent("push", "--yes")
    assert "Call [erased]" in on_remote(ana) and "Bluefinch" not in on_remote(ana)


def test_a_race_is_tried_again_and_loses_nothing(people):
    ana, ben, cy = people
    ana.seed("auth")
    ana.agent("push", "--yes")
    ben.agent("pull", "--yes")
    for person in (ana, ben):
        person.agent("note", "rule", f"Ask {person.home.name}")
    theirs = f"cd {ben.project} && env -i {' '.join(f'{k}={v}' for k, v in ben.env.items())} agent push --yes"
    write_script(ana.project / ".git/hooks/pre-push", f'#!/bin/sh\nrm "$0"\n{theirs}\n')

    ana.agent("push", "--yes")

    cy.agent("pull", "--yes")
    assert rules(cy) == ["Do not touch billing/.", "Ask ana", "Ask ben"]


def test_no_remote_no_permission_and_no_connection_are_named(people):
    ana = people[0]
    ana.seed("auth")
    write_script(ana.home.parent / "origin.git/hooks/pre-receive", "#!/bin/sh\necho Read-only >&2; exit 1\n")
    assert "Read-only" in ana.refused("push", "--yes", status=1) and not on_remote(ana)
    assert '"origin"' in ana.refused("pull", "--remote", "orign")
    ana.git("remote", "set-url", "origin", ana.home / "gone")
    assert "gone" in ana.refused("pull", status=1)
    ana.git("remote", "remove", "origin")
    assert "no remote" in ana.refused("push", status=1)
    assert "not a git repository" in ana.refused("pull", status=1, cwd=ana.home)


ABOUT = json.dumps({"format": 2, "name": "x"})
FUTURE = json.dumps({"format": 2, "name": "x", "renamed": 9e9})


@pytest.mark.parametrize(
    ("name", "about", "mode", "size", "cause"),
    [
        ("session-a-b.json", ABOUT, "100644", 9, "damaged"),
        ("session-a-b.json", ABOUT, "100644", 65 << 20, "64 MiB"),
        ("session-a-b.json", ABOUT, "120000", 9, "a link"),
        ("..", ABOUT, "100644", 9, "none of ours"),
        ("", '{"format": 99}', "", 0, "newer warmstart"),
        ("", FUTURE, "", 0, "clock"),
        ("", "[", "", 0, "damaged"),
    ],
)
def test_a_bad_ref_is_named_and_changes_nothing(people, name, about, mode, size, cause):
    def git(*args, given=""):
        return ana.run("git", *args, cwd=ana.home.parent / "origin.git", stdin=given).stdout.strip()

    ana = people[0]
    ana.seed("auth")
    entries = [("100644", "workstream.json", about), *[(mode, name, "x" * size)] * bool(name)]
    listing = "".join(f"{m} blob {git('hash-object', '-w', '--stdin', given=text)}\t{n}\n" for m, n, text in entries)
    ref = f"refs/warmstart/{ana.stored('workstreams/*')[0].name}"
    git("update-ref", ref, tip := git("commit-tree", "-m", "x", git("mktree", given=listing)))
    before = ana.all_stored()

    assert [cause in ana.refused(command, "--yes", status=1) for command in ("pull", "push")] == [True, True]
    assert ana.all_stored() == before and git("rev-parse", ref) == tip


@pytest.mark.slow
def test_two_hundred_workstreams_through_a_git_server(people, tmp_path, monkeypatch):
    ana, ben, _ = people
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--export-all --enable=receive-pack --listen=127.0.0.1 --port={port} --base-path={tmp_path}".split()
    server = subprocess.Popen(["git", "daemon", *options], env=ana.env)
    for person in (ana, ben):
        person.git("remote", "set-url", "origin", f"git://127.0.0.1:{port}/origin.git")
    until(lambda: not ana.run("git", "ls-remote", "origin", status=None).returncode)
    ana.seed("auth")
    ana.agent("push", "--yes")
    for name, value in ana.env.items():
        monkeypatch.setenv(name, value)
    project = Project(Home("", ""), str(ana.project))
    bundle = bundle_of(project, workstreams.load_all(project.folder)[0], "ana")
    (session,) = bundle.sessions.values()
    remote = remotes.Remote(project.checkout, "", str(ana.home), for_pushing=True)
    for number in range(199):
        transfer.push(project, remote, f"{number:016x}", type(bundle)(bundle.about, {f"claude-{number}": session}))

    ben.agent("pull", "--yes")

    assert len(ben.json("list")) == 200 and rules(ben, "auth-200") == ["Do not touch billing/."]
    ana.close()
    server.wait()
    assert "refused" in ben.refused("pull", status=1)


def test_an_export_comes_back_with_its_news_and_its_drops(people):
    ana, ben, _ = people
    ana.seed("auth", f"{TASK} Never use MD5. Never pin.")
    ben.agent("import", ana.write(ana.home / "out.md", ana.agent("export")))
    ben.work("agent --resume auth claude", f"Carry on. {RULE}", "Rotation is in.")
    ben.agent("note", "drop", "Never use MD5.")
    ana.agent("note", "drop", "Never pin.")

    for _ in range(2):
        ana.agent("import", ben.write(ben.home / "back.md", ben.agent("export")))

    shown = ana.json("show")
    assert shown["rules"] == ["Do not touch billing/.", RULE] and len(ana.json("list")) == 1 and shown["version"] == 3
    assert "Agent: Rotation is in." in shown["stopped"] and "Agent: Done." not in shown["stopped"]


def test_a_moved_session_leaves_the_remote_and_a_workstream_keeps_its_identity(people):
    ana, ben, _ = people
    ana.seed("auth")
    ana.agent("push", "--yes")
    for name in ("away", "auth"):
        ana.agent("move", "--to", name)
    ana.seed("auth", f"Fix the footer. {RULE}")
    ana.agent("push", "--yes")

    ana.agent("move", "--to", "footer")
    for name in ("auth", "footer"):
        ana.agent("push", name, "--yes")

    ben.agent("pull", "--yes")
    assert (rules(ben), rules(ben, "footer"), len(ben.json("list"))) == (["Do not touch billing/."], [RULE], 2)


def test_a_new_name_another_worktree_or_a_fast_clock_is_no_trouble(people):
    ana, ben, _ = people
    log = ana.past("claude", f"{TASK} Then cd {ana.project} and run gcc -I{ana.home}/inc.", at=time.time() + 1800)
    ana.agent("import", log.path, "--as", "auth")
    ana.write(ana.project / "resignation.txt", "")
    ana.agent("push", "--yes")
    ben.agent("pull", "--yes")
    ben.git("worktree", "add", "-q", "../tree")
    ana.git("config", "user.name", "Ana")

    assert "had all of it" in ben.run("agent", "push", "auth", "--yes", cwd=ben.home / "tree").stderr
    assert "Nothing new" in ana.run("agent", "pull").stderr
    assert str(ana.home) not in on_remote(ana) and "resignation" not in on_remote(ana)
    ben.work("agent --resume auth codex", "Switch the login to passkeys and drop passwords.", edit="keys.py")
    assert "passkeys" in ben.json("show")["goal"][0]
