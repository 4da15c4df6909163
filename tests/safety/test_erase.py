import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.user import TASK, until
from warmstart.store.erased import MARK, Erased

NAME = "Bluefinch Trading"


def erased(text):
    marks = Erased([])
    marks.add(text)
    return marks


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        (NAME, "for bluefinch-trading, BluefinchTrading and **Bluefinch**\nTrading.", "for §, § and **§."),
        ("Ann", "Ann's planning, ann_2", "§'s planning, §_2"),
        ("蓝雀", "不要提蓝雀公司", "不要提§公司"),
        ("Zoë Ray", "ask Zoe\u0308 Ray", "ask §"),
        ("a.*b(", "axxb( a.*b(", "axxb( §"),
    ],
)
def test_the_text_is_found_however_it_is_written(text, before, after):
    assert erased(text).scrubbed(before) == after.replace("§", MARK)


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text("abcİß汉", min_size=6), st.text())
def test_all_other_text_is_kept(before, text, after):
    scrubbed = erased(text).scrubbed(before + text + after)

    assert text not in scrubbed
    assert re.fullmatch(".+?".join(map(re.escape, scrubbed.split(MARK))), before + text + after, re.DOTALL)


def test_it_goes_from_everything_and_the_rest_stays(user):
    user.git("switch", "-qc", "bluefinch-trading")
    user.git("commit", "-q", "--allow-empty", "-m", f"Bill {NAME}")
    user.work("claude", f"Invoice {NAME} monthly. Never email {NAME}.", f"{NAME} is set up.", "bluefinch_trading.py")
    user.agent("note", "rule", f"Ask {NAME} first")
    user.agent("undo")
    user.agent("remember", f"Spell {NAME} out")
    user.write(user.stored("workstreams/*")[0] / "handoff.json.damaged-1", f'{{"text": "{NAME}')
    until(lambda: not user.processes())

    said = user.run("agent", "erase", NAME, "--yes").stderr

    assert f"Never email {NAME}." in said and "transcript still has it" in said
    briefing = user.work("codex", f"Carry on for {NAME}. Never log addresses.").briefing
    user.agent("note", "next", f"Call {NAME}")
    assert "Never email [erased]." in briefing and "Invoice [erased] monthly." in user.agent("show", "@1")
    assert "Never log addresses." in user.agent("show")
    assert "bluefinch" not in (briefing + user.all_stored() + user.agent("export") + user.agent("log")).lower()


def test_it_stays_out_when_the_transcript_is_read_again(user):
    user.seed("billing", f"{TASK} Never email {NAME}.")
    user.agent("erase", NAME, "--yes")
    user.sql("UPDATE sessions SET content = NULL, revision = ''")
    user.stored("workstreams/*/handoff.json")[0].unlink()

    assert "Never email [erased]." in user.agent("show") and "Bluefinch" not in user.all_stored()


def test_an_open_session_stays_open_and_is_saved_without_it(user):
    user.seed("billing", f"{TASK} Never email {NAME}.")
    session = user.start("claude").say(f"Add a page for {NAME}.", edit="a.py")

    user.agent("erase", NAME, "--yes")

    assert user.json("list")[0]["open"]
    session.say(f"Never call {NAME}.").quit()
    assert "Never call [erased]." in user.agent("show") and "Bluefinch" not in user.all_stored()


def test_the_start_of_it_goes_where_a_quotation_was_cut(user):
    user.seed("billing", "Write " + "word " * 48 + f"{NAME} " + "more " * 40 + "now.")
    assert "Bluefinch…" in user.agent("show")

    user.agent("erase", NAME, "--yes")

    assert "Bluefinch" not in user.all_stored()


@pytest.mark.parametrize("word", ["rules", "claude", "conclusion", "typed", "goal"])
def test_a_word_that_we_use_ourselves_breaks_nothing(user, word):
    user.seed("auth", reply="Done.\n\nHandoff: goal: Sign them.")
    user.agent("erase", word, "--yes")

    assert user.json("show", "@1")["rules"] == user.json("show")["rules"] == ["Do not touch billing/."]
    assert not list(user.data.rglob("*.damaged-*"))


def test_it_asks_first(user):
    user.seed("billing", f"{TASK} Never email {NAME}.")

    assert "--yes" in user.refused("erase", NAME, status=1) and "too short" in user.refused("erase", "a -", "--yes")
    assert user.spawn(f"agent erase {NAME}").expect("[y/N]", "n\r").end() == 1 and NAME in user.agent("show")
    assert user.spawn(f"agent erase {NAME}").expect("[y/N]", "y\r").end() == 0 and NAME not in user.agent("show")


def test_y_is_an_option_only_as_a_whole_word(user):
    user.seed("auth", "Never run it with -yolo-mode, and never mention Zorblax.")

    assert "add --yes" in user.refused("erase", "-yolo-mode", status=1)
    user.agent("erase", "Zorblax", "-y")

    assert "yolo" in user.all_stored() and "Zorblax" not in user.all_stored()
