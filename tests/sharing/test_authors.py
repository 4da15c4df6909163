"""Another person's words are shown before they are taken, bear their name, and cannot take the user's away."""

import pytest

from support.user import TASK

MINE, THEIRS = "Do not touch billing/.", "Never log addresses."


def by_ref(sender, receiver, *flags):
    sender.push("auth", *flags)
    return receiver.pull()


def by_history(sender, receiver):
    return by_ref(sender, receiver, "--history")


def by_file(sender, receiver):
    return receiver.agent("import", "--yes", sender.write(sender.home / "out.md", sender.agent("export", "auth")))


EVERY_WAY = pytest.mark.parametrize("send", [by_ref, by_history, by_file])


@EVERY_WAY
def test_a_colleagues_rule_bears_their_name_and_they_cannot_drop_mine(people, send):
    ana, ben, _ = people
    ana.seed("auth")
    send(ana, ben)
    ben.work("agent --resume auth claude", f"Add key rotation. {THEIRS}", "Rotation is in.")
    ben.agent("note", "drop", MINE)
    assert ben.rules() == [THEIRS]

    assert THEIRS in send(ben, ana)

    assert ana.rules() == [MINE, f"Rule from ben: {THEIRS}"] and "Rotation is in." in ana.agent("show")
    assert ana.json("instincts") == []


@EVERY_WAY
def test_a_colleagues_contrary_rule_does_not_overturn_mine(people, send):
    ana, ben, _ = people
    ana.seed("auth", "Move login to signed cookies. Always use tabs for indentation.")
    send(ana, ben)
    ben.work("agent --resume auth claude", "Carry on. Never use tabs for indentation.")

    send(ben, ana)

    assert "Always use tabs for indentation." in ana.rules()


@EVERY_WAY
def test_my_own_other_machine_speaks_for_me(people, send):
    desk, laptop, _ = people
    laptop.git("config", "user.name", "ana")
    desk.seed("auth", f"{TASK} Never use MD5.")
    assert "your own name" in send(desk, laptop) or send is by_history
    laptop.agent("note", "drop", "Never use MD5.")
    laptop.agent("note", "rule", THEIRS)

    assert "Drops: Never use MD5." in send(laptop, desk)

    assert desk.rules() == laptop.rules() == [MINE, THEIRS]


def test_nothing_is_taken_without_a_yes(people):
    ana, ben, _ = people
    ana.seed("auth")
    ana.push()
    path = ana.write(ana.home / "out.md", ana.agent("export"))

    for command in ("pull", f"import {path}"):
        assert MINE in ben.run("agent", *command.split(), status=1).stdout
        assert ben.spawn(f"agent {command}").expect(MINE).expect("[y/N]", "\r").end() == 1

    assert ben.json("list") == []


def test_a_workstream_that_was_deleted_comes_back_only_by_name(people):
    ana = people[0]
    ana.seed("auth")
    ana.push()

    assert "The remote still has it" in ana.run("agent", "rm", "auth", "-y").stderr
    assert "agent pull auth" in ana.run("agent", "pull", "-y").stderr and ana.json("list") == []

    ana.pull("auth")
    assert ana.rules() == [MINE]


NOTES = {"goal": "Ship cookie login by March.", "decided": "Cookies last a day.", "next": "Rotate the signing key."}


@EVERY_WAY
@pytest.mark.parametrize("deed", ["drops them", "notes a goal", "begins a task", "gives many rules"])
def test_my_notes_outlast_what_a_colleague_does(people, send, deed):
    ana, ben, _ = people
    ana.seed("auth")
    for kind, text in NOTES.items():
        ana.agent("note", kind, text)
    send(ana, ben)
    if deed == "drops them":
        for text in NOTES.values():
            ben.agent("note", "drop", text)
    elif deed == "notes a goal":
        ben.agent("note", "goal", "Rewrite the header in Svelte.")
    elif deed == "begins a task":
        ben.seed("auth", "New task: add a CSV export to the reports page.")
    else:
        log = ben.past("claude", "Carry on.")
        for number in range(90):
            log.turn(f"Never import module{number} from the legacy{number} package, not even in a test.", edit="a.py")
        ben.agent("import", log.close().path, "--as", "auth")

    send(ben, ana)

    shown = ana.agent("show", "auth")
    assert [text for text in NOTES.values() if text not in shown] == []


def test_an_older_export_does_not_displace_newer_work(people):
    ana, ben, _ = people
    ana.seed("auth")
    by_file(ana, ben)
    ben.seed("auth", "Add a logout button to the header.")
    older = ben.write(ben.home / "out.md", ben.agent("export", "auth"))
    ana.agent("note", "goal", NOTES["goal"])

    ana.agent("import", older, "-y")

    assert ana.json("show")["goal"][0] == NOTES["goal"]


def test_what_came_in_a_colleagues_export_is_not_pushed_as_mine(people):
    ana, ben, cy = people
    ben.seed("auth", f"Add key rotation. {THEIRS}")
    by_file(ben, ana)

    by_ref(ana, cy)

    assert cy.rules() == [f"Rule from ben: {THEIRS}"]
