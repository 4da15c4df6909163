import pytest

pytestmark = pytest.mark.on_terminal


@pytest.fixture
def picker(user):
    user.seed("auth")
    user.seed("api", "Paginate the orders endpoint.")
    return user.spawn("agent --resume codex").expect("Resume:")


def test_the_newest_is_previewed_and_arrows_move(picker):
    picker.expect("Paginate the orders endpoint.", "\x1b[B").expect("billing/", "\r")

    assert "# Handoff: auth" in picker.ready().quit().briefing


def test_typing_searches_the_handoffs_too(picker):
    picker.expect("Paginate", "billing\r")

    assert "# Handoff: auth" in picker.ready().quit().briefing


def test_escape_starts_nothing_and_restores_the_screen(user, picker):
    picker.expect("Paginate", "unicorn\r").expect("Nothing", "\x1b")

    assert picker.end() == 130 and "\x1b[?1049l" in picker.screen
    assert not list((user.home / "starts").iterdir())
