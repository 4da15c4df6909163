"""Text files and the CLIs' settings, as people save them."""

import pytest

from warmstart.adapters.loose_json import settings_in
from warmstart.errors import WarmstartError
from warmstart.system.textfiles import decode

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_a_text_saved_another_way_reads_like_the_clean_one(encoding, line_ending):
    text = "# Rules\n不要改 billing/ 😀\n"

    assert decode(text.replace("\n", line_ending).encode(encoding), "rules.md") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ok\ncaf\xe9\n", "line 2: not UTF-8 text"),
        (b"\xef\xbb\xbfok\n\xe9\nok\n", "line 2: not UTF-8 text"),
        ("ok\nok".encode("utf-16")[:-1], "not UTF-16-LE text"),
        (b"ok\nok\nok\0", "line 3: a NUL byte"),
    ],
)
def test_what_is_not_text_is_refused_with_the_cause(data, cause):
    with pytest.raises(WarmstartError, match=rf"rules\.md, .*{cause}"):
        decode(data, "rules.md")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ('{"url": "http://a"}\r\n', {"url": "http://a"}),
        ('// Mine\r\n{"url": "http://a", /* "b": 1 */}\r\n', {"url": "http://a"}),
        ("\r\n", {}),
    ],
)
def test_settings_saved_another_way_read_like_clean_ones(encoding, text, settings):
    assert settings_in(text.encode(encoding), "settings.json") == settings


def test_broken_settings_are_refused_with_their_line():
    with pytest.raises(WarmstartError, match=r"settings\.json is not a JSON object: .* line 4"):
        settings_in(b'/* One\n   two */\n{"a": 1\n "b": 2}', "settings.json")
