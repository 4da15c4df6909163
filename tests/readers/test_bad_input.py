import gzip
import json
import os

import pytest
import zstandard

from readers.logs import (
    as_lines,
    call,
    claude_log,
    codex_log,
    event,
    item,
    message,
    output,
    read,
    recorded,
    texts,
    user,
)
from warmstart.adapters.transcripts import Reading, TranscriptError, identify
from warmstart.handoff.events import Command, Prompt

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "numbers with a point": lambda text: "".join(
        json.dumps(json.loads(line, parse_int=float)) + "\n" for line in text.splitlines()
    ).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "zstandard frames": lambda text: b"".join(zstandard.compress(line.encode()) for line in text.splitlines(True)),
    "zstandard with a mark": lambda text: zstandard.compress(text.encode("utf-8-sig")),
    "sorted and spaced": lambda text: "".join(
        json.dumps(json.loads(line), sort_keys=True, separators=(" , ", " : ")) + "\n" for line in text.splitlines()
    ).encode(),
}


@pytest.mark.parametrize("log", ["claude/input-kinds", "codex/0.130.0-tui/*", "codex/0.177.3-tui/*975f70"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_log_saved_another_way_reads_like_the_clean_one(saved, log, form):
    reading = Reading(identify(str(saved(SAVED_AS[form](recorded(log).read_text("utf-8"))))))

    assert list(reading) == read(recorded(log))
    assert reading.cursor.damaged == 0


@pytest.mark.parametrize(
    ("bad", "shown"), [(rb"\ud83d", "\ufffd"), (b"\xe9", "\ufffd"), (rb"\udc00\\ud83d", "\ufffd\\ud83d")]
)
@pytest.mark.parametrize(
    "log", [claude_log(user("a @ 😀")), codex_log(message("user", "a @ 😀"))], ids=["claude", "codex"]
)
def test_a_broken_character_costs_only_itself(saved, log, bad, shown):
    assert texts(Prompt, read(saved(log.replace(b"@", bad)))) == [f"a {shown} 😀"]


def test_a_line_of_nul_bytes_is_counted_as_damaged(saved):
    reading = Reading(identify(str(saved(claude_log(user("hi")) + b"\0" * 100 + b"\n"))))

    assert (texts(Prompt, reading), reading.cursor.damaged) == (["hi"], 1)


def test_half_an_emoji_in_a_calls_arguments_is_mended(codex):
    assert texts(Command, codex(call("shell_command", command="echo \ud83d"), output("Exit code: 0"))) == [
        "echo \ufffd"
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\n\n", "is empty"),
        (b"# Notes\n", "not a transcript: it holds no JSON lines"),
        (bytes(range(256)), "not a transcript"),
        (json.dumps(user("hi"), indent=2).encode(), "jq -c"),
        (as_lines([{"role": "user", "text": "hi"}]), "unknown format"),
        (gzip.compress(b"{}", mtime=0), "gzip archive"),
        (zstandard.compress(b"{}")[:4] + b"\xff" * 40, "cannot unpack"),
        (codex_log(event("task_started"), item("HumanTurn", text="hi")), "starts like a codex .* unknown format"),
        (codex_log({"type": "turn_v3", "body": "hi"}), "starts like a codex .* unknown format"),
        (claude_log({"type": "summary"}, {"type": "human", "text": "hi"}), "starts like a claude .* unknown format"),
        (claude_log(user([{"type": "words", "value": "hi"}])), "starts like a claude .* unknown format"),
        (claude_log(user({"parts": ["hi"]})), "starts like a claude .* unknown format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_we_cannot_read_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(TranscriptError, match=cause):
        read(saved(content))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.fspath, "does not exist"),
        (os.mkdir, "is a directory"),
        (os.mkfifo, "is a pipe"),
        (lambda path: os.symlink(path, path), "cannot read"),
    ],
)
def test_a_path_that_is_no_file_is_refused_with_the_cause(tmp_path, make, cause):
    make(tmp_path / "log")

    with pytest.raises(TranscriptError, match=cause):
        identify(str(tmp_path / "log"))


@pytest.mark.parametrize(
    "log", [codex_log(event("task_started")), claude_log({"type": "mode"})], ids=["codex", "claude"]
)
def test_a_log_without_a_message_is_no_error(saved, log):
    assert texts(Prompt, read(saved(log))) == []


def test_unknown_records_among_known_ones_are_no_damage(saved):
    reading = Reading(identify(str(saved(claude_log({"type": "novelty", "content": {"a": 1}}, user("hi"))))))

    assert (texts(Prompt, reading), reading.cursor.damaged) == (["hi"], 0)


def test_a_rollout_with_a_damaged_first_line_still_reads(saved):
    assert texts(Prompt, read(saved(codex_log(event("user_message", message="hi"))[20:]))) == ["hi"]
