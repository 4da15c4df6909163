import random

import msgspec
import pytest
import zstandard
from msgspec.structs import replace

from readers.logs import EVERY_LOG, call, claude_log, codex_log, read, recorded, texts, tool_result, tool_use, user
from warmstart.adapters.transcripts import Cursor, Reading, identify
from warmstart.handoff.events import Prompt

LOG = recorded("claude/auth-refactor")
SECRET = "ghp_" + "a1B2c3D4" * 5


def resume(path, cursor=None):
    reading = Reading(identify(str(path)), cursor and msgspec.json.decode(msgspec.json.encode(cursor), type=Cursor))
    return list(reading), reading


@pytest.mark.parametrize("log", EVERY_LOG, ids=lambda log: log.stem[-16:])
def test_reading_in_steps_gives_the_same_events(log, saved):
    for sibling in log.parent.glob("rollout-*"):
        saved(sibling.read_bytes(), sibling.name)
    content, pick = log.read_bytes(), random.Random(log.name)
    line_ends = [index for index, byte in enumerate(content) if byte == ord("\n")]
    cuts = {end + pick.choice([0, 1]) for end in line_ends} | set(pick.sample(range(len(content)), 20))
    transcript = identify(str(saved(content, log.name)))
    events, cursor = [], Cursor()

    for cut in sorted(cut for cut in cuts if cut >= line_ends[0]):
        saved(content[:cut], log.name)
        reading = Reading(transcript, msgspec.json.decode(msgspec.json.encode(cursor), type=Cursor))
        events += reading
        cursor = reading.cursor
        assert not reading.restarted

    assert events == read(log)
    assert cursor.damaged == 0


def test_a_half_written_last_line_is_left_for_next_time(saved):
    content = claude_log(user("one"), user("two"))
    first, reading = resume(saved(content[:-9]))
    second, reading = resume(saved(content[:-1]), reading.cursor)

    assert (texts(Prompt, first), texts(Prompt, second), reading.cursor.damaged) == (["one"], ["two"], 0)


def test_damaged_lines_add_up_over_readings(saved):
    content = claude_log(user("one")) + b'{"type": "us\n'
    _, reading = resume(saved(content))
    events, reading = resume(saved(content + b"\xff\xfe\n[1]\n" + claude_log(user("two"))), reading.cursor)

    assert (texts(Prompt, events), reading.cursor.damaged) == (["two"], 3)


@pytest.mark.parametrize("convert", [bytes, zstandard.compress])
def test_a_moved_or_compressed_log_keeps_its_cursor(saved, convert):
    content = LOG.read_bytes()
    first, reading = resume(saved(content[:50_000]))
    second, reading = resume(saved(convert(content), "elsewhere/log"), reading.cursor)

    assert not reading.restarted
    assert first + second == read(LOG)


@pytest.mark.parametrize(
    "other",
    [LOG.read_bytes()[:50_000], LOG.read_bytes()[:-30] + b" " * 99, recorded("claude/input-kinds").read_bytes() * 2],
    ids=["truncated", "rewritten", "replaced"],
)
def test_a_changed_log_is_read_from_the_start(saved, other):
    events, reading = resume(saved(other), resume(LOG)[1].cursor)

    assert reading.restarted
    assert events == read(saved(other))


def test_another_file_of_the_same_thread_is_read_from_the_start():
    backtracked = recorded("codex/0.177.3-tui/*_*")
    events, reading = resume(backtracked, resume(recorded("codex/0.177.3-tui/*975f70"))[1].cursor)

    assert reading.restarted
    assert events == read(backtracked)


@pytest.mark.parametrize("change", [{"reader": "claude 0"}, {"state": {"tools": 7}}, {"offset": -1}])
def test_a_cursor_that_this_reader_did_not_write_restarts(change):
    events, reading = resume(LOG, replace(resume(LOG)[1].cursor, **change))

    assert reading.restarted
    assert events == read(LOG)


@pytest.mark.parametrize(
    "content",
    [
        claude_log(
            *[user("go"), tool_use("Read"), tool_result("TOOL OUTPUT"), tool_use("Bash", command=f"login {SECRET}")],
            {"type": "queue-operation", "operation": "enqueue", "content": f"use {SECRET}"},
            {"type": "queue-operation", "operation": "enqueue", "content": "<task-notification>TOOL OUTPUT"},
        ),
        codex_log(call("exec_command", cmd=f"login {SECRET}")),
    ],
    ids=["claude", "codex"],
)
def test_a_cursor_holds_no_secret_and_no_tool_output(saved, content):
    stored = msgspec.json.encode(resume(saved(content))[1].cursor).decode()

    assert "login [redacted]" in stored
    assert SECRET not in stored
    assert "TOOL OUTPUT" not in stored


def test_a_cursor_stays_small_when_calls_never_end(saved):
    turns = [record for n in range(2000) for record in (user("go"), tool_use("Bash", f"t{n}", command="sleep 9"))]

    assert len(msgspec.json.encode(resume(saved(claude_log(*turns)))[1].cursor)) < 12_000
