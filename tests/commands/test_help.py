import shlex

import click
import pytest
from click.testing import CliRunner

from warmstart.cli.app import app
from warmstart.cli.commands import COMMANDS


def help_of(*words):
    return CliRunner().invoke(app, [*words, "--help"], prog_name="warmstart", terminal_width=78).output


def test_the_help_lists_each_command_once_and_the_daily_ones_first():
    listed = [
        line.split()[0]
        for line in help_of().partition("Every day:")[2].partition("Options")[0].splitlines()
        if line.startswith("  ")
    ]

    assert listed == list(COMMANDS) and listed[:5] == ["status", "list", "show", "search", "note"]
    assert max(map(len, help_of().splitlines())) <= 80


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_fits_and_has_examples_that_parse(name, tmp_path):
    shown = help_of(name)
    examples = [shlex.split(line)[2:] for line in shown.partition("For example:\n")[2].splitlines()]
    command = app.get_command(click.Context(app), name)

    assert examples and max(map(len, shown.splitlines())) <= 80
    for words in examples:
        command.make_context(name, [str(tmp_path) if word.startswith("~") else word for word in words])


@pytest.mark.parametrize("name", ["note", "erase", "search", "remember"])
def test_the_short_flag_also_works_where_any_word_is_text(user, name):
    assert "For example:" in user.agent(name, "-h")
