import pytest

from warmstart.adapters.shell_reads import paths_read


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ('grep -rni "key\\|token" /h', ["/h"]),
        ("grep -A 3 -m2 'a.*b' /h/*.md /i 2>/dev/null | tail -n 5", ["/h/*.md", "/i"]),
        ("head -n 40 '/a b/h'", ["/a b/h"]),
        ("ls -lt /a\\ b/h", ["/a b/h"]),
    ],
)
def test_a_command_that_only_reads(command, paths):
    assert paths_read(command) == paths


@pytest.mark.parametrize(
    "command",
    [
        "rm /h", "cat /h; rm /h", "cat /h > /i", "cat /h | sh", "cat /h\nrm /h", 'grep "$(id)" /h', "grep `id` /h",
        "grep -f /i /h", "grep -R a /h", "grep -r /h", "grep * /h", "grep /i/* /h", "cat /h/.*/i", "cat /h other",
        "cat /h/{a,../b}", "tail -f /h", "cat 'unclosed", "",
    ],
)  # fmt: skip
def test_any_other_command(command):
    assert paths_read(command) == []
