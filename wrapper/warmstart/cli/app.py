"""The click group. A command's module is imported only when it runs."""

import importlib

import click
from click.shell_completion import CompletionItem

from warmstart import adapters
from warmstart.cli import completion
from warmstart.cli.commands import COMMANDS, module_of


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(module_of(cmd_name))
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            return click.Command.shell_complete(self, ctx, incomplete)
        is_launch = any(value not in (None, False) for value in ctx.params.values())
        words = [*([] if is_launch else COMMANDS), *adapters.names()]
        return [CompletionItem(word) for word in words if word.startswith(incomplete)]


# The launch options are declared here for the help and for completion; launch_options.py parses them.
@click.group(
    cls=LazyGroup,
    subcommand_metavar=f"[{'|'.join(adapters.names())}] [CLI ARGS]... | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--mode", metavar="MODE", shell_complete=completion.modes, help="dev, review, research or your own.")
@click.option(
    "--resume", metavar="[NAME]", shell_complete=completion.names, help="Pick up a workstream, or choose one."
)
@click.option("--new", metavar="[NAME]", help="Start a separate workstream.")
@click.option("--go", is_flag=True, help="Act on the handoff at once, instead of restating it and waiting.")
@click.option("--dry-run", is_flag=True, help="Show what would be run and injected.")
@click.option("--json", is_flag=True, help="With --dry-run: print JSON.")
@click.version_option(package_name="warmstart", message="warmstart %(version)s")
def app(**_: object) -> None:
    """Start a coding agent with the handoff from your last session, or work with handoffs.

    The CLI and the mode default to those that the workstream last used.
    """
