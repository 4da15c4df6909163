import json
import socket
import subprocess
import time

import pytest

from support.user import TASK, until, write_script

RULE = "Never log addresses."
ANAS_RULE = "Rule from ana: Do not touch billing/."


def test_only_the_named_work_leaves_and_the_repository_is_untouched(people):
    ana, ben, _ = people
    ana.seed("other", "Paginate the orders endpoint.")
    ana.work("agent --new auth claude", f"{TASK} See {ana.home}/notes.md and file://{ana.project}.")
    ana.work("claude", "What does the rate limiter do?", edit=None)
    before = [
        person.run("sh", "-c", "find . -type f ! -name warmstart-id | sort | xargs cksum").stdout for person in people
    ]

    assert "All who can read" in ana.refused("push", "auth", status=1) and not ana.on_remote()
    ana.push("auth")
    assert "signed cookies" in ben.run("agent", "pull", status=1).stdout and ben.json("list") == []
    ben.pull()

    assert "~/notes.md" in (sent := ana.on_remote())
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
    ana.push()

    ben.pull()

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
    ana.push()

    ben.pull()

    assert (ben.rules(), ben.rules("auth-2")) == ([RULE], [ANAS_RULE])
    assert "billing" not in ben.peek("codex").briefing
    ana.agent("alias", "cookies")
    ana.push()
    ben.pull("cookies")
    assert ben.rules("cookies") == [ANAS_RULE]


def test_an_erasure_leaves_a_colleagues_words_alone_and_a_delete_clears_the_remote(people):
    ana, ben, cy = people
    ana.seed("auth", "Bill Bluefinch monthly. Never email Bluefinch.")
    ana.push()
    ben.pull()
    ben.agent("note", "rule", "Call Bluefinch first.")
    ben.push()

    ana.agent("erase", "Bluefinch", "--yes")
    ana.pull()
    ana.push()

    cy.pull()
    assert "bluefinch" not in ana.all_stored().lower()
    assert cy.rules() == ["Rule from ana: Never email [erased].", "Rule from ben: Call Bluefinch first."]
    cy.push("--delete", "auth")
    assert not ana.on_remote() and "no workstreams" in ana.refused("push", "--delete", "auth", "--yes")
    ben.push()
    assert "Call Bluefinch" in ana.on_remote() and "email" not in ana.on_remote()


def test_a_race_is_tried_again_and_loses_nothing(people):
    ana, ben, cy = people
    ana.seed("auth")
    ana.push()
    ben.pull()
    for person in (ana, ben):
        person.agent("note", "rule", f"Ask {person.home.name}")
    theirs = f"cd {ben.project} && env -i {' '.join(f'{k}={v}' for k, v in ben.env.items())} agent push --yes"
    write_script(ana.project / ".git/hooks/pre-push", f'#!/bin/sh\nrm "$0"\n{theirs}\n')

    ana.push()

    cy.pull()
    assert cy.rules() == [ANAS_RULE, "Rule from ana: Ask ana", "Rule from ben: Ask ben"]


ABOUT = json.dumps({"format": 2, "name": "x"})


@pytest.mark.parametrize(
    ("name", "about", "mode", "size", "cause"),
    [
        ("session-a-b.json", ABOUT, "100644", 9, "damaged"),
        ("session-a-b.json", ABOUT, "100644", 65 << 20, "64 MiB"),
        ("session-a-b.json", ABOUT, "120000", 9, "a link"),
        ("..", ABOUT, "100644", 9, "none of ours"),
        ("", '{"format": 99}', "", 0, "newer warmstart"),
        ("", "[", "", 0, "damaged"),
    ],
)
def test_a_bad_ref_is_named_and_changes_nothing(people, name, about, mode, size, cause):
    ana = people[0]
    ana.seed("auth")
    ana.push()
    ref = ana.git("ls-remote", "origin", "refs/warmstart/*").split()[1]
    entries = [("100644", "workstream.json", about), *[(mode, name, "x" * size)] * bool(name)]
    tip = ana.plant_ref(ref.rpartition("/")[2], entries)
    before = ana.agent("log", "auth"), ana.agent("show", "auth")

    assert [cause in ana.refused(command, "--yes", status=1) for command in ("pull", "push")] == [True, True]
    assert (ana.agent("log", "auth"), ana.agent("show", "auth")) == before and tip in ana.git(
        "ls-remote", "origin", ref
    )


