import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readers.logs import EVERY_LOG, as_lines
from warmstart.adapters.jsonl import long_lines
from warmstart.adapters.transcripts import Reading, TranscriptError, identify
from warmstart.handoff.events import Event

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=120)
LOGS = [log.read_bytes() for log in EVERY_LOG]
TEXT = st.text(st.sampled_from('a "\\\n\0<{é😀\ud83d'), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "log.jsonl"


def assert_sound(path, content):
    """A reading is refused, or gives well-typed events in order of time and a cursor that resumes."""
    path.write_bytes(content)
    try:
        reading = Reading(identify(str(path)))
        events = list(reading)
    except TranscriptError:
        return
    assert msgspec.json.decode(msgspec.json.encode(events), type=list[Event]) == events
    assert [event.at for event in events] == sorted(event.at for event in events)
    again = Reading(
        reading.transcript, msgspec.json.decode(msgspec.json.encode(reading.cursor), type=type(reading.cursor))
    )
    assert (again.restarted, list(again)) == (False, [])


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@QUICK
@given(st.sampled_from(range(len(LOGS))), st.lists(VALUES, min_size=1, max_size=4), st.randoms(use_true_random=True))
def test_any_value_in_any_field_is_survived(path, log, values, random):
    records = [json.loads(line) for line in LOGS[log].splitlines()]
    places = list(slots(records))
    for holder, key in random.sample(places, min(100, len(places))):
        holder[key] = random.choice(values)

    assert_sound(path, as_lines(records))


@QUICK
@given(
    st.sampled_from(range(len(LOGS))), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 900), st.binary(max_size=6)))
)
def test_any_damage_to_the_bytes_is_survived(path, log, edits):
    content = bytearray(LOGS[log])
    for place, size, replacement in edits:
        start = int(place * len(content))
        content[start : start + size] = replacement

    assert_sound(path, bytes(content))


@QUICK
@given(VALUES, st.integers(1, 7))
def test_shortening_leaves_short_strings_alone_wherever_the_chunks_end(value, size):
    line = json.dumps(value).encode()

    assert long_lines.shortened(line[start : start + size] for start in range(0, len(line), size)) == line
