"""What we learn of the program behind a CLI's name, and of what it answers."""

import os

import pytest

from support.user import write_script
from warmstart.adapters.loose_json import object_in
from warmstart.launcher.program import HELP_LIFE, Program

ANSWER = '{"goal": "Ship {it}.", "rules": [{"a": 1}]}'


def test_a_dispatchers_help_is_asked_for_once_and_renewed_after_a_later_session(tmp_path):
    script = write_script(tmp_path / "tool", f"#!/bin/sh\necho >>{tmp_path}/asked; cat {tmp_path}/help\n")
    program = Program("tool", str(script), str(tmp_path / "cache"))
    (tmp_path / "help").write_text("old")
    assert program.help() == "old"
    (tmp_path / "help").write_text("new")

    program.renew_help()
    assert program.help() == "old" and (tmp_path / "asked").read_text() == "\n"

    (cache,) = (tmp_path / "cache").iterdir()
    os.utime(cache, (0, cache.stat().st_mtime - HELP_LIFE - 1))
    program.renew_help()
    assert program.help() == "new"


def test_a_package_is_known_by_a_link_or_by_a_script(tmp_path):
    inside = write_script(tmp_path / "node_modules/@acme/tool/cli.js", "")
    (link := tmp_path / "link").symlink_to(inside)
    script = write_script(tmp_path / "script", '#!/bin/sh\nexec node "$basedir/../@acme/tool/cli.js"\n')
    other = write_script(tmp_path / "other", "#!/bin/sh\nexec @acme/toolbox/cli.js\n")

    assert [Program("tool", str(path), "").is_from("@acme/tool") for path in (link, script, other)] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    "reply",
    [
        f"Here:\n```json\n{ANSWER}\n```",
        f'<think>A draft: {{"goal": "{"long " * 30}"}}</think>\n{ANSWER}',
        f'The keys are {{"goal", "rules"}}, and {{}} is empty. {ANSWER} The route is /a/{{id}}.',
    ],
)
def test_an_answer_is_found_among_other_braces(reply):
    assert object_in(reply) == {"goal": "Ship {it}.", "rules": [{"a": 1}]}


def test_a_part_of_a_broken_answer_is_no_answer():
    assert object_in(ANSWER[:-1]) is None and object_in("{" * 100_000) is None