def test_work_from_a_clock_that_is_years_ahead_is_refused_until_it_is_pushed_again(people):
    ana, ben, _ = people
    ana.seed("auth")
    ana.push()
    ref = ana.git("ls-remote", "origin", "refs/warmstart/*").split()[1]
    names = ana.run("git", "ls-tree", "--name-only", ref, cwd=ana.origin).stdout.split()
    files = {name: ana.run("git", "show", f"{ref}:{name}", cwd=ana.origin).stdout for name in names}
    ahead = [("100644", name, text.replace('"at":1', '"at":3')) for name, text in files.items()]
    ana.plant_ref(ref.rpartition("/")[2], ahead)

    assert "clock" in ben.refused("pull", "--yes", status=1) and ben.json("list") == []

    ana.push()
    assert "billing" in ben.pull()


@pytest.mark.slow
def test_two_hundred_workstreams_through_a_git_server(people, tmp_path):
    ana, ben, _ = people
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--export-all --enable=receive-pack --listen=127.0.0.1 --port={port} --base-path={tmp_path}".split()
    server = subprocess.Popen(["git", "daemon", *options], env=ana.env)
    for person in (ana, ben):
        person.git("remote", "set-url", "origin", f"git://127.0.0.1:{port}/origin.git")
    until(lambda: not ana.run("git", "ls-remote", "origin", status=None).returncode)
    ana.seed("auth")
    ana.push()
    commit = ana.git("ls-remote", "origin", "refs/warmstart/*").split()[0]
    copies = "".join(f"create refs/warmstart/{number:016x} {commit}\n" for number in range(199))
    ana.run("git", "update-ref", "--stdin", cwd=ana.origin, stdin=copies)

    ben.pull()

    assert len(ben.json("list")) == 200 and ben.rules("auth-200") == [ANAS_RULE]
    ana.close()
    server.wait()
    assert "refused" in ben.refused("pull", status=1)


def test_ones_own_export_comes_back_with_its_news_and_its_drops(people):
    ana, ben, _ = people
    ben.git("config", "user.name", "ana")
    ana.seed("auth", f"{TASK} Never use MD5. Never pin.")
    ben.agent("import", "-y", ana.write(ana.home / "out.md", ana.agent("export")))
    ben.work("agent --resume auth claude", f"Carry on. {RULE}", "Rotation is in.")
    ben.agent("note", "drop", "Never use MD5.")
    ana.agent("note", "drop", "Never pin.")

    for _ in range(2):
        ana.agent("import", "-y", ben.write(ben.home / "back.md", ben.agent("export")))

    shown = ana.json("show")
    assert shown["rules"] == ["Do not touch billing/.", RULE] and len(ana.json("list")) == 1 and shown["version"] == 3
    assert "Agent: Rotation is in." in shown["stopped"] and "Agent: Done." not in shown["stopped"]


def test_a_moved_session_leaves_the_remote_and_a_workstream_keeps_its_identity(people):
    ana, ben, _ = people
    ana.seed("auth")
    ana.push()
    for name in ("away", "auth"):
        ana.agent("move", "--to", name)
    ana.seed("auth", f"Fix the footer. {RULE}")
    ana.push()

    ana.agent("move", "--to", "footer")
    for name in ("auth", "footer"):
        ana.agent("push", name, "--yes")

    ben.pull()
    assert (ben.rules(), ben.rules("footer"), len(ben.json("list"))) == ([ANAS_RULE], [f"Rule from ana: {RULE}"], 2)


def test_a_new_name_another_worktree_or_a_fast_clock_is_no_trouble(people):
    ana, ben, _ = people
    log = ana.past("claude", f"{TASK} Then cd {ana.project} and run gcc -I{ana.home}/inc.", at=time.time() + 1800)
    ana.agent("import", log.path, "--as", "auth")
    ana.write(ana.project / "resignation.txt", "")
    ana.push()
    ben.pull()
    ben.git("worktree", "add", "-q", "../tree")
    ana.git("config", "user.name", "Ana")

    assert "had all of it" in ben.run("agent", "push", "auth", "--yes", cwd=ben.home / "tree").stderr
    assert "Nothing new" in ana.run("agent", "pull").stderr
    assert str(ana.home) not in ana.on_remote() and "resignation" not in ana.on_remote()
    ben.work("agent --resume auth codex", "Switch the login to passkeys and drop passwords.", edit="keys.py")
    assert "passkeys" in ben.json("show")["goal"][0]
