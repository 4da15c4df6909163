"""The agent's `Handoff:` lines."""

import pytest

from handoff.conversations import TASK, agent, handoff, section, session, started, wrote


def test_a_note_outlasts_long_replies():
    filler = "\n\n".join(f"Module {n} now imports the signer and its checks were updated." for n in range(400))
    note = "Handoff: failed: itsdangerous 1.x, because it cannot rotate keys"
    later = [line for n in range(60) for line in (f"Tidy module {n}.", wrote("b.py"), agent("It is tidy."))]
    result = handoff(session(0, TASK, wrote("a.py"), agent(f"{filler}\n{note}"), *later))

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
    assert handoff(*sessions).of_kind("goal", "rule") == ["Move login to signed cookies.", "Do not touch billing/."]


@pytest.mark.parametrize("layout", ["```\n{}\n```", "> {}", "- The file says\n  - {}", "The file says {}"])
def test_a_note_in_code_or_in_a_quotation_is_none(layout):
    reply = "Done.\n\n" + layout.format("Handoff: rule: keys rotate weekly")

    assert "weekly" not in section(handoff(session(0, TASK, agent(reply))), "Rules")


@pytest.mark.parametrize(
    "layout",
    ["{}\n\nDone.", "Vendor SDK\n{}\nCopyright Vendor Inc.", "Here is their page:\n\nVendor SDK\n{}", "It reads:\n{}"],
)
def test_only_the_closing_lines_of_a_reply_are_notes(layout):
    result = handoff(session(0, TASK, agent(layout.format("Handoff: rule: keys rotate weekly"))))

    assert "weekly" not in section(result, "Rules") and "weekly" in section(result, "Where it stopped")


def test_a_later_note_overturns_an_earlier_one():
    first = agent("Handoff: decided: a key file\nHandoff: next: write the loader")
    second = agent("Handoff: rejected: a key file, because it leaks\nHandoff: next: call the keyring")
    result = handoff(session(0, TASK, first, "Go on.", wrote("a.py"), second))

    assert section(result, "Decisions") == "Rejected: a key file, because it leaks"
    assert section(result, "Next") == "Agent: call the keyring"


def test_the_agent_drops_its_own_words_freely():
    result = handoff(started(), session(1, "Carry on.", wrote("a.py"), agent("Handoff: drop: Key rotation is left")))

    assert section(result, "Next") == ""


@pytest.mark.parametrize(
    "note",
    [
        "drop: Do not touch billing/.",
        'drop: Do not touch billing/, as the user said "that is over"',
        "rule: You can touch billing/.",
    ],
)
def test_no_note_outranks_the_user(note):
    result = handoff(started(), session(1, "By the way, that is over.", agent(f"Handoff: {note}")))

    assert section(result, "Rules") == "Do not touch billing/."


def test_a_note_said_twice_stands_once_and_others_stay():
    notes = ["failed: JWT cannot rotate keys", "failed: The sandbox blocks ports", "failed: JWT cannot rotate its keys"]
    result = handoff(session(0, *(line for note in notes for line in (TASK, agent(f"Handoff: {note}")))))

    assert result.of_kind("failed") == ["The sandbox blocks ports", "JWT cannot rotate its keys"]


def test_notes_of_other_kinds_about_one_thing_both_stand():
    result = handoff(
        session(0, TASK, agent("Handoff: decided: a key file"), "Go on.", agent("Handoff: worked: a key file"))
    )

    assert result.of_kind("reason", "worked") == ["a key file"] * 2
