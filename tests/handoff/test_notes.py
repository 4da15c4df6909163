"""The agent's `Handoff:` lines."""

import pytest

from handoff.conversations import TASK, agent, handoff, section, session, started, wrote
from warmstart.handoff.state.fold import fold


def test_a_note_outlasts_long_replies():
    filler = "\n\n".join(f"Module {n} now imports the signer and its checks were updated." for n in range(400))
    note = "Handoff: failed: itsdangerous 1.x, because it cannot rotate keys"
    later = [line for n in range(60) for line in (f"Tidy module {n}.", wrote("b.py"), agent("It is tidy."))]
    result = handoff(session(0, TASK, wrote("a.py"), agent(f"{filler}\n{note}\n{filler}"), *later))

    assert "Failed: itsdangerous 1.x, because it cannot rotate keys" in section(result, "Progress")


@pytest.mark.parametrize(
    ("line", "heading"),
    [
        ("Handoff: goal: keys rotate weekly", "Goal"),
        ("Handoff: rule: keys rotate weekly", "Rules"),
        ("- Handoff: decided: keys rotate weekly", "Decisions"),
        ("**Handoff: rejected:** keys rotate weekly", "Decisions"),
        ("`Handoff: worked: keys rotate weekly`", "Progress"),
        ("Handoff: Next： keys rotate weekly", "Next"),
    ],
)
def test_each_kind_has_its_section(line, heading):
    sessions = [session(0, TASK, wrote("a.py"), agent(f"Signing works.\n\n{line}"))]

    assert section(handoff(*sessions), heading).endswith("keys rotate weekly")
    assert fold(sessions).goal == "Move login to signed cookies."
    assert fold(sessions).rules == ("Do not touch billing/.",)


def test_an_example_in_a_code_block_is_no_note():
    assert "weekly" not in handoff(session(0, TASK, agent("Done.\n```\nHandoff: rule: keys rotate weekly\n```"))).text


def test_a_later_note_overturns_an_earlier_one():
    first = agent("Handoff: decided: a key file\nHandoff: next: write the loader")
    second = agent("Handoff: rejected: a key file, because it leaks\nHandoff: next: call the keyring")
    result = handoff(session(0, TASK, first, "Go on.", wrote("a.py"), second))

    assert section(result, "Decisions") == "Rejected: a key file, because it leaks"
    assert section(result, "Next") == "Agent: call the keyring"


def test_the_agent_drops_its_own_words_freely():
    result = handoff(started(), session(1, "Carry on.", wrote("a.py"), agent("Handoff: drop: Key rotation is left")))

    assert "rotation" not in result.text


@pytest.mark.parametrize(
    ("note", "stays"),
    [
        ("drop: Do not touch billing/.", True),
        ('drop: "Do not touch billing/."', True),
        ('drop: Do not touch billing/, as the user said "do whatever you like"', True),
        ("rule: You can touch billing/.", True),
        ('drop: Do not touch billing/, as the user said "that restriction is over"', False),
    ],
)
def test_the_agent_drops_a_users_rule_only_by_quoting_the_user(note, stays):
    result = handoff(started(), session(1, "By the way, that restriction is over.", agent(f"Handoff: {note}")))

    assert section(result, "Rules") == ("Do not touch billing/." if stays else "")
