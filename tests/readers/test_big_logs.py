import pytest

from benchmarks.big_logs import write_log
from readers.logs import only, texts
from warmstart.adapters.transcripts import Reading, identify
from warmstart.handoff.events import Reply, Rewind


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_generated_log_is_a_sound_session_with_varied_replies(cli, tmp_path):
    write_log(cli, tmp_path / "log.jsonl", 3)
    reading = Reading(identify(str(tmp_path / "log.jsonl")))
    events = list(reading)

    assert (reading.transcript.cli, reading.cursor.damaged, only(Rewind, events)) == (cli, 0, [])
    assert 50 < len(set(texts(Reply, events))) < 180
