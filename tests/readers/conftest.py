import pytest

from readers.logs import claude_log, codex_log, read


@pytest.fixture
def saved(tmp_path):
    def save(content, name="log.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return save


@pytest.fixture
def claude(saved):
    return lambda *records: read(saved(claude_log(*records)))


@pytest.fixture
def codex(saved):
    return lambda *records: read(saved(codex_log(*records)))
