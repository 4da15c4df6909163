"""Corrections by a person or a model, and reading them out of edited text."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.conversations import TASK, agent, handoff, hour, section, session, started, wrote
from warmstart.errors import WarmstartError
from warmstart.handoff import markers
from warmstart.handoff.markdown.page import KINDS
from warmstart.handoff.markdown.parse import edits_between, parse
from warmstart.handoff.state.edits import Edit

BETWEEN = hour(0.5)
CARRIED_ON = session(1, "Carry on.", wrote("auth/cookies.py"), agent("Signing works now. Key rotation is left."))


@pytest.mark.parametrize("kind", sorted({*KINDS, *markers.NOTE_KINDS} - {"drop", "passing_rule"}))
def test_an_added_item_survives_later_sessions(kind):
    edit = msgspec.json.decode(msgspec.json.encode(Edit(BETWEEN, "add", kind, "Ask Priya first")), type=Edit)

    heading = "Progress" if KINDS[kind][0] == "Where it stopped" else KINDS[kind][0]
    assert "Ask Priya first" in section(handoff(started(), CARRIED_ON, edits=[edit]), heading)


def test_every_line_can_be_dropped_for_good():
    for item in handoff(started()).items:
        drop = Edit(BETWEEN, "drop", item["kind"], item["text"])

        assert item["text"] not in handoff(started(), CARRIED_ON, edits=[drop]).of_kind(item["kind"])


def test_a_shortened_line_can_be_dropped():
    long = session(0, TASK, agent(" ".join(f"Module {n} now imports the signer." for n in range(200))))
    (shown,) = handoff(long).of_kind("last_reply")

    assert "Module" not in handoff(long, edits=[Edit(BETWEEN, "drop", "last_reply", shown)]).text


@pytest.mark.parametrize("later", ["Never log the cookie name.", "Always log the cookie value."])
def test_a_drop_takes_that_line_and_no_similar_or_opposite_one(later):
    said = session(0, f"{TASK} Never log the cookie value.", wrote("a.py"), agent("Done."))
    result = handoff(
        said, session(1, later, wrote("a.py")), edits=[Edit(BETWEEN, "drop", "rule", "Never log the cookie value.")]
    )

    assert result.of_kind("rule") == ["Do not touch billing/.", later]
    assert "Never log the cookie value" not in result.text


def test_a_drop_of_store_format_1_names_lines_by_a_part_but_not_later_ones():
    drop = Edit(BETWEEN, "drop", "drop", "BILLING")

    assert handoff(started(), session(1, "Never log billing ids."), edits=[drop]).of_kind("rule") == [
        "Never log billing ids."
    ]


def test_an_edited_goal_yields_only_to_a_clearly_new_one():
    edits = [Edit(BETWEEN, "add", "goal", "Ship stateless login"), Edit(BETWEEN, "add", "next", "Call Priya")]
    step = session(1, "Now add tests for it.", wrote("t.py"), agent("Added."))
    new = session(2, "New task: paginate the orders endpoint.", wrote("o.py"), agent("Done."))

    assert section(handoff(started(), step, edits=edits), "Goal") == "Ship stateless login"
    assert "paginate" in section(handoff(started(), step, new, edits=edits), "Goal")
    assert "Call Priya" not in handoff(started(), step, new, edits=edits).text


def test_a_persons_rule_replaces_its_double_and_follows_its_opposite():
    def rules_after(text):
        return handoff(started(), edits=[Edit(BETWEEN, "add", "rule", text)]).of_kind("rule")

    assert rules_after("Do not touch billing/") == ["Do not touch billing/"]
    assert rules_after("You may change billing/.") == ["Do not touch billing/.", "You may change billing/."]


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("ruled_out", "Ruled out: the cache"),
        ("undone", "Undone: the cache"),
        ("no_help", "Did not help: the cache"),
        ("unwanted", "The user asked to undo: the cache"),
        ("lifted", "Lifted: the cache"),
        ("reversed", "Reversed: the cache"),
    ],
)
def test_a_kind_of_line_from_an_earlier_release_is_still_shown_and_read(kind, line):
    text = handoff(started(), edits=[Edit(BETWEEN, "add", kind, "the cache")]).text

    assert f"- {line}\n" in text
    assert kind in [item["kind"] for item in parse(text)]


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
    result = handoff(started(), edits=edits)

    assert result.of_kind("goal", "rule") == ["Move login to signed cookies.", "Do not touch billing/."]
    assert "Harden the cookies" in result.text
    assert "Signing works" not in result.text


def test_dropping_a_line_spares_a_rule_that_it_mentions():
    drop = Edit(BETWEEN, "drop", "claim", "I will keep to it. Do not touch billing/.")

    assert handoff(started(), edits=[drop]).of_kind("rule") == ["Do not touch billing/."]


def test_an_import_keeps_its_order_and_makes_way_for_new_work():
    lines = [
        ("goal", "Retire the session table."),
        ("next", "Call Priya"),
        ("rule", "Zip the logs."),
        ("rule", "Ask before deleting."),
    ]
    lines += [("claim", f"Step {n} of the old migration was finished and checked.") for n in range(150)]
    result = handoff(started(), edits=[Edit(1, "add", *line, imported=True) for line in lines])

    assert section(result, "Goal") == "Move login to signed cookies.\nFollows on from: Retire the session table."
    assert section(result, "Rules") == "Zip the logs.\nAsk before deleting.\nDo not touch billing/."
    assert "Signing works." in result.text and "Step 0 " in result.text and "Priya" not in result.text


def test_editing_the_text_gives_that_text_back():
    first = handoff(started())
    text = first.text.replace("billing/.", "billing/ or tax/.").replace("Agent: Key rotation is left.", "Call Priya")

    result = handoff(started(), edits=edits_between(first.items, text, BETWEEN))

    assert (section(result, "Rules"), section(result, "Next")) == ("Do not touch billing/ or tax/.", "Call Priya")
    assert edits_between(result.items, text.replace(" Key rotation is left.", ""), BETWEEN) == []


def test_an_imported_handoff_needs_no_session():
    items = parse(handoff(started()).text)
    result = handoff(edits=[Edit(BETWEEN, "add", item["kind"], item["text"], imported=True) for item in items])

    for heading in ("Goal", "Rules", "Where it stopped", "Next"):
        assert section(result, heading) == section(handoff(started()), heading)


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


def test_a_list_can_be_nested_as_deep_as_the_limit_says():
    def nested(depth):
        return "## Next\n" + "".join(f"{'  ' * level}- Step {level + 1}\n" for level in range(depth))

    assert [item["text"] for item in parse(nested(20))] == [f"Step {number}" for number in range(1, 21)]
    with pytest.raises(WarmstartError, match="line 22: lists can be nested at most 20 deep"):
        parse(nested(21))


MARKDOWN = st.lists(
    st.sampled_from(["## Goal", "## next", "# ", "- ", "\\", "1. ", "\n", "\r", "Agent: ", "Ran ", "```", "\x1b["])
    | st.text(max_size=8)
).map("".join)


@settings(derandomize=True, deadline=None)
@given(MARKDOWN)
def test_any_text_parses_or_is_refused_clearly(text):
    try:
        assert all(item["kind"] in KINDS and item["text"] for item in parse(f"## Rules\n{text}"))
    except WarmstartError as error:
        assert error.problem.startswith("line ")


@settings(derandomize=True, deadline=None)
@given(MARKDOWN, MARKDOWN, st.sampled_from(sorted(KINDS)))
def test_any_rendered_handoff_reads_back_unchanged(said, noted, kind):
    result = handoff(session(0, f"Fix the build. {said}", agent(said)), edits=[Edit(BETWEEN, "add", kind, noted)])

    assert edits_between(result.items, result.text, BETWEEN) == []


def test_a_dropped_entry_of_a_list_of_rules_is_not_quoted_either():
    said = session(
        0, "Add an export.\n\nRules:\n- no new packages\n- leave the schema as it is", agent("So."), "Go on."
    )

    assert "schema" not in handoff(said, edits=[Edit(BETWEEN, "drop", "rule", "Rules: leave the schema as it is")]).text


def test_a_line_that_a_person_adds_is_never_taken_for_one_of_gits():
    result = handoff(started(), edits=[Edit(BETWEEN, "add", "uncommitted", "notes.md")])

    assert result.of_kind("environment") == ["Uncommitted: notes.md"]


def test_lines_added_together_do_not_replace_each_other():
    edits = [Edit(BETWEEN, "add", "goal", text) for text in ("Ship login", "Ship logout")]

    assert handoff(started(), edits=edits).of_kind("goal") == ["Ship login", "Ship logout"]


def test_a_dropped_rule_binds_once_the_user_gives_it_again():
    drop = Edit(BETWEEN, "drop", "rule", "Do not touch billing/.")
    again = session(1, "Carry on. Do not touch billing/.", wrote("a.py"))

    assert handoff(started(), edits=[drop]).of_kind("rule") == []
    assert handoff(started(), again, edits=[drop]).of_kind("rule") == ["Do not touch billing/."]
