"""A ref and an export that a released version wrote. They are never regenerated."""

from pathlib import Path

import pytest

SAVED = Path(__file__).parent / "format-2"
LINES = ["Add key rotation.", "Do not touch billing/.", "Never use MD5.", "Signing works.", "Read plan.md first."]


@pytest.fixture
def people(people):
    people[0].plant_ref("ea86126b80eac004", [("100644", one.name, one.read_text()) for one in SAVED.glob("ref/*")])
    return people


def test_a_ref_opens_whole_with_its_drops_and_undos(people):
    ana, ben, _ = people

    for person in (ana, ben):
        person.pull()
        shown = person.agent("show", "auth")
        assert [line for line in LINES if line not in shown] == []
        assert "Never pin" not in shown and "each release" not in shown

    assert ana.rules() == ["Do not touch billing/.", "Never use MD5."]
    assert ben.rules() == [f"Rule from ana: {rule}" for rule in ana.rules()]


def test_a_colleagues_push_keeps_what_the_ref_held(people):
    _, ben, cy = people
    ben.pull()
    ben.agent("note", "rule", "Ask ben")

    ben.push("auth")
    cy.pull()

    assert [line for line in [*LINES, "Rule from ben: Ask ben"] if line not in cy.agent("show", "auth")] == []


def test_an_export_opens_whole(people):
    ben = people[1]

    ben.agent("import", SAVED / "export.md", "--yes")

    assert [line for line in LINES if line not in ben.agent("show", "auth")] == []
