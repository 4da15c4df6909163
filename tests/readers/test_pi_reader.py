import json

import msgspec
import pytest

from readers.logs import EVERY_LOG, TIME, as_lines, commands, live_prompts, only, prompts, read, recorded, texts
from warmstart.adapters.pi import reader
from warmstart.adapters.transcripts import Reading, TranscriptError, identify
from warmstart.handoff.events import Compaction, FileChange, Interrupt, Limit, Prompt, Remark, Reply


def pi_log(*entries, **header):
    """Chains the entries: the one at index N gets the id `eN`."""
    head = {"type": "session", "version": 3, "id": "s1", "timestamp": TIME, "cwd": "/shop", **header}
    chained = (
        {"id": f"e{index}", "parentId": f"e{index - 1}" if index else None, "timestamp": TIME, **entry}
        for index, entry in enumerate(entries)
    )
    return as_lines([head, *chained])


def message(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def user(text, **entry):
    return message("user", [{"type": "text", "text": text}]) | entry


def failure(error):
    return message("assistant", [], stopReason="error", errorMessage=error)


def tool(name, output, is_error, **arguments):
    call = {"type": "toolCall", "id": "c1", "name": name, "arguments": arguments}
    return message("assistant", [call]), message("toolResult", output, toolCallId="c1", isError=is_error)


@pytest.fixture
def pi(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path / "agent"))
    return lambda *entries, **header: read(saved(pi_log(*entries, **header)))


def test_a_session_gives_its_work_and_one_limit():
    events = read(recorded("pi/auth-limit"))

    assert texts(Prompt, events)[1:] == ["Never log the cookie value.", "Carry on.", "Write the test."]
    assert commands(events) == [("test -f tests/test_auth.py || exit 3", 3), ("echo hi", 0)]
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/shop/auth.py"] * 2
    assert [compaction.summary for compaction in only(Compaction, events)] == ["OK"]
    assert len(only(Interrupt, events)) == len(only(Limit, events)) == 1


def test_only_what_the_user_typed_is_a_prompt():
    events = read(recorded("pi/input-kinds"))

    assert prompts(events)[:5] == [
        ("Add a signer.", "typed"),
        ("/audit a.py", "command"),
        ("/skill:tidy a.py", "command"),
        ("Add b.py.", "typed"),
        ("Keep it short.", "steer"),
    ]
    assert live_prompts(events)[5:] == ["Use csv.", "Wait."]
    assert commands(events) == [("sleep 4", 0), ("exit 2", 2), ("sleep 30", None)]
    assert [change.path for change in only(FileChange, events)] == ["/home/dev/shop/b.py"]
    assert [reply.text for reply in only(Reply, events) if not reply.final] == ["Running it."]
    assert texts(Remark, events) == ["Signer"]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ('<skill name="tidy" location="/s.md">\nUse\n</skill>\ntags.\n</skill>\n\na.py', ["/skill:tidy a.py"]),
        ('<file name="/a.png"></file>\n<file name="/b">\nNever.\n</file>\nRead <file>.', ["Read <file>."]),
        ('<file name="/b">\nNever.\n</file>\n', []),
        ("Audit a.py for style. Never use eval in a.py.", ["/audit a.py"]),
        ("Audit a.py for leaks. Never use eval in a.py.", ["/audit a.py leaks"]),
        ("Audit a.py for me, please.", ["Audit a.py for me, please."]),
        ("Fix the login.", ["Fix the login."]),
    ],
)
def test_without_our_extension_expansions_are_known_by_their_shape(pi, saved, sent, typed):
    saved(b"---\ndescription: x\n---\nAudit $1 for ${2:-style}. Never use eval in $1.\n", "agent/prompts/audit.md")
    saved(b"Fix $@", "agent/prompts/fix.md")

    assert texts(Prompt, pi(user(sent))) == typed


def test_a_note_of_typed_text_is_only_for_its_own_message(pi):
    note = {"type": "custom", "customType": "warmstart-typed", "data": {"text": "/audit", "timestamp": 1}}

    assert texts(Prompt, pi(note, message("user", "Use csv.", timestamp=2))) == ["Use csv."]


@pytest.mark.parametrize(
    ("parent", "live"),
    [
        ("e0", ["one", "last"]),
        ("e2", ["one", "two", "three", "last"]),
        (None, ["last"]),
        ("lost", ["one", "other", "last"]),
    ],
)
def test_the_prompts_are_those_of_the_branch_that_the_user_is_on(pi, parent, live):
    left = [user("one"), user("two"), user("three"), user("other", parentId="e0")]

    assert live_prompts(pi(*left, user("last", parentId=parent))) == live


def test_the_first_format_has_no_tree(pi):
    events = pi(user("one", id=None, parentId=None), user("two", id=None, parentId=None), version=None)

    assert live_prompts(events) == ["one", "two"]


def test_the_turns_that_a_fork_copies_keep_their_times(pi):
    assert pi(user("one"), timestamp="2026-04-01T10:00:00.000Z") == pi(user("one"))


def test_what_never_ran_or_was_kept_from_the_model_is_left_out(pi):
    events = pi(
        *tool("bash", "Blocked by an extension.", True, command="rm -r build"),
        *tool("edit", "No such text.", True, path="a.py"),
        *tool("bash", "Command exited with code 9", False, command="cat log"),
        message("bashExecution", None, command="cat .env", exitCode=0, excludeFromContext=True),
    )

    assert commands(events) == [("cat log", 0)] and not only(FileChange, events)


@pytest.mark.parametrize(
    ("errors", "waits"),
    [
        (['429 {"type":"rate_limit_error"}'] * 3, []),
        (['429 {"type":"rate_limit_error"}'] * 5, [None]),
        (["429 Too many tokens per minute"] * 4, []),
        (["529 overloaded_error"] * 4, []),
        (["400 Your credit balance is too low"], [None]),
        (["You have hit your ChatGPT usage limit (plus plan). Try again in ~90 min."], [5400]),
        (["Server requested 3600s retry delay (max: 60s). 429 Slow down"], [3600]),
    ],
)
def test_a_throttle_is_no_limit(pi, errors, waits):
    limits = only(Limit, pi(user("Go."), *map(failure, errors)))

    assert [limit.resets_at and limit.resets_at - limit.at for limit in limits] == waits


def test_an_unknown_format_is_refused(pi):
    with pytest.raises(TranscriptError, match="unknown format"):
        pi({"type": "turn", "text": "Go."}, version=4)


def test_no_other_log_is_claimed():
    for log in EVERY_LOG:
        head = reader.recognise(map(json.loads, log.read_bytes().splitlines()))
        assert bool(head) == (log.parent.name == "pi")


def test_the_cursor_of_a_long_session_is_bounded(saved):
    reading = Reading(identify(str(saved(pi_log(*(user(f"Step {n}. " * 10) for n in range(5000)))))))

    assert len(only(Prompt, reading)) == 5000 and len(msgspec.json.encode(reading.cursor)) < 30_000


def test_hints_about_images_are_not_the_users_words(pi):
    hints = [
        "[Image converted from image/bmp to image/png.]",
        "[Image: original 4000x3000, displayed at 2000x1500. Multiply coordinates by 2.00 to map to original image.]",
        "[Image omitted: could not be resized below the inline image size limit.]",
    ]
    ending = "\n\n" + "\n".join(hints)
    quoting = f"{hints[2]}\nWhy does it say that?"

    events = pi(user(f"Match this.{ending}"), user(ending), user(quoting))

    assert texts(Prompt, events) == ["Match this.", quoting]
