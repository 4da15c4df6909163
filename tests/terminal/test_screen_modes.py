import pytest

from warmstart.launcher.terminal.screen_modes import ScreenModes

ON = b"\x1b[?1049h\x1b[>1u\x1b[?1000;2004h\x1b[>4;2mtext\x1b[?25l"


def reset_after(*chunks):
    modes = ScreenModes()
    for chunk in chunks:
        modes.follow(chunk)
    return modes.reset_sequence()


@pytest.mark.parametrize("size", [1, 3, 100])
def test_modes_are_undone_in_reverse_however_the_output_was_split(size):
    chunks = [ON[start : start + size] for start in range(0, len(ON), size)]

    assert reset_after(*chunks) == b"\x1b[?25h\x1b[>4m\x1b[?2004l\x1b[?1000l\x1b[<u\x1b[?1049l"


def test_what_the_program_undid_is_not_undone_again():
    assert reset_after(ON, b"\x1b[?25h\x1b[>4m\x1b[?1000;2004l\x1b[<1u\x1b[?1049l") == b""
