import pytest

from store.stress import stress

pytestmark = pytest.mark.on_terminal


def test_random_kills_and_simultaneous_launches_lose_nothing(user):
    assert stress(user, kills=20, launches=8, seed=1) > 8
