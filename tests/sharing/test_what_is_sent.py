"""A push sends what it shows, and what the user takes back leaves the ref."""

import json
import re

import pytest

from support.user import TASK

WITH_AND_WITHOUT_HISTORY = pytest.mark.parametrize("flags", [[], ["--history"]])
# Our own words and ids, which say nothing about the work.
STRUCTURE = {"kind", "via", "action", "by", "status", "sender", "command"}


def texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for one in value for text in texts(one))
    elif isinstance(value, dict):
        yield from (text for key, one in value.items() if key not in STRUCTURE for text in texts(one))


def words_on_remote(person):
    files = [json.loads(line[1:]) for line in person.on_remote().splitlines() if line.startswith("+{")]
    return {word for text in texts(files) for word in text.split()}


@WITH_AND_WITHOUT_HISTORY
def test_the_ref_holds_no_word_that_was_not_printed(people, flags):
    ana = people[0]
    session = ana.start("agent --new auth claude").say(TASK, reply="Signing works.", edit="sign.py")
    session.say("Why does the staging box reject it?", reply="Its clock drifts.\n\n" + "It is a long story. " * 80)
    session.say("Add rotation. Never use MD5.", reply="Rotation is in.\n\nNext: write the docs.", edit="keys.py").quit()
    ana.agent("note", "decided", "Keys live in the vault.")

    rehearsed = ana.agent("push", "--dry-run", *flags)
    assert not ana.on_remote()
    printed = ana.push(*flags)

    sent = words_on_remote(ana)
    assert rehearsed in printed and "vault." in sent and [word for word in sent if word not in printed] == []


def test_without_history_nothing_leaves_that_show_does_not_print(people):
    ana = people[0]
    session = ana.start("agent --new auth claude").say(TASK, edit="sign.py")
    for number in range(40):
        reply = f"Step {number} is in, and its number is N{number}N. " + "It took a while to get right. " * 9
        session.say(f"Now sign the cookie of service {number} in the same way.", reply=reply, edit=f"s{number}.py")
    session.quit()
    shown = ana.agent("show")
    unshown = {word for number in range(40) if (word := f"N{number}N") not in shown}

    ana.push()

    assert unshown and not unshown & set(re.findall(r"N\d+N", ana.on_remote()))
    ana.push("--history")
    assert unshown < set(re.findall(r"N\d+N", ana.on_remote()))
    ana.push()
    assert "session-claude" not in ana.on_remote()


@WITH_AND_WITHOUT_HISTORY
@pytest.mark.parametrize(
    "taking_back",
    [["note", "drop", "Never mention the Zurich layoffs."], ["erase", "Zurich", "-y"], ["move", "--to", "elsewhere"]],
)
def test_what_is_taken_back_leaves_the_ref_its_ancestry_and_the_colleague(people, flags, taking_back):
    ana, ben, _ = people
    ana.seed("auth")
    ana.seed("auth", "Add key rotation. Never mention the Zurich layoffs.")
    ana.push(*flags)
    ben.pull()
    assert "Zurich" in ana.on_remote() and "Zurich" in ben.agent("show", "auth")

    ana.agent(*taking_back)
    printed = ana.push("auth", *flags)
    ben.pull()

    assert "Zurich" not in printed + ana.on_remote() + ben.agent("show", "auth")
    assert "billing" in ben.agent("show", "auth")


def test_a_colleagues_part_is_kept_on_the_remote_and_is_not_taken_in_by_a_push(people):
    ana, ben, cy = people
    ana.seed("auth")
    ana.push()
    ben.pull()
    ben.agent("note", "rule", "Ask before each release.")
    ben.push()

    ana.agent("note", "next", "Write the docs.")
    ana.push()
    cy.pull()

    assert ana.rules() == ["Do not touch billing/."]
    assert cy.rules() == ["Rule from ana: Do not touch billing/.", "Rule from ben: Ask before each release."]


def test_a_fork_pushes_where_git_would_and_pulls_from_upstream_too(people, tmp_path):
    ana, ben, _ = people
    ana.git("clone", "-q", "--bare", ".", fork := tmp_path / "fork.git")
    ana.git("remote", "add", "mine", fork)
    ana.git("config", "branch.main.remote", "origin")
    ana.git("config", "remote.pushDefault", "mine")
    ana.seed("auth")

    assert str(fork) in ana.push()

    assert "billing" in ana.on_remote(fork) and not ana.on_remote()
    ben.seed("orders", "Paginate the orders endpoint.")
    ben.push()
    assert "Paginate" in ana.pull()


def test_pulled_lines_are_passed_on_to_another_remote_under_their_authors_name(people, tmp_path):
    ana, ben, cy = people
    ana.seed("auth")
    ana.push()
    ben.pull()
    ben.git("clone", "-q", "--bare", ".", other := tmp_path / "other.git")
    for person in (ben, cy):
        person.git("remote", "set-url", "origin", other)

    assert "billing" in ben.push("auth")

    cy.pull()
    assert cy.rules() == ["Rule from ana: Do not touch billing/."]


@WITH_AND_WITHOUT_HISTORY
def test_a_push_with_nothing_left_to_send_empties_the_ref(people, flags):
    ana, ben, _ = people
    ana.seed("auth", "Plan the Globex takeover.")
    ana.push(*flags)
    ben.pull()
    ana.agent("move", "--to", "private")

    ana.push("auth", *flags)

    ben.pull()
    assert "Globex" not in ana.on_remote() + ben.agent("show", "auth", status=None)


def test_a_note_that_is_dropped_on_my_other_machine_leaves_the_history(people):
    desk, laptop, _ = people
    laptop.git("config", "user.name", "ana")
    desk.seed("auth")
    desk.agent("note", "rule", "Never mention the Globex takeover.")
    desk.push("--history")
    laptop.pull()
    laptop.agent("note", "drop", "Globex")

    laptop.push("--history")

    assert "Globex" not in desk.on_remote()


def test_a_rule_that_was_reworded_does_not_come_back_with_the_history(people):
    ana, ben, _ = people
    ana.seed("auth", "Move login to signed cookies. Never deploy on Fridays.")
    ana.agent("note", "drop", "Never deploy on Fridays")
    ana.agent("note", "rule", "Never deploy on Fridays after 4 pm.")

    ana.push("--history")

    ben.pull()
    assert ben.rules() == ["Rule from ana: Never deploy on Fridays after 4 pm."]


def test_a_secret_that_an_earlier_release_stored_is_not_pushed(people):
    ana, token = people[0], "ghp_" + "a1B2" * 9
    ana.seed("auth")
    ana.sql("UPDATE sessions SET content = CAST(replace(content, 'Done.', ?) AS BLOB)", f"It took {token}.")

    printed = ana.push("--history")

    assert "It took [redacted]" in ana.on_remote() and token not in printed + ana.on_remote()
