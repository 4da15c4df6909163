"""Session records, and the full record made from them."""

from functools import partial

import msgspec

from handoff.conversations import ROOT, TASK, agent, ran, record, session, timed, wrote
from warmstart.handoff import events, markers
from warmstart.handoff.markdown.history import full_record
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import Session, fold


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


def test_a_long_log_is_bounded_but_for_the_users_words_and_keeps_a_rule_said_once():
    work = [*[ran("ls " + "x" * 900)] * 50, agent("Here is a long account of it. " * 60)]
    prompts = ["Never rename the sid cookie." if n == 300 else f"Tidy up module number {n}." for n in range(1200)]
    stored = record(*(line for prompt in prompts for line in (prompt, *work)))

    assert [prompt.text for prompt in stored.prompts] == prompts
    assert len(msgspec.json.encode(stored)) < 1_500_000
    assert fold([Session("long", "CLI", stored)]).rules == ("Never rename the sid cookie.",)


def test_the_first_stored_shape_still_opens():
    stored = b"""{"started": 1.0, "ended": 3.0, "root": "/r", "cwd": "/r", "branch": "main", "turns": [
        {"at": 1.0, "text": "Fix the build.", "steps": [{"at": 2.0, "kind": "command", "text": "make", "status": 2},
        {"at": 3.0, "kind": "limit"}]}]}"""
    opened = msgspec.json.decode(stored, type=Record)

    assert opened.limited
    assert fold([Session("old", "CLI", opened)]).goal == "Fix the build."


def test_the_full_record_quotes_messages_whole():
    message = "## Not a heading\n" + "A long line of the user's. " * 500 + "\nThe end."
    text = full_record("auth", [session(0, message, agent("Looking.", final=False), agent("Signing works."))], [], ROOT)

    assert all(f"> {line}".rstrip() in text for line in message.split("\n"))
    assert "Signing works." in text
    assert "Looking." not in text
