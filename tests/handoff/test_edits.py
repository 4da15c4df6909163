"""Corrections by a person or a model, and reading them out of edited text."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.conversations import agent, handoff, hour, section, session, started, wrote
from warmstart.errors import WarmstartError
from warmstart.handoff import markers
from warmstart.handoff.items import KINDS, Item
from warmstart.handoff.markdown.parse import edits_between, parse
from warmstart.handoff.state.edits import Edit, matches
from warmstart.handoff.state.fold import fold

BETWEEN = hour(0.5)
CARRIED_ON = session(1, "Carry on.", wrote("auth/cookies.py"), agent("Signing works now. Key rotation is left."))


@pytest.mark.parametrize("kind", sorted({*KINDS, *markers.NOTE_KINDS} - {"drop"}))
def test_an_added_item_survives_later_sessions(kind):
    edit = msgspec.json.decode(msgspec.json.encode(Edit(BETWEEN, "add", kind, "Ask Priya first")), type=Edit)

    assert "Ask Priya first" in section(handoff(started(), CARRIED_ON, edits=[edit]), KINDS[kind][0])


def test_every_item_can_be_dropped_for_good():
    for item in handoff(started()).items:
        result = handoff(started(), CARRIED_ON, edits=[Edit(BETWEEN, "drop", item.kind, item.text)])

        assert (
            item.text.rstrip(".") not in "\n".join(other.text for other in result.items) or item.kind == "environment"
        )
        assert item not in result.items


def test_a_part_names_an_item_but_not_what_the_user_says_later():
    drop = Edit(BETWEEN, "drop", "", "BILLING")

    assert [item.text for item in handoff(started()).items if matches(drop, item)] == ["Do not touch billing/."]
    assert fold([started(), session(1, "Never log billing ids.")], [drop]).rules == ("Never log billing ids.",)


def test_an_edited_goal_yields_only_to_a_clearly_new_one():
    edits = [Edit(BETWEEN, "add", "goal", "Ship stateless login"), Edit(BETWEEN, "add", "next", "Call Priya")]
    step = session(1, "Now add tests for it.", wrote("t.py"), agent("Added."))
    new = session(2, "New task: paginate the orders endpoint.", wrote("o.py"), agent("Done."))

    assert fold([started(), step], edits).goal == "Ship stateless login"
    assert "signed cookies" not in section(handoff(started(), step, edits=edits), "Goal")
    assert "paginate" in fold([started(), step, new], edits).goal
    assert "Call Priya" not in handoff(started(), step, new, edits=edits).text


def test_a_persons_rule_outranks_a_later_message_and_the_conflict_is_shown():
    rule = Edit(BETWEEN, "add", "rule", "Never use Redis.")
    result = handoff(started(), session(1, "Redis is fine.", agent("Ok.")), edits=[rule])

    assert "Never use Redis." in section(result, "Rules")
    assert "stop and ask" in section(result, "Changed")


def test_a_model_cannot_overrule_the_user():
    edits = [
        Edit(BETWEEN, "drop", "rule", "Do not touch billing/.", "model"),
        Edit(BETWEEN, "add", "goal", "Harden the cookies", "model"),
        Edit(BETWEEN, "drop", "claim", "Signing works.", "model"),
    ]
    state, result = fold([started()], edits), handoff(started(), edits=edits)

    assert (state.goal, state.rules) == ("Move login to signed cookies.", ("Do not touch billing/.",))
    assert "Harden the cookies" in result.text
    assert "Signing works" not in result.text


def test_dropping_a_line_spares_a_rule_that_it_mentions():
    drop = Edit(BETWEEN, "drop", "claim", "I will not forget: do not touch billing/ or anything near it.")

    assert fold([started()], [drop]).rules == ("Do not touch billing/.",)


def test_an_import_keeps_its_order_and_makes_way_for_new_work():
    rules = [Edit(-1, "add", "rule", text) for text in ("Zip the logs.", "Ask before deleting.")]
    history = [Edit(-1, "add", "claim", f"Step {n} of the old migration was finished and checked.") for n in range(90)]
    result = handoff(started(), edits=[*rules, *history])

    assert section(result, "Rules") == "Zip the logs.\nAsk before deleting.\nDo not touch billing/."
    assert "Signing works." in result.text
    assert "Step 0 " in result.text


def test_editing_the_text_gives_that_text_back():
    first = handoff(started())
    text = first.text.replace("billing/.", "billing/ or tax/.").replace("- Agent: Signing works.", "- Failed: JWT")

    assert handoff(started(), edits=edits_between(first.items, text, BETWEEN)).text == text


def test_an_imported_handoff_needs_no_session():
    items = parse(handoff(started()).text)
    state = fold([], [Edit(BETWEEN + n, "add", item.kind, item.text) for n, item in enumerate(items)])

    assert (state.goal, state.rules) == ("Move login to signed cookies.", ("Do not touch billing/.",))


@pytest.mark.parametrize(
    "restyle",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("## Goal", "### GOAL:").replace("\n- ", "\n* "),
        lambda text: text.replace("login to", "login\n  to").replace("Do not", "Do\nnot"),
    ],
)
def test_restyling_is_no_edit(restyle):
    first = handoff(started())

    assert edits_between(first.items, restyle(first.text), BETWEEN) == []


def test_unreadable_text_names_the_line_and_the_fix():
    with pytest.raises(WarmstartError, match=r'line 3: unknown heading "Rulez"\n  Did you mean "## Rules"'):
        parse("## Goal\n- Ship it\n## Rulez\n- None")
    with pytest.raises(WarmstartError, match="no handoff sections"):
        edits_between([], "", BETWEEN)


MARKDOWN = st.lists(
    st.sampled_from(["## Goal", "## next", "# ", "- ", "\\", "1. ", "\n", "\r", "Agent: ", "Ran ", "```", "\x1b["])
    | st.text(max_size=8)
).map("".join)


@settings(derandomize=True, deadline=None)
@given(MARKDOWN)
def test_any_text_parses_or_is_refused_clearly(text):
    try:
        assert all(isinstance(item, Item) and item.text for item in parse(f"## Rules\n{text}"))
    except WarmstartError as error:
        assert error.problem.startswith("line ")


@settings(derandomize=True, deadline=None)
@given(MARKDOWN, MARKDOWN, st.sampled_from(sorted(KINDS)))
def test_any_rendered_handoff_reads_back_unchanged(said, noted, kind):
    result = handoff(session(0, f"Fix the build. {said}", agent(said)), edits=[Edit(BETWEEN, "add", kind, noted)])

    assert edits_between(result.items, result.text, BETWEEN) == []
