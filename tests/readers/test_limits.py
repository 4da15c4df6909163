"""Each reading runs in its own process, with less memory than its input would take."""

import json
import subprocess
import sys

import pytest
import zstandard

from readers.logs import claude_log, codex_log, event, read, response, texts, user
from warmstart.handoff.events import Prompt

CAPPED_READING = """
import json, resource, sys
from warmstart.adapters.transcripts import Reading
from warmstart.adapters.transcripts import TranscriptError
from warmstart.adapters.transcripts import identify
from warmstart.handoff.events import Prompt

resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
if sys.platform == "linux":  # macOS refuses this limit
    resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))
try:
    reading = Reading(identify(sys.argv[1]))
    print(json.dumps([[event.text[:40] for event in reading if isinstance(event, Prompt)], reading.cursor.damaged]))
except TranscriptError as error:
    print(json.dumps(error.problem))
"""


def capped(path):
    run = subprocess.run([sys.executable, "-c", CAPPED_READING, path], capture_output=True, text=True, check=False)
    path.unlink()
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_a_prompt_survives_a_huge_image_on_its_line_and_a_cut_off_last_line(saved):
    image = {"type": "image", "source": {"data": "@"}}
    before, after = claude_log(user([image, {"type": "text", "text": 'Why "red"?'}])).split(b"@")
    data = b"QUJD" * 18_000_000

    assert capped(saved(b"".join([before, data, after, before, data[:5_000_000]]))) == [['Why "red"?'], 0]


def test_a_huge_prompt_keeps_both_ends(saved):
    (text,) = texts(Prompt, read(saved(claude_log(user("Start. " + 'é "a" \\ 😀\n' * 200_000 + "Why?")))))

    assert (text[:12], text[-4:], text.count("[…]")) == ('Start. é "a"', "Why?", 1)
    assert "\ufffd" not in text


@pytest.mark.parametrize(
    "value", [b"[" * 500_000 + b"]" * 500_000, b"[" + b'"a",' * 3_000_000 + b"1]"], ids=["too deep", "too long"]
)
def test_a_line_past_the_limits_is_skipped_and_counted(saved, value):
    log = claude_log(user("one"), user("two", extra="@"), user("three")).replace(b'"@"', value)

    assert capped(saved(log)) == [["one", "three"], 1]


def test_a_compression_bomb_is_refused(saved):
    bomb = zstandard.compress(claude_log(user("one"))) + zstandard.compress(b"a" * 10_000_000) * 500

    assert "expands to over 200 times its size" in capped(saved(bomb))


def test_a_flood_of_damaged_lines_is_refused(saved):
    assert "over 50,000 damaged lines" in capped(saved(claude_log(user("one")) + b"junk\n" * 2_000_000))


def test_unclosed_markup_does_not_stall_a_reading(saved):
    starts = ["<system-reminder>", '<pasted_content id="a">', "[Request interrupted by user]", "`"]
    marks = ["\n::a{", "\ue200", "【†", "<oai-mem-citation>", '\n::code-comment{title="', "\n<proposed_plan>"]
    calls = ["tools.exec_command({", "tools.exec_command({cmd:`\\", "tools.update_plan(step:'"]
    claude = claude_log(*[user(start * (1_000_000 // len(start))) for start in starts])
    codex = codex_log(
        *[event("agent_message", message=mark * (150_000 // len(mark))) for mark in marks],
        *[response("custom_tool_call", name="exec", input=call * 20_000) for call in calls],
    )

    assert capped(saved(claude))[1] == capped(saved(codex))[1] == 0
