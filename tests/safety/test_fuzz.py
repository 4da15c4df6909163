import pytest

from safety.fuzz import TARGETS, is_accepted


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused(name, tmp_path):
    assert sum(is_accepted(TARGETS[name], seed, tmp_path) for seed in range(40)) > 5
