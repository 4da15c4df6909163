import re
import tomllib

import click

from support.user import REPOSITORY, WARMSTART
from warmstart.cli.app import app
from warmstart.cli.launch_options import OPTIONS
from warmstart.settings import NAMES, Settings

REFERENCE = (REPOSITORY / "docs/reference.md").read_text()


def rows(heading):
    table = REFERENCE.partition(f"| {heading} |")[2].partition("\n\n")[0]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in table.splitlines()[2:]]


def options(command):
    found = (param for param in command.params if isinstance(param, click.Option))
    return ["`/`".join(name for name in param.opts if name.startswith("--")) for param in found]


def test_the_reference_has_each_command_as_the_help_has_it():
    context, expected = click.Context(app), []
    for name in app.list_commands(context):
        command = app.get_command(context, name)
        usage = " ".join([name, *command.collect_usage_pieces(context)[1:]]).replace("|", r"\|")
        expected.append([f"`{usage}`", " ".join(f"`{option}`" for option in options(command))])

    assert [row[:2] for row in rows("Command")] == expected


def test_the_reference_the_help_and_the_parser_agree_on_the_launch_options():
    assert [row[0].strip("`").split()[0] for row in rows("Option")] == options(app) == [*OPTIONS, "--version"]


def test_the_reference_has_each_setting_once_with_its_default():
    found = [
        (name.strip("`"), tomllib.loads(f"x = {value.strip('`') or repr('')}")["x"])
        for name, value, _ in rows("Setting")
    ]

    assert found == [(name, getattr(Settings, name)) for name in NAMES]


def test_the_manuals_handoff_is_what_the_sample_gives(newcomer):
    shown = (REPOSITORY / "docs/handoff.md").read_text().partition("```markdown\n")[2].partition("```")[0]

    real = newcomer.run(*WARMSTART, "extract", REPOSITORY / "examples/auth-refactor.jsonl", TZ="UTC").stdout

    assert "## Next" in shown and real.startswith(shown)


def test_links_lead_somewhere():
    for page in (*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (target or page.name)).read_text())
            assert not anchor or anchor in [heading.lower().replace(" ", "-").rstrip("?") for heading in headings]
