"""Session records, and the history made from them."""

from functools import partial

import pytest

from handoff.conversations import ROOT, TASK, agent, ran, record, session, timed, wrote
from warmstart.handoff import events, markers
from warmstart.handoff.markdown.history import session_page
from warmstart.handoff.session.abridging import abridged
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.text.redactor import Redactor


def test_only_the_users_words_or_work_after_go_make_a_session():
    assert Record().is_empty
    assert record(markers.WAIT, ran("git status"), agent("The goal is cookies.")).is_empty
    assert record(markers.GO).is_empty
    assert not record(markers.GO, wrote("a.py")).is_empty
    assert record(markers.GO, wrote("a.py")).prompts == ()


def test_a_briefing_is_stripped_and_the_rest_is_the_users():
    message = f"{markers.opening_tag('1')}\n## Rules\n- Old rule\n{markers.BRIEFING_CLOSE}\n\n{TASK}"

    assert [prompt.text for prompt in record(message).prompts] == [TASK]


def test_a_rewind_takes_back_words_but_not_changed_files():
    rewound = record(
        TASK, agent("Ok."), "Use pandas.", wrote("a.py"), agent("Pandas!"), partial(events.Rewind, prompts=1)
    )

    assert "andas" not in str(rewound)
    assert "a.py" in str(rewound)
    assert record(TASK, partial(events.Rewind, prompts=5)).is_empty


def test_limited_is_about_the_end():
    assert record(TASK, events.Limit).limited
    assert not record(TASK, events.Limit, "Go on.", agent("Done.")).limited


def test_paths_are_relative_to_the_worktree():
    stored = extend(Record(), timed([f"See {ROOT}/a.py and /mnt{ROOT}/b.py", wrote("src/c.py")]), root=ROOT)

    assert stored.prompts[0].text == f"See a.py and /mnt{ROOT}/b.py"
    assert stored.prompts[0].steps[0].text == "src/c.py"


@pytest.mark.parametrize("tag", ["think", "thinking", "reasoning"])
def test_reasoning_written_into_a_reply_is_not_stored(tag):
    stored = record(
        TASK, agent(f"<{tag}>\nThey want a teapot.\n</{tag}>\nSigning works."), agent(f"<{tag}>A teapot, cut")
    )

    assert "teapot" not in str(stored) and "Signing works." in str(stored)


def test_a_very_long_log_that_is_only_extracted_keeps_its_start_its_rules_and_its_end():
    prompts = [TASK, *("Never rename the sid cookie." if n == 50 else f"Tidy module {n}." for n in range(300))]
    log = timed(line for prompt in prompts for line in (prompt, agent("Done.")))
    thinned = extend(Record(), abridged(log, Redactor()))

    assert [turn.text for turn in thinned.prompts] == [TASK, "Never rename the sid cookie.", *prompts[-60:]]


def test_the_history_has_every_message_remark_and_command_of_any_turn():
    message = "## Not a heading\n" + "A long line of the user's. " * 500 + "\nThe end."
    first = [message, agent("Looking.", final=False), ran("make", 2), wrote("a.py"), agent("Signing works.")]
    text = session_page(session(0, *first, *["Go on.", agent("Done.")] * 200))

    assert all(f"> {line}".rstrip() in text for line in message.split("\n"))
    assert all(words in text for words in ("> Looking.", "status 2:**\n> make", "Edited: a.py", "> Signing works."))
